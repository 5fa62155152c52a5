"""A paper's table: a CSV file with a row for each case, and its printed form."""

import csv
import io
import textwrap
from pathlib import Path

from oxbow.papers.paper import Case, Paper
from oxbow.studies.errors import BadStudyError
from oxbow.studies.files import write_whole

Row = dict[str, str]

COLUMNS = (
    *("case", "data", "weights", "batches", "vertices", "edges", "reached", "cycles"),
    *("inserted", "deleted", "timed", "oxbow_ms", "oxbow_slowest_ms", "oxbow_end_to_end_s"),
    *("hardware", "host", "commit"),
    *("published_ms", "published_end_to_end_s", "published_by", "published_hardware"),
)
KEY = COLUMNS[:4]
COUNTS = ("vertices", "edges", "reached", "cycles")
HEADINGS = {
    **{name: ("", name) for name in (*KEY, *COUNTS)},
    "oxbow_ms": ("Oxbow", "ms"),
    "oxbow_slowest_ms": ("slowest", "ms"),
    "published_ms": ("published", "ms"),
    "oxbow_end_to_end_s": ("Oxbow end", "to end, s"),
    "published_end_to_end_s": ("published end", "to end, s"),
    "machine": ("", "machine"),
}
MEANINGS = {
    "stand-in": "a generated graph of about the same size, not the one of the published figure",
    "other": "a file of yours that does not match the manifest",
}


def aligned(rows: list[Row]) -> list[str]:
    """Columns are left out that are empty throughout, or say only what is usual."""
    columns = []
    for name, heading in HEADINGS.items():
        cells = [row.get(name, "") for row in rows]
        if set(cells) - {"", "generated"}:
            cells = [*heading, *(f"{int(c):,}" if c and name in COUNTS else c for c in cells)]
            width = max(map(len, cells))
            columns.append([c.ljust(width) if name in KEY else c.rjust(width) for c in cells])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


class Table:
    """A row is replaced when its case is measured again on the same kind of inputs and devices."""

    def __init__(self, paper: Paper, folder: Path) -> None:
        self.paper, self.path = paper, folder / f"{paper.name}.csv"

    def rows(self) -> list[Row]:
        if not self.path.exists():
            return []
        with self.path.open(newline="", errors="replace") as file:
            reader = csv.DictReader(file)
            rows = list(reader)
            is_ours = tuple(reader.fieldnames or ()) == COLUMNS
        if not is_ours or any(None in row or None in row.values() for row in rows):
            raise BadStudyError(f"{self.path} is another table; move it, or give another --record")
        return rows

    def record(self, case: Case, data: str, measured: Row) -> None:
        new = dict.fromkeys(COLUMNS, "") | {"case": case.name, "data": data} | measured
        if case.published_ms or case.published_end_to_end_s:
            new["published_ms"] = case.published_ms
            new["published_end_to_end_s"] = case.published_end_to_end_s
            new["published_by"] = self.paper.published_by
            new["published_hardware"] = self.paper.published_on
        rows = {tuple(row[name] for name in (*KEY, "hardware")): row for row in (*self.rows(), new)}
        places = {each.name: place for place, each in enumerate(self.paper.cases)}
        ordered = sorted(
            rows.values(), key=lambda row: (places.get(row["case"], len(places)), row["data"])
        )
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(ordered)
        write_whole(self.path, text.getvalue())

    def shown(self) -> str:
        paper, rows = self.paper, self.rows()
        origins = [f"{row['hardware']}; {row['host']}; commit {row['commit']}" for row in rows]
        machines = {origin: str(n) for n, origin in enumerate(dict.fromkeys(origins), 1)}
        if len(machines) > 1:
            rows = [row | {"machine": machines[o]} for row, o in zip(rows, origins, strict=True)]
        notes = [f"Oxbow{f' {n}' * (len(machines) > 1)}: {o}" for o, n in machines.items()]
        notes += [f"Published: {paper.published_by}, on {paper.published_on}, for the real graphs"]
        notes += [f"{k}: {v}" for k, v in MEANINGS.items() if any(r["data"] == k for r in rows)]
        notes += textwrap.wrap(f"Times on different hardware give no speed-up. {paper.note}", 100)
        return "\n".join([paper.title, "", *aligned(rows), "", *notes])
