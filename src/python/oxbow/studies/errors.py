"""The errors that end a study, their messages, and their exit statuses."""

import shlex
import subprocess
import sys

from oxbow.plots.errors import BadResultsError


class BadStudyError(Exception):
    """The user's to mend."""


ERRORS = (BadStudyError, BadResultsError, subprocess.CalledProcessError, OSError)


def say(message: str) -> None:
    print(f"oxbow-study: {message}", file=sys.stderr, flush=True)


def status_of(error: Exception) -> int:
    """2 for a bad study or input, and 1 for a failed download or run."""
    is_refusal = isinstance(error, subprocess.CalledProcessError) and error.returncode == 2
    return 2 if is_refusal or isinstance(error, BadStudyError) else 1


def cause_of(error: Exception) -> str:
    if isinstance(error, subprocess.CalledProcessError):
        return f"status {error.returncode} from {shlex.join(error.cmd)}"
    return str(error)
