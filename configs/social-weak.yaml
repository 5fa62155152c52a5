# Weak scaling of triangles and squares: each rank adds as many vertices, and changes to a batch.
# The hubs grow too, so a count's work grows faster than the graph.
cycles: 4
sweep:
  scaling: weak
  ranks: [1, 2, 4, 8]
  folder: ../data/social-weak
  generate-graph: {kind: rmat, vertices: 32768}
  generate-updates: {kind: churn, changes: 125, batches: 10}
