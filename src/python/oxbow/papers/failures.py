"""Which of a paper's cases an error has stopped, while the others go on."""

from collections.abc import Iterator
from contextlib import contextmanager

from oxbow.studies.errors import ERRORS, cause_of, say, status_of


class Failures:
    def __init__(self) -> None:
        self.cases: dict[str, int] = {}  # the status of each that has failed, by its name

    @contextmanager
    def stopping(self, *cases: str) -> Iterator[None]:
        """An error ends the block and counts against these cases. The program goes on."""
        try:
            yield
        except ERRORS as error:
            say(f"error: {', '.join(cases)}: {cause_of(error)}")
            self.cases.update(dict.fromkeys(cases, status_of(error)))

    def conclude(self) -> int:
        """Names the cases again, since their errors may be hours back. Returns the worst status."""
        if self.cases:
            say(f"failed: {', '.join(self.cases)}")
        return max(self.cases.values(), default=0)
