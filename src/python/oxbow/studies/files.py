"""Telling whether a study's inputs have changed, and writing its notes whole."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

from oxbow.studies.errors import BadStudyError
from oxbow.studies.program import oxbow


def files_of(path: Path) -> list[Path]:
    """All that the program reads for a graph or updates of this name."""
    for name in (str(path), f"{path}/"):  # a path forgets the slash that makes a folder a prefix
        command = [oxbow(), "info", name, "--files"]
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if answer.returncode == 0:
            return [Path(line) for line in answer.stdout.splitlines()]
    raise BadStudyError(answer.stderr.strip() if path.exists() else f"there is no file {path}")


def stamps(path: Path) -> list[tuple[int, int]]:
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files_of(path)]


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def write_whole(path: Path, text: str) -> None:
    """The file is never seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_text(text)
    partial.replace(path)
