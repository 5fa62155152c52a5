"""Tables of measured figures, in which a row is replaced when it is measured again."""

import csv
from dataclasses import dataclass
from pathlib import Path

SPEED = (
    "measure,workload,batch,oxbow_ms,oxbow_slowest_ms,peer,peer_ms,device,commit",
    3,
)
MEMORY = ("measure,workload,batch,oxbow_mib,peer,peer_mib,device,commit", 3)
LOADING = ("workload,megabytes,read_ms,megabytes_a_second,load_ms,peak_mib,device,commit", 1)
CROSSOVER = ("workload,changes,auto_ms,incremental_ms,recompute_ms,device,commit", 2)
CYCLES_CROSSOVER = ("workload,batch,auto_ms,incremental_ms,recompute_ms,device,commit", 2)
SCALING = (
    "case,backend,ranks,partition,cut_percent,partition_ms,first_ms,again_ms,rounds,exchanged_bytes,"
    "work,device_mib,host_mib,device,commit",
    3,
)
RANKS = ("case,ranks,rank,vertices,ghosts,edges,rounds,exchanged_bytes,work,device_mib", 3)


@dataclass(frozen=True)
class Figures:
    folder: Path

    def record(self, name: str, layout: tuple[str, int], *values: object) -> None:
        """`layout` is the header, and how many leading columns tell the rows apart."""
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
