# Weak scaling of triangles and squares: each rank adds as many vertices, edges, and changes to a batch.
# Each vertex has about 32 near neighbours, most of which know each other, and so the work for a rank
# stays level. R-MAT's hubs would grow with the graph, and ego networks have no edges between them.
cycles: 4
sweep:
  scaling: weak
  ranks: [1, 2, 4, 8]
  folder: ../data/social-weak
  generate-graph: {kind: rgg, vertices: 65536, edges: 2097152}
  generate-updates: {kind: churn, changes: 2000, batches: 10}
