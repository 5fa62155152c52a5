"""The command lines of oxbow-study and oxbow-plot."""
