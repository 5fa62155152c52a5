"""Carrying out a study: a Slurm job for each rank count and one that collects them, or all here."""

import argparse
import importlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from oxbow.plots.errors import BadResultsError
from oxbow.studies.errors import BadStudyError, cause_of, say, status_of
from oxbow.studies.files import write_whole
from oxbow.studies.host import host
from oxbow.studies.launch import Step, execute, job_name, launcher, sbatch, site_file
from oxbow.studies.program import oxbow
from oxbow.studies.study import Study
from oxbow.studies.sweep import Sweep


def undone(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not step.is_done]


def fingerprints(sweep: Sweep) -> dict[Path, str]:
    """What the note in each rank count's folder should say."""
    notes = {sweep.folder / f"ranks-{ranks}" / "fingerprint": ranks for ranks in sweep.ranks}
    # All of a strong sweep's rank counts share their inputs, even those that it no longer lists.
    earlier = {} if sweep.is_weak else dict.fromkeys(sweep.folder.glob("ranks-*/fingerprint"), 1)
    return {note: sweep.fingerprint(ranks) for note, ranks in (earlier | notes).items()}


def has_changed(sweep: Sweep) -> bool:
    return any(note.exists() and note.read_text() != to for note, to in fingerprints(sweep).items())


def claim_folder(sweep: Sweep, dry_run: bool) -> None:
    """Refuses to mix results of different settings or inputs. Jobs read the notes meanwhile."""
    changed = has_changed(sweep)
    if changed and any(sweep.folder.glob("ranks-*/*.h5")):
        raise BadStudyError(
            f"{sweep.folder} holds results of other settings or inputs; "
            "move it away, or give the sweep another 'folder'"
        )
    if dry_run:
        return
    for note, text in fingerprints(sweep).items():
        if changed or not note.exists():
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(text)


