# Three computations from scratch on 1 to 8 GPUs, in one table: oxbow-study configs/gpus.yaml
# It downloads two small graphs into data/, unless they are there, and writes about 20 GB.
updates: [again.updates] # empty batches, each of which computes everything again
strategy: recompute
sweep:
  ranks: [1, 2, 4, 8]
  warm-up: false # the first computation of each run is that
  folder: ../data/gpus
  manifest: datasets.yaml
  cases:
    cycles-rmat-22:
      cycles: 4
      generate-graph: {kind: rmat, vertices: 4194304, objectives: 3}
    betweenness-enron:
      betweenness: all
      dataset: email-Enron
    paths-new-york:
      sssp: {first: 1, step: 258, count: 1024}
      dataset: USA-road-d.NY
      repeats: 1 # each results file holds the 1,024 trees, 4.3 GB
