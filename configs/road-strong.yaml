# Strong scaling of shortest paths on a generated road graph: oxbow-study configs/road-strong.yaml
# For a graph of your own, put `graph: FILE` here and leave generate-graph out.
sssp: [1000700]
sweep:
  ranks: [1, 2, 4, 8]
  recompute: true
  folder: ../data/road-strong
  generate-graph: {kind: road, vertices: 2000000, objectives: 3}
  generate-updates: {kind: traffic, changes: 1000, batches: 20}
