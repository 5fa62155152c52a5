#!/usr/bin/env python3
"""Measure cycle counts on one rank, and record the figures.

A case is MEASURES:WORKLOAD. `versus` is every measure of that workload against dynG, `crossover`
compares the strategies, and `alone` times one count of Oxbow's. Without any, all cases of the
backend are measured. Inputs are generated once, into the work folder.
"""

import time

import alone
from command import parse_command
from cycles_peer import LIMIT_SECONDS, NAME, Answer, Peer
from figures import CYCLES_CROSSOVER, SPEED, Figures
from runs import Run, Runner, Timing, timed
from workloads import REPEATS

LARGE = ("dd", "collab", "egos", "rmat-18")
SHORT = (*LARGE, "facebook", "enron", "wiki-vote")
LONG = {"dd": (5, 6, 7), "ny": (8,), "wiki-vote": (5,), "facebook": (5,)}
CASES = {
    "cuda": [
        *(f"versus:{name}" for name in (*SHORT, "ny")),
        *(f"crossover:{name}" for name in SHORT),
        "alone:rmat-22",
    ],
    "cpu": ["versus:dd", "versus:facebook", "versus:enron", "alone:collab"],
}
# dynG's automatic choice is one of these two, and not always the faster.
WORK_ITEMS = {"cuda": ("two_hop", "edges"), "cpu": ("automatic",)}
REPEATED_BELOW_MS = 500


def batches_of(measures: str, workload: str) -> list[str]:
    if measures == "alone" or workload not in SHORT:
        return []
    few = ["churn-10", "churn-100"] if measures == "crossover" else []
    many = ["churn-50000", "global-50000"] if workload in LARGE else []
    return [*few, "churn-1000", *(["churn-10000"] if few else []), *many]


def recount(runner: Runner, workload: str, longest: int, repeats: int = REPEATS) -> Run:
    empty = runner.workloads.work / "empty.updates"
    empty.write_text("commit\n" * repeats)
    graph = runner.workloads.graph(workload)
    return runner.run(graph, [empty], "--cycles", longest, "--strategy", "recompute")


class Contest:
    def __init__(self, runner: Runner, figures: Figures, workload: str) -> None:
        self.runner, self.figures, self.workload = runner, figures, workload
        self.peer = Peer(runner.backend, runner.workloads.graph(workload))

    def record(
        self, measure: str, batch: str, run: Run, timed: range, theirs: list[Answer]
    ) -> None:
        ours, peer_ms = run.timing(timed), Timing.of(each.milliseconds for each in theirs).median
        stopped = any(each.counts is None for each in theirs)
        peer = f"{NAME} (stopped: a lower bound)" if stopped else NAME
        row = (self.workload, batch, ours.median, ours.slowest, peer, peer_ms, *run.origin())
        self.figures.record("speed", SPEED, measure, *row)

    def expect_equal(self, answer: Answer, counts: list[int], when: str) -> None:
        if answer.counts is not None and answer.counts != counts:
            raise AssertionError(
                f"{self.workload}, {when}: {counts}, but {answer.counts} in {NAME}"
            )

    def peer_counts(self, longest: int, work_items: str, limit: float) -> list[Answer]:
        """A quick count is repeated, and its first time dropped."""
        first = self.peer.call("compute", longest, work_items, limit=limit)
        if first.milliseconds >= REPEATED_BELOW_MS:
            return [first]
        return [self.peer.call("compute", longest, work_items) for _ in range(REPEATS)]

    def static(self, measure: str, longest: int, then: list[str]) -> None:
        """The peer takes these batches straight after its first count, which they need."""
        run = recount(self.runner, self.workload, longest)
        counts = run.read("cycles/count")[-1].tolist()
        first, *others = WORK_ITEMS[self.runner.backend]
        best = self.peer_counts(longest, first, LIMIT_SECONDS)
        self.expect_equal(best[0], counts, "from scratch")
        kept = run.keep("static.h5")
        if then:
            self.updates(then, best[0])
        for work_items in others:  # stopped once it cannot win
            limit = min(max(best[0].milliseconds / 1000, 2), LIMIT_SECONDS)
            answers = self.peer_counts(longest, work_items, limit)
            self.expect_equal(answers[0], counts, "from scratch")
            if answers[0].counts is not None:
                best = min(best, answers, key=lambda a: Timing.of(x.milliseconds for x in a).median)
        batch = f"K={longest}" if longest > 4 else ""
        self.record(measure, batch, kept, range(1, 1 + REPEATS), best)

    def updates(self, batches: list[str], start: Answer) -> None:
        """Each batch is undone before the next, and every histogram is compared."""
        workloads = self.runner.workloads
        files = [workloads.updates(self.workload, batch) for batch in batches]
        run = self.runner.run(workloads.graph(self.workload), files, "--cycles", 4, "--directed")
        counts = iter(run.read("cycles/count").tolist()[1:])
        for kind, path in enumerate(files):
            answers: list[Answer] = []
            for batch in workloads.batches(path):
                if start.counts is None or any(each.counts is None for each in answers):
                    raise TimeoutError(f"{NAME} was stopped, and cannot go on with {path.name}")
                answers.append(self.peer.call("update", batch))
                self.expect_equal(answers[-1], next(counts), f"{path.name}, batch {len(answers)}")
            self.record("cycles4-update", batches[kind], run, timed(kind), answers[::2])

    def race(self) -> None:
        if self.runner.backend == "cpu":
            self.static("cycles4-static-cpu", 4, [])
            return
        if self.workload in SHORT:
            self.static("cycles3-static", 3, [])
            self.static("cycles4-static", 4, batches_of("versus", self.workload))
        for longest in LONG.get(self.workload, ()):
            self.static("cycles-long-static", longest, [])


def measure_alone(runner: Runner, figures: Figures, workload: str) -> None:
    """On a GPU, a count. On the CPU, the whole command, with its loading."""
    start = time.perf_counter()
    run = recount(runner, workload, 4, 0 if runner.backend == "cpu" else 3)
    whole = Timing.of([1000 * (time.perf_counter() - start)])
    measure = "cycles4-command-cpu" if runner.backend == "cpu" else "cycles4-static"
    ours = whole if runner.backend == "cpu" else run.timing(range(1, 4))
    row = (workload, "", ours.median, ours.slowest, "", "", *run.origin())
    figures.record("speed", SPEED, measure, *row)


def main() -> None:
    runner, figures, cases, only_prepare = parse_command(__doc__, CASES)
    on_gpu = runner.backend == "cuda"
    runner.workloads.prepare(
        [(case[1], batch) for case in cases for batch in batches_of(*case) if on_gpu],
        [workload for _, workload in cases],
    )
    for measures, workload in [] if only_prepare else cases:
        if measures == "versus":
            contest = Contest(runner, figures, workload)
            contest.race()
            contest.peer.stop()
        elif measures == "crossover":
            rows = alone.compare_strategies(
                runner, workload, batches_of(measures, workload), "--cycles", 4, "--directed"
            )
            for batch, row in rows.items():
                figures.record("cycles_crossover", CYCLES_CROSSOVER, workload, batch, *row)
        else:
            measure_alone(runner, figures, workload)


if __name__ == "__main__":
    main()
