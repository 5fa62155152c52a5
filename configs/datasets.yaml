# The public graphs of gpus.yaml; docs/papers.md explains the keys. Edges are directed, and counted
# after repeats are merged.
email-Enron:
  publisher: SNAP
  address: https://snap.stanford.edu/data/email-Enron.txt.gz
  citation: Enron's e-mail network, from the SNAP Datasets of Leskovec and Krevl.
  vertices: 36692
  edges: 367662
USA-road-d.NY:
  publisher: 9th DIMACS Implementation Challenge
  address: https://www.diag.uniroma1.it/challenge9/data/USA-road-d/USA-road-d.NY.gr.gz
  citation: The TIGER/Line graph of New York, from the challenge on shortest paths.
  vertices: 264346
  edges: 730100
