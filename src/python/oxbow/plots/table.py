"""The table scaling.csv, which holds all that the figures of scaling show."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from oxbow.plots.errors import BadResultsError

Row = dict[str, str]

TABLE = "scaling.csv"
NEEDED = ("ranks", "runs", "first_seconds", "batches_seconds", "batches_efficiency")


def shown(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return str(int(value)) if value.is_integer() else "" if math.isnan(value) else f"{value:.6g}"


def as_csv(rows: Sequence[Mapping[str, str]]) -> str:
    table = csv.DictWriter(text := io.StringIO(), list(rows[0]), lineterminator="\n")
    table.writeheader()
    table.writerows(rows)
    return text.getvalue()


def distinct(texts: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(text for text in texts if text))


def is_of_scaling(path: Path) -> bool:
    """Rather than of a paper's cases."""
    try:
        with path.open("rb") as file:
            return b"ranks,runs," in file.readline()
    except OSError as error:
        raise BadResultsError(str(error)) from error


class Table:
    """A row for each rank count, ascending. An empty cell or a missing column is unknown."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.ranks = [int(row["ranks"]) for row in rows]

    @staticmethod
    def read(path: Path) -> "Table":
        try:
            with path.open(newline="", encoding="utf-8-sig") as file:
                rows = list(csv.DictReader(file))
            if not rows or any(None in row or None in row.values() for row in rows):
                raise ValueError("it has no rows, or one of another length than its header")
            if missing := [name for name in NEEDED if name not in rows[0]]:
                raise ValueError(f"it has no column {missing[0]}")
            table = Table(rows)
            if table.ranks != sorted(set(table.ranks)) or table.ranks[0] < 1:
                raise ValueError("its rank counts must ascend from 1 or more")
            for name in rows[0]:
                if name.endswith("_seconds") or name in ("runs", "vertices", "edges", "batches"):
                    known = (value for value in table.numbers(name) if not math.isnan(value))
                    if not all(0 <= value < math.inf for value in known):
                        raise ValueError(f"its column {name} has a negative or infinite number")
        except (OSError, csv.Error, ValueError) as error:
            raise BadResultsError(f"{path} is not a study's table: {error}") from error
        return table

    def texts(self, name: str) -> list[str]:
        return [row.get(name, "") for row in self.rows]

    def numbers(self, name: str) -> list[float]:
        """NaN stands for the unknown."""
        return [float(text or "nan") for text in self.texts(name)]

    def per_batch(self, name: str) -> list[float]:
        pairs = zip(self.numbers(name), self.numbers("batches"), strict=True)
        return [total / batches if batches else math.nan for total, batches in pairs]

    def ms(self, phase: str, measure: str = "") -> list[float]:
        """Of `first`, `mean_batch` or `recompute`: the median of the repeats, their `least` or
        `greatest`, or the median's part in `exchange`."""
        name = "_".join(filter(None, (phase, measure, "seconds")))
        is_implied = name == "mean_batch_seconds" and name not in self.rows[0]
        seconds = self.per_batch("batches_seconds") if is_implied else self.numbers(name)
        return [1000 * each for each in seconds]

    def has(self, phase: str, measure: str = "") -> bool:
        return not all(map(math.isnan, self.ms(phase, measure)))

    @property
    def is_weak(self) -> bool:
        told = self.texts("scaling")[0]
        return told == "weak" if told else len(set(self.texts("vertices"))) > 1

    @property
    def always_recomputes(self) -> bool:
        return self.texts("strategy")[0] == "recompute"

    @property
    def phases(self) -> dict[str, str]:
        """Those that were timed, and what to call them."""
        again = "recomputation" if self.always_recomputes else "mean batch"
        names = {"first": "first computation", "mean_batch": again}
        return {phase: name for phase, name in names.items() if self.has(phase)}

    @property
    def stages(self) -> list[str]:
        """Their columns lie between the efficiencies and the devices."""
        names = list(self.rows[0])
        end = names.index("devices") if "devices" in names else 0
        between = names[names.index("batches_efficiency") : end]
        return [name for name in between if name.endswith("_seconds")]
