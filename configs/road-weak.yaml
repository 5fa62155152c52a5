# Weak scaling of shortest paths: each rank adds as many vertices, and changes to a batch.
sssp: [0] # a corner, which at each of these sizes reaches nearly the whole graph
sweep:
  scaling: weak
  ranks: [1, 2, 4, 8]
  folder: ../data/road-weak
  generate-graph: {kind: road, vertices: 500000, objectives: 3}
  generate-updates: {kind: traffic, changes: 250, batches: 20}
