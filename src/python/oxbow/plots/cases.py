"""The table cases.csv: the milliseconds of a study's cases, by rank count."""

import math
from pathlib import Path

from oxbow.plots.table import Row, Table, as_csv, distinct, shown

ABOUT = ("computation", "graph", "vertices", "edges", "devices", "host", "commit")


def rows_of(case: str, table: Table, counts: list[int]) -> list[Row]:
    """One for each phase that was timed. What it ran on is told for the most ranks."""
    rows = []
    for phase, timed in table.phases.items():
        ms = dict(zip(table.ranks, table.ms(phase), strict=True))
        times = {f"ms_{ranks}": shown(ms.get(ranks, math.nan)) for ranks in counts}
        about = {name: table.texts(name)[-1] for name in ABOUT}
        rows.append({"case": case, "timed": timed} | times | about)
    return rows


def rounded(cell: str) -> str:
    return cell and (f"{float(cell):.3g}" if float(cell) < 100 else f"{float(cell):,.0f}")


def report_cases(tables: dict[str, Table], counts: list[int], path: Path) -> None:
    """Writes the table, and prints it as Markdown. A cell without a run stays empty."""
    rows = [row for case, table in tables.items() for row in rows_of(case, table, counts)]
    path.write_text(as_csv(rows), encoding="utf-8")
    header = [f"{counts[0]} rank{'s' * (counts[0] > 1)}", *map(str, counts[1:])]
    print(f"| Case | Milliseconds of | {' | '.join(header)} |")
    print("|---" * (2 + len(counts)) + "|")
    for row in rows:
        cells = [row["case"], row["timed"], *(rounded(row[f"ms_{ranks}"]) for ranks in counts)]
        print(f"| {' | '.join(cells)} |")
    print(f"At the most ranks: {distinct(row['devices'] for row in rows)}\n{path}")
