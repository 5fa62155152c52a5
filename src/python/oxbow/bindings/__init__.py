"""A typed layer over liboxbow."""
