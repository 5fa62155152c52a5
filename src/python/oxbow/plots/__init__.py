"""Tables and figures from results files, and figures from a paper's table."""
