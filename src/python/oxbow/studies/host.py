"""Naming the machine that a run is started on."""

import os
import platform
import re
from pathlib import Path


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)", info.read_text() if info.exists() else "", re.M)
    return model[1] if model else platform.machine()


def host(in_job: bool) -> str:
    """In a job, the first node speaks for all."""
    if in_job:
        nodes = os.environ.get("SLURM_JOB_NUM_NODES", "1")
        return f"{nodes} node{'s' * (nodes != '1')} of {processor()}"
    return f"{processor()}, {len(os.sched_getaffinity(0))} logical CPUs"
