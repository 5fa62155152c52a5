#!/usr/bin/env python3
"""Measure shortest paths and multi-objective paths on one rank, and record the figures.

A case is MEASURES:WORKLOAD. `sssp` and `mosp` are against dynG, and `many` and `extreme` against
Dijkstra. Without any, all cases of the backend are measured. Inputs are generated once, into the
work folder.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import alone
import many_sources
import versus
from command import parse_command
from figures import Figures
from runs import Runner

CONTESTED = ("ny", "road-2M", "rgg-1M", "road-24M", "rmat-22")
CASES = {
    "cuda": [
        *(f"{analytic}:{name}" for name in CONTESTED for analytic in ("sssp", "mosp")),
        *("idle:road-2M", "idle:road-24M", "apply:road-24M", "apply:rmat-22", "steady:ny"),
        *(f"roads:{name}" for name in ("ny", "road-2M", "ny-81", "road-24M")),
        *("crossover:road-2M", "crossover:rmat-18"),
        *("extreme:spread", "extreme:path", "extreme:star"),
        *(f"many:{name}" for name in many_sources.CASES),
    ],
    "cpu": ["sssp:ny", "sssp:road-2M", "many:ny-64", "many:chicago"],
}
APPLIED = {"road-24M": "global-50000", "rmat-22": "global-1000000"}
TENTH_OF_THE_EDGES = {"road-2M": 560_000, "rmat-18": 394_000}


def batches_of(measures: str, workload: str) -> list[str]:
    if measures == "crossover":
        sizes = [10, 100, 1000, 10_000, 100_000, TENTH_OF_THE_EDGES[workload]]
        return [f"global-{size}" for size in sizes]
    if measures in ("sssp", "mosp"):
        return list(versus.BATCHES)
    if measures == "roads":
        return ["traffic-1000"]
    return [APPLIED[workload]] if measures == "apply" else []


def measure(runner: Runner, figures: Figures, measures: str, workload: str) -> None:
    batches = batches_of(measures, workload)
    if measures in ("sssp", "mosp"):
        versus.measure(runner, figures, workload, measures)
    elif measures == "many":
        many_sources.measure(runner, figures, workload)
    elif measures == "apply":
        alone.apply(runner, figures, workload, batches[0])
    elif measures == "crossover":
        alone.crossover(runner, figures, workload, batches)
    else:
        rest = {
            "idle": alone.idle,
            "roads": alone.roads,
            "steady": alone.steady,
            "extreme": alone.extreme,
        }
        rest[measures](runner, figures, workload)


def main() -> None:
    runner, figures, cases, only_prepare = parse_command(__doc__, CASES)
    runner.workloads.prepare((case[1], batch) for case in cases for batch in batches_of(*case))
    for case in cases:
        if case[0] == "steady":
            runner.workloads.chain(case[1])
    for case in [] if only_prepare else cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(measure, runner, figures, *case).result()


if __name__ == "__main__":
    main()
