"""Reading the figures that the benchmarks have recorded in this folder."""

import csv
from functools import cache
from pathlib import Path

Row = dict[str, str]

FOLDER = Path(__file__).parent
PATHS_WORKLOADS = ("ny", "road-2M", "road-24M", "rgg-1M", "rmat-22")


@cache
def read(name: str) -> list[Row]:
    """Callers share the rows, and must not change them."""
    return list(csv.DictReader((FOLDER / f"{name}.csv").read_text().splitlines()))


def select(name: str, **values: str) -> list[Row]:
    """The rows that have these values in these columns."""
    return [row for row in read(name) if values.items() <= row.items()]


def the(name: str, **values: str) -> Row:
    """The same, where there must be one row."""
    rows = select(name, **values)
    if len(rows) != 1:
        raise SystemExit(f"{name}.csv has {len(rows)} rows with {values}, where one is needed")
    return rows[0]


def gain(row: Row) -> float:
    """The peer's time over Oxbow's."""
    return float(row["peer_ms"]) / float(row["oxbow_ms"])


def is_lower_bound(row: Row) -> bool:
    """Whether the peer was stopped before it had finished."""
    return "stopped" in row["peer"]
