"""The command oxbow of a wheel, which becomes the program inside the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = Path(__file__).resolve().parent.parent / "bin" / "oxbow"
    os.execv(program, [str(program), *sys.argv[1:]])
