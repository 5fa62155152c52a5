"""Shortest paths and multi-objective paths, in Oxbow and in dynG, on the same files.

Each program takes every kind of batch in one run, undoing each batch before the next. A batch of
each kind is then applied for good, and the two programs' results are compared in full. In a run
of its own, Oxbow also verifies every batch against a computation from scratch.
"""

from figures import MEMORY, SPEED, Figures
from peer import NAME, Peer, bare_context_mib, device_mib
from runs import Runner, Timing, timed
from workloads import REPEATS, first_batch

# New weights go first: on an edge that a batch before had deleted, the programs would differ.
BATCHES = ("traffic-1000", "local-10000", "safe-50000", "global-50000")
STATIC_REPEATS = 3


class Contest:
    def __init__(self, runner: Runner, figures: Figures, workload: str) -> None:
        self.runner, self.figures, self.workload = runner, figures, workload
        self.on_gpu = runner.backend == "cuda"
        self.graph = runner.workloads.graph(workload)
        self.source = runner.workloads.source(workload)
        self.edges = runner.workloads.edges(workload)
        self.files = [runner.workloads.updates(workload, batch) for batch in BATCHES]
        self.for_good = runner.workloads.work / "for-good.updates"
        self.for_good.write_text("".join(map(first_batch, self.files)))
        self.batches = [runner.workloads.batches(path) for path in self.files]

    def static(self, peer: Peer) -> None:
        empty = self.runner.workloads.work / "empty.updates"
        empty.write_text("commit\n" * REPEATS)
        run = self.runner.run(self.graph, [empty], "--sssp", self.source, "--strategy", "recompute")
        theirs = Timing.of(peer.compute("sssp") for _ in range(STATIC_REPEATS))
        peer.expect_equal(run, "sssp")
        ours = run.timing(range(1, 1 + REPEATS))
        row = (self.workload, "", ours.median, ours.slowest, NAME, theirs.median, *run.origin())
        self.figures.record("speed", SPEED, "sssp-static", *row)

    def race(self, analytic: str, idle_mib: float) -> None:
        peer = Peer(self.runner.backend, self.edges, self.source)
        peer.compute(analytic)
        by_stages = analytic == "sssp" and self.on_gpu
        if by_stages:
            self.static(peer)
        updates = [*self.files, self.for_good]
        run = self.runner.run_checked(self.graph, updates, f"--{analytic}", self.source)
        times = [[peer.update(each, by_stages) for each in kind][::2] for kind in self.batches]
        peer_mib = device_mib() - idle_mib if self.on_gpu else 0
        for of_kind in self.batches:
            peer.update(of_kind[0])
        peer.expect_equal(run, analytic)

        def record(measure: str, kind: int, theirs: list[float], *stages: str) -> None:
            ours = run.timing(timed(kind), *stages)
            figures = (ours.median, ours.slowest, NAME, Timing.of(theirs).median, *run.origin())
            self.figures.record("speed", SPEED, measure, self.workload, BATCHES[kind], *figures)

        for kind, pairs in enumerate(times):
            measure = f"{analytic}-update" + ("" if self.on_gpu else "-cpu")
            record(measure, kind, [whole for whole, _ in pairs])
            if by_stages:
                record("sssp-kernels", kind, [whole - part for whole, part in pairs], "sssp")
            if by_stages and BATCHES[kind] == "global-50000":
                record("apply", kind, [part for _, part in pairs], "prepare", "apply")
        if self.on_gpu:
            peaks = (run.peak_mib(slice(None)), NAME, peer_mib, *run.origin())
            self.figures.record("memory", MEMORY, f"{analytic}-peak", self.workload, "all", *peaks)


def measure(runner: Runner, figures: Figures, workload: str, analytic: str) -> None:
    """The peer's pool only grows, so a process must measure no more than this."""
    contest = Contest(runner, figures, workload)
    contest.race(analytic, bare_context_mib() if contest.on_gpu else 0)
