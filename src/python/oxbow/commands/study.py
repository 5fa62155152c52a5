"""Run a study file: a sweep over rank counts, or a paper's experiments. Tabulate and plot it.

It submits Slurm jobs, or without sbatch runs here. Running it again does only what is missing.
"""

import argparse
from pathlib import Path

from oxbow.studies.errors import ERRORS, BadStudyError, cause_of, say, status_of


def assignment(text: str) -> tuple[str, Path]:
    cases, _, path = text.partition("=")
    if not cases or not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not CASES=PATH")
    return cases, Path(path).expanduser().absolute()


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1")
    return int(text)


def add_paper_options(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    about = "CASES is a name such as DD/K4/static, its leading parts, or a pattern with *"
    add = parser.add_argument_group("for a paper's experiments", about).add_argument
    return [
        add("--list", action="store_true", help="only list the cases, and their graphs' sources"),
        add("--only", action="append", metavar="CASES", help="run these; it may be repeated"),
        add("--skip", action="append", metavar="CASES", help="leave these out; likewise"),
        add("--stand-ins", action="store_true", help="generate missing graphs; download nothing"),
        add("--graph", action="append", type=assignment, metavar="CASES=FILE", help="your graph"),
        add("--updates", action="append", type=assignment, metavar="CASES=PATH", help="your batch"),
        add(
            "--folder", type=Path, metavar="DIR", help="for inputs and runs; data/STUDY by default"
        ),
        add("--record", type=Path, metavar="DIR", help="for the table and plot; else the folder"),
        add("--backend", choices=("auto", "cuda", "cpu"), help="auto by default"),
        add("--ranks", type=count, metavar="N", help="1 by default"),
        add("--repeats", type=count, metavar="N", help="timed batches a case; 7 by default"),
        add("--at-once", type=count, metavar="N", help="inputs generated at a time; 1 by default"),
        add("--prepare", action="store_true", help="only get the graphs and generate the batches"),
        add("--again", action="store_true", help="measure the finished cases too"),
        add("--report", action="store_true", help="only print and plot what is recorded"),
    ]


def carry_out(options: argparse.Namespace, for_papers: list[argparse.Action]) -> int:
    """Imports are late, so that --help is quick and a missing library is one line of error."""
    from oxbow.studies.study_file import read_mapping

    if read_mapping(options.study, "a study file").keys() & {"paper", "cases"}:
        from oxbow.papers.run import carry_out as run_paper

        return run_paper(options)
    for option in for_papers:
        if getattr(options, option.dest):
            raise BadStudyError(
                f"{option.option_strings[0]} is for a paper's experiments; "
                "a sweep takes its settings from its file"
            )
    from oxbow.studies.run import carry_out as run_sweep

    return run_sweep(options)


def main() -> int:
    parser = argparse.ArgumentParser(prog="oxbow-study", description=__doc__)
    parser.add_argument("study", type=Path, metavar="STUDY.yaml")
    parser.add_argument("--dry-run", action="store_true", help="only print the commands")
    parser.add_argument("--local", action="store_true", help="run here, even if there is Slurm")
    parser.add_argument(
        "--no-figures", dest="draws", action="store_false", help="only write tables"
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="where public graphs are, or go; data by default"
    )
    parser.add_argument("--job", nargs=2, help=argparse.SUPPRESS)
    for_papers = add_paper_options(parser)
    options = parser.parse_args()
    try:
        return carry_out(options, for_papers)
    except ERRORS as error:
        where = f"{options.study}: " if isinstance(error, BadStudyError) else ""
        say(f"error: {where}{cause_of(error)}")
        return status_of(error)
    except ImportError as error:
        say(f"error: {error}; install PyYAML, h5py and matplotlib")
        return 1
    except KeyboardInterrupt:
        say("interrupted; the same command goes on from here")
        return 130
