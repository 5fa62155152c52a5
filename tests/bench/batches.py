#!/usr/bin/env python3
"""Time Oxbow's batches on one rank, and print the medians as CSV.

Each figure is the `seconds` of the table of batches: the median of 7 different batches, each of
which is undone, untimed, before the next. Every batch is verified. Inputs are generated once, into
the work folder.
"""

import argparse
import csv
import io
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPEATS = 7
STAGES = ("prepare", "apply", "sssp", "cycles")
GENERATED = {
    "road-2M": ("road", 2_000_000),
    "road-24M": ("road", 24_000_000),
    "rgg-1M": ("rgg", 1 << 20),
    "rmat-18": ("rmat", 1 << 18),
    "rmat-22": ("rmat", 1 << 22),
    "egos": ("egos", 127_000 * 30),
}


@dataclass(frozen=True)
class Bench:
    program: str
    backend: str
    work: Path

    def oxbow(self, *words: object) -> str:
        command = [self.program, *map(str, words)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def graph(self, workload: str) -> Path:
        if workload not in GENERATED:
            return Path(workload)
        path = self.work / f"{workload}.h5"
        if not path.exists():
            kind, vertices = GENERATED[workload]
            size = ("--vertices", vertices, "--objectives", 3)
            self.oxbow("generate", "graph", kind, *size, "--out", path, "--quiet")
        return path

    def source(self, graph: Path) -> int:
        note = self.work / f"{graph.name}.json"
        if not note.exists():
            note.write_text(self.oxbow("info", graph, "--json"))
        return int(json.loads(note.read_text())["hub"])

    def updates(self, graph: Path, batch: str) -> Path:
        path = self.work / f"{graph.name}.{batch}.updates"
        if not path.exists():
            kind, changes = batch.split("-")
            recipe = ("--kind", kind, "--changes", changes, "--batches", REPEATS, "--undo")
            self.oxbow("generate", "updates", "--graph", graph, *recipe, "--out", path, "--quiet")
        return path

    def measure(self, workload: str, batch: str, analytics: str) -> dict[str, str]:
        graph, out = self.graph(workload), self.work / "results.h5"
        wanted: list[object] = []
        for analytic in analytics.split("+"):
            is_paths = analytic == "sssp"
            wanted += ["--sssp", self.source(graph)] if is_paths else ["--cycles", analytic[6:]]
        inputs = ("--graph", graph, "--updates", self.updates(graph, batch))
        how = ("--backend", self.backend, "--verify", "--quiet")
        self.oxbow("run", *inputs, *wanted, *how, "--out", out)
        first, *rest = csv.DictReader(io.StringIO(self.oxbow("export", out, "batches")))
        timed = [row for row in rest if row["label"] != "undo"]

        def ms(rows: list[dict[str, str]], column: str) -> list[float]:
            return [1000 * float(row[column]) for row in rows]

        figures = {
            "first_ms": ms([first], "seconds")[0],
            "batch_ms": statistics.median(ms(timed, "seconds")),
            "slowest_ms": max(ms(timed, "seconds")),
            **{f"{s}_ms": statistics.median(ms(timed, f"{s}_seconds")) for s in STAGES},
        }
        made = json.loads(self.oxbow("info", out, "--json"))
        return {
            "workload": workload if workload in GENERATED else graph.name,
            "batch": batch,
            "analytics": analytics,
            **{name: f"{value:.3f}" for name, value in figures.items()},
            "device": made["devices"].split(" on ")[-1],
            "commit": made["commit"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oxbow", default="oxbow", help="the program")
    parser.add_argument("--backend", default="auto", choices=("auto", "cuda", "cpu"))
    parser.add_argument("--work", type=Path, default=Path("data"), help="for generated inputs")
    parser.add_argument(
        "cases",
        nargs="+",
        metavar="WORKLOAD:BATCH:ANALYTICS",
        help=f"a graph file or one of {', '.join(GENERATED)}; a batch such as global-50000; "
        "and sssp, cyclesK or both joined by +",
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.oxbow, options.backend, options.work)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, case in enumerate(options.cases):
        row = bench.measure(*case.rsplit(":", 2))
        if number == 0:
            writer.writerow(row)
        writer.writerow(row.values())
        sys.stdout.flush()


if __name__ == "__main__":
    main()
