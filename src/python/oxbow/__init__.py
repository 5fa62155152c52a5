"""Oxbow keeps graph results exact under batches of edge changes."""
