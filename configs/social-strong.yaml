# Strong scaling of triangles and squares in a generated social graph, as links come and go.
cycles: 4
sweep:
  ranks: [1, 2, 4, 8]
  recompute: true
  folder: ../data/social-strong
  generate-graph: {kind: rmat, vertices: 262144}
  generate-updates: {kind: churn, changes: 1000, batches: 10}