def noted_threads(run: Path) -> int | None:
    try:
        return int(json.loads(run.with_suffix(".json").read_text())["threads"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def threads_so_far(sweep: Sweep) -> int | None:
    """For each rank, in the runs that are done."""
    return next(filter(None, map(noted_threads, sweep.folder.glob("ranks-*/*.h5"))), None)


class Runner:
    def __init__(self, study: Study, case: str, in_job: bool, dry_run: bool) -> None:
        self.study, self.case, self.in_job, self.dry_run = study, case, in_job, dry_run
        self.sweep = study.sweeps[case]
        # Every rank count gets as many threads a rank, or the sweep would not add any cores.
        fair = max(len(os.sched_getaffinity(0)) // study.ranks[-1], 1)
        self.cores = int(os.environ.get("SLURM_CPUS_PER_TASK", "1")) if in_job else fair
        self.threads = study.threads or threads_so_far(self.sweep) or self.cores

    def start(self, step: Step, ranks: int) -> None:
        if not self.study.threads and self.threads > self.cores:
            raise BadStudyError(
                f"{self.sweep.folder} holds runs with {self.threads} threads a rank, and now there "
                f"are cores for only {self.cores}; move it away, or give the sweep another "
                "'folder'. To leave room for more ranks, set 'threads' from the start"
            )
        threads = ["env", f"OMP_NUM_THREADS={self.threads}"]
        command = [*launcher(ranks, self.in_job), *threads, oxbow(), *step.arguments]
        if self.dry_run:
            print(shlex.join(command))
            return
        now = Study(self.study.path, self.study.data).sweeps.get(self.case)
        if now is None or has_changed(self.sweep) or has_changed(now):
            raise BadStudyError("it, or one of its inputs, has changed since the study began")
        say(f"{ranks} rank{'s' * (ranks > 1)}: {step.output.relative_to(self.study.folder)}")
        step.output.parent.mkdir(parents=True, exist_ok=True)
        step.marker.touch()
        try:
            execute(command, self.in_job)
        except subprocess.CalledProcessError:
            step.output.unlink(missing_ok=True)  # after a bad batch, it holds those before
            step.marker.unlink(missing_ok=True)
            raise
        step.marker.unlink(missing_ok=True)

    def generate(self, ranks: int) -> None:
        for step in undone(self.sweep.inputs(ranks)):
            self.start(step, ranks)

    def measure(self, ranks: int) -> None:
        """The warm-up fills the caches that the first timed run would otherwise miss."""
        steps = undone(self.sweep.measured(ranks))
        if steps and self.sweep.warms_up:
            warm_up = self.sweep.run(ranks, "warm-up")
            self.start(warm_up, ranks)
            if not self.dry_run:
                warm_up.output.unlink()
        for step in steps:
            self.start(step, ranks)
            if not self.dry_run:  # the table may be made on another machine
                note = {"graph": self.sweep.graph_name(ranks), "host": host(self.in_job)}
                text = json.dumps(note | {"threads": self.threads})
                write_whole(step.output.with_suffix(".json"), text)


def collect(study: Study, draws: bool) -> int:
    """Fails if a run is missing, or if the runs' results differ. Tables come before figures, which
    may lack their library."""
    from oxbow.plots.cases import report_cases
    from oxbow.plots.report import illustrate, tabulate

    faults, scalings = [], {}
    for case, sweep in study.sweeps.items():
        steps = [step for ranks in sweep.ranks for step in sweep.measured(ranks)]
        if done := [step.output for step in steps if step.is_done]:
            try:
                scalings[case] = tabulate(done, sweep.folder / "figures", sweep.is_weak)
            except BadResultsError as error:
                faults += str(error).splitlines()
        logs = f"the logs in {study.folder}" if study.has_cases else "the logs beside it"
        for step in undone(steps):
            state = "unfinished" if step.output.exists() else "missing"
            faults.append(f"{step.output} is {state}; {logs} say why")
    if study.has_cases and scalings:
        tables = {case: scaling.table for case, scaling in scalings.items()}
        report_cases(tables, study.ranks, study.folder / "cases.csv")
    for fault in faults:
        say(f"error: {fault}")
    for case, scaling in scalings.items():
        illustrate(scaling, study.sweeps[case].folder / "figures", draws)
    return 1 if faults else 0


def run_here(study: Study, dry_run: bool) -> None:
    for case in study.ready():
        runner = Runner(study, case, False, dry_run)
        for ranks in study.ranks:
            try:
                if study.is_weak or ranks == study.ranks[0]:
                    runner.generate(ranks)
                runner.measure(ranks)
            except subprocess.CalledProcessError as error:
                if error.returncode == 2:  # bad input, for the other rank counts too
                    raise
                say(f"error: a run on {ranks} ranks ended with status {error.returncode}")


def submit_job(study: Study, task: str, ranks: int, after: str, dry_run: bool, *more: str) -> str:
    """Returns the job's id: that of an earlier one if it is still queued or running."""
    name = job_name(study.folder, f"{task}-{ranks}")
    if not dry_run and task != "collect":
        query = ["squeue", "--me", "--noheader", f"--name={name}", "--format=%i"]
        if queued := subprocess.check_output(query, text=True).split():
            say(f"{task} on {ranks} ranks is already job {queued[0]}")
            return queued[0]
    log = study.folder / (f"ranks-{ranks}/{task}.log" if ranks > 0 else f"{task}.log")
    if not dry_run:
        log.parent.mkdir(parents=True, exist_ok=True)
    options = [f"--dependency={after}", "--kill-on-invalid-dep=yes"] if after else []
    options += [f"--cpus-per-task={study.threads}"] if study.threads and ranks > 0 else []
    options += ["--exclusive"] if task == "measure" else []
    arguments = [str(study.path), "--job", task, str(ranks), *more]
    arguments += [f"--data={study.data}"] if study.datasets else []
    job = sbatch(name, log, options, ranks, arguments, dry_run)
    if dry_run:
        return f"<{task}-{ranks}>"
    say(f"{task}{f' on {ranks} ranks' if ranks > 0 else ''} is job {job}; its log is {log}")
    return job


def submit(study: Study, dry_run: bool, draws: bool) -> None:
    """A job does all the cases of its rank count."""
    after, first, sweeps = "", study.ranks[0], study.ready().values()
    if not study.is_weak and any(undone(sweep.inputs(first)) for sweep in sweeps):
        after = f"afterok:{submit_job(study, 'generate', first, '', dry_run)}"
    waiting = [
        ranks
        for ranks in study.ranks
        if study.lacking() or any(undone(sweep.measured(ranks)) for sweep in sweeps)
    ]
    jobs = [submit_job(study, "measure", ranks, after, dry_run) for ranks in waiting]
    # As a singleton it also waits for any earlier job that collects this study.
    last = ",".join([*(f"afterany:{job}" for job in jobs), "singleton"])
    submit_job(study, "collect", 0, last, dry_run, *([] if draws else ["--no-figures"]))


def do_job(study: Study, task: str, ranks: int, dry_run: bool, draws: bool) -> int:
    """A case that fails does not cost the others their allocation."""
    if task == "collect":
        return collect(study, draws)
    status = 0
    for case in study.sweeps:
        runner = Runner(study, case, True, dry_run)
        try:
            runner.generate(ranks)
            if task == "measure":
                runner.measure(ranks)
        except subprocess.CalledProcessError as error:
            say(f"error: {cause_of(error)}")
            status = status_of(error)
    return status


def carry_out(options: argparse.Namespace) -> int:
    study, dry_run = Study(options.study, options.data or Path("data")), options.dry_run
    if options.job is not None:
        return do_job(study, options.job[0], int(options.job[1]), dry_run, options.draws)
    study.fetch(dry_run)
    for sweep in study.ready().values():
        claim_folder(sweep, dry_run)
    if options.local or shutil.which("sbatch") is None:
        if not dry_run:  # a missing library is named before the runs, not after them
            importlib.import_module("oxbow.plots.report")
        run_here(study, dry_run)
        return 0 if dry_run else collect(study, options.draws)
    print(f"oxbow-study: the account and resources are those of {site_file()}", file=sys.stderr)
    submit(study, dry_run, options.draws)
    return 0
