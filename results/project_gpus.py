#!/usr/bin/env python3
"""Print the times that docs/scaling.md projects for several GPUs, from ranks that shared one."""

from recorded import read

ROUND_MS = 0.05  # a wait for the device, a header, a transfer and their launches
BYTES_A_MS = 1e8


def projected(case: str, alone: dict[str, str], ranks: list[dict[str, str]]) -> float:
    """A road graph's time follows its depth, which more GPUs do not shorten."""
    most = {
        name: max(float(rank[name]) for rank in ranks)
        for name in ("work", "rounds", "exchanged_bytes")
    }
    share = 1 if "road" in case else most["work"] / float(alone["work"])
    exchanging = most["rounds"] * ROUND_MS + most["exchanged_bytes"] / BYTES_A_MS
    return share * float(alone["again_ms"]) + exchanging


def main() -> None:
    each_rank = read("ranks")
    for alone in read("scaling"):
        if (alone["backend"], alone["ranks"]) != ("cuda", "1"):
            continue
        cells = [alone["case"], f"{float(alone['again_ms']):,.1f}"]
        for count in ("2", "4", "8"):
            ranks = [r for r in each_rank if (r["case"], r["ranks"]) == (alone["case"], count)]
            cells.append(f"{projected(alone['case'], alone, ranks):,.1f}" if ranks else "")
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
