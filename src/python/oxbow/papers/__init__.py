"""The papers' experiments: getting their graphs, timing their cases, and their tables."""
