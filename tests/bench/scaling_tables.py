"""The tables of docs/scaling.md, from the recorded figures."""

from figures import Row, select, the
from tables import Table, whole

TWO_CORES = "two-cores/scaling"
ON_GPUS = ("sssp:road-2M-shuffled", "sssp:rmat-22", "cycles4:rmat-18", "cycles4:rmat-22")
# What the projection assumes.
ROUND_MS = 0.05  # a wait for the device, a header, a transfer and their launches
BYTES_A_MS = 1e8
CASES = {
    "sssp:road-2M-shuffled": "Shortest paths, road-2M with shuffled names",
    "sssp:road-24M": "Shortest paths, road-24M",
    "sssp:road-24M-shuffled": "Shortest paths, road-24M with shuffled names",
    "sssp:rmat-22": "Shortest paths, rmat-22",
    "sssp:rmat-22:scotch": "Shortest paths, rmat-22, `--partition scotch`",
    "cycles4:collab": "Cycles to length 4, collab",
    "cycles4:rmat-18": "Cycles to length 4, rmat-18",
    "cycles4:rmat-22": "Cycles to length 4, rmat-22",
}


def most(case: str, ranks: str, column: str) -> float:
    """Of any rank."""
    return max(float(row[column]) for row in select("ranks", case=case, ranks=ranks))


def millions(value: float) -> str:
    value /= 1e6
    return f"{value:,.{2 if value < 0.995 else 1 if value < 9.95 else 0}f}"


def host_memory() -> Table:
    table: Table = [("MiB", "Partition on 8", "1 rank", "8 ranks", "Ratio")]
    paths = ("sssp:road-24M", "sssp:rmat-22", "sssp:road-24M-shuffled", "sssp:rmat-22:scotch")
    for case in (*paths, "cycles4:rmat-22"):
        eight = the(TWO_CORES, case=case, ranks="8")
        alone = ratio = ""
        # One rank has no partition.
        if one := select(TWO_CORES, case=case.removesuffix(":scotch"), ranks="1"):
            alone = whole(one[0]["host_mib"])
            ratio = f"{float(eight['host_mib']) / float(one[0]['host_mib']):.2f}"
        table.append((CASES[case], eight["partition"], alone, whole(eight["host_mib"]), ratio))
    return table


def nccl_ranks() -> Table:
    header = ("Computation", "Ranks", "Rounds", "MB sent", "Million edges visited", "Device MiB")
    table: Table = [header]
    for case in ON_GPUS:
        for ranks in (row["ranks"] for row in select("ranks", case=case, rank="0")):
            rounds, sent, work, mib = (
                most(case, ranks, column)
                for column in ("rounds", "exchanged_bytes", "work", "device_mib")
            )
            label = CASES[case] if ranks == "1" else ""
            traffic = ("", "") if ranks == "1" else (f"{rounds:,.0f}", millions(sent))
            table.append((label, ranks, *traffic, millions(work), f"{mib:,.0f}"))
    return table


def projected_ms(case: str, ranks: str, alone: Row) -> float:
    """A road graph's time follows its depth, which more GPUs do not shorten."""
    work, rounds, sent = (most(case, ranks, name) for name in ("work", "rounds", "exchanged_bytes"))
    share = 1 if "road" in case else work / float(alone["work"])
    return share * float(alone["again_ms"]) + rounds * ROUND_MS + sent / BYTES_A_MS


def projection() -> Table:
    """For several GPUs, from the counts of ranks that shared one."""
    counts = ("2", "4", "8")
    table: Table = [("Computation", "1 H100, measured", *counts)]
    for case in ON_GPUS:
        alone = the("scaling", case=case, backend="cuda", ranks="1")
        times = {
            n: projected_ms(case, n, alone) for n in counts if select("ranks", case=case, ranks=n)
        }
        times["1"] = float(alone["again_ms"])
        cells = {n: f"{ms:,.{1 if ms < 99.95 else 0}f}" for n, ms in times.items()}
        table.append((CASES[case], *(cells.get(n, "") for n in ("1", *counts))))
    return table


def cpu_ranks() -> Table:
    counts = ("1", "2", "4", "8")
    table: Table = [("Computation", "1 rank", *counts[1:], "Speed-up on 8")]
    for case in ("cycles4:rmat-18", "cycles4:collab", "sssp:rmat-22"):
        ms = {row["ranks"]: row["again_ms"] for row in select("scaling", case=case, backend="cpu")}
        cells = (whole(ms[n]) if n in ms else "" for n in counts)
        table.append((CASES[case], *cells, f"{float(ms['1']) / float(ms['8']):.1f}"))
    return table


def scaling_tables() -> dict[str, Table]:
    """By the name that the page gives each."""
    return {build.__name__: build() for build in (cpu_ranks, host_memory, nccl_ranks, projection)}
