"""Why results cannot be plotted."""


class BadResultsError(Exception):
    """The user's to mend."""


class DifferenceError(BadResultsError):
    """Runs that should have the same results do not. The message has a line for each pair."""
