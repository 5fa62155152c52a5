"""The measured figures in results/: recording them, and reading them back."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

Row = dict[str, str]

FOLDER = Path(__file__).resolve().parents[2] / "results"
PATHS_WORKLOADS = ("ny", "road-2M", "road-24M", "rgg-1M", "rmat-22")
SPEED = (
    "measure,workload,batch,oxbow_ms,oxbow_slowest_ms,peer,peer_ms,device,commit",
    3,
)
MEMORY = ("measure,workload,batch,oxbow_mib,peer,peer_mib,device,commit", 3)
LOADING = ("workload,megabytes,read_ms,megabytes_a_second,load_ms,peak_mib,device,commit", 1)
CROSSOVER = ("workload,changes,auto_ms,incremental_ms,recompute_ms,device,commit", 2)
CYCLES_CROSSOVER = ("workload,batch,auto_ms,incremental_ms,recompute_ms,device,commit", 2)
SCALING = (
    "case,backend,options,ranks,partition,replica,first_ms,ms,exchange_ms,rounds,collectives,"
    "host_waits,exchanged_bytes,imbalance,device_mib,host_mib,device,commit",
    4,
)
CRITICAL_PATH = (
    "case,backend,ranks,first_ms,ms,exchange_ms,collectives,host_waits,device,commit",
    3,
)


@dataclass(frozen=True)
class Figures:
    folder: Path

    def record(self, name: str, layout: tuple[str, int], *values: object) -> None:
        """`layout` is the header, and how many leading columns tell the rows apart. A row that is
        measured again is replaced."""
        header, keys = layout
        row = [f"{value:.3f}" if isinstance(value, float) else str(value) for value in values]
        print(*row, sep=",", flush=True)
        path = self.folder / f"{name}.csv"
        old = list(csv.reader(path.read_text().splitlines()[1:])) if path.exists() else []
        rows = {tuple(each[:keys]): each for each in [*old, row]}
        by_measure = sorted(rows.values(), key=lambda each: each[0])
        with path.open("w") as file:
            print(header, file=file)
            csv.writer(file, lineterminator="\n").writerows(by_measure)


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
