# The smallest study: oxbow run configs/town.yaml
# Keys are the options of `oxbow run`, and paths are relative to this file.
graph: town.edges
updates: [town.updates]
sssp: [1]
cycles: 5
verify: true
