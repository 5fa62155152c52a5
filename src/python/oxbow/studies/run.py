"""Carrying out a sweep: a Slurm job for each rank count and one that collects them, or all here."""

import argparse
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from oxbow.plots.errors import BadResultsError
from oxbow.studies.errors import BadStudyError, say
from oxbow.studies.launch import Step, execute, job_name, launcher, sbatch
from oxbow.studies.program import oxbow
from oxbow.studies.sweep import Sweep


def undone(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not step.output.exists()]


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


class Runner:
    def __init__(self, sweep: Sweep, in_job: bool, dry_run: bool) -> None:
        self.sweep, self.in_job, self.dry_run = sweep, in_job, dry_run
        # Every rank count gets as many threads a rank, or the sweep would not add any cores.
        fair = max(len(os.sched_getaffinity(0)) // sweep.ranks[-1], 1)
        usual = os.environ.get("SLURM_CPUS_PER_TASK", "1") if in_job else fair
        self.threads = sweep.threads or usual

    def start(self, step: Step, ranks: int) -> None:
        threads = ["env", f"OMP_NUM_THREADS={self.threads}"]
        command = [*launcher(ranks, self.in_job), *threads, oxbow(), *step.arguments]
        if self.dry_run:
            print(shlex.join(command))
            return
        if has_changed(self.sweep) or has_changed(Sweep(self.sweep.path)):
            raise BadStudyError("it, or one of its inputs, has changed since the study began")
        say(f"{ranks} rank{'s' * (ranks > 1)}: {step.output.relative_to(self.sweep.folder)}")
        step.output.parent.mkdir(parents=True, exist_ok=True)
        try:
            execute(command, self.in_job)
        except subprocess.CalledProcessError:
            step.output.unlink(missing_ok=True)  # after a bad batch, it holds those before
            raise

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


def collect(sweep: Sweep, draws: bool) -> int:
    """Fails if a run is missing, or if the runs' results differ."""
    from oxbow.plots.report import report

    steps = [step for ranks in sweep.ranks for step in sweep.measured(ranks)]
    faults = [f"{step.output} is missing; the logs beside it say why" for step in undone(steps)]
    if done := [step.output for step in steps if step.output.exists()]:
        try:
            report(done, sweep.folder / "figures", sweep.is_weak, draws)
        except BadResultsError as error:
            faults = [*str(error).splitlines(), *faults]
    for fault in faults:
        say(f"error: {fault}")
    return 1 if faults else 0


def run_here(sweep: Sweep, dry_run: bool) -> None:
    runner = Runner(sweep, False, dry_run)
    for ranks in sweep.ranks:
        try:
            if sweep.is_weak or ranks == sweep.ranks[0]:
                runner.generate(ranks)
            runner.measure(ranks)
        except subprocess.CalledProcessError as error:
            if error.returncode == 2:  # bad input, for the other rank counts too
                raise
            say(f"error: a run on {ranks} ranks ended with status {error.returncode}")


def submit_job(sweep: Sweep, task: str, ranks: int, after: str, dry_run: bool, *more: str) -> str:
    """Returns the job's id: that of an earlier one if it is still queued or running."""
    name = job_name(sweep.folder, f"{task}-{ranks}")
    if not dry_run and task != "collect":
        query = ["squeue", "--me", "--noheader", f"--name={name}", "--format=%i"]
        if queued := subprocess.check_output(query, text=True).split():
            say(f"{task} on {ranks} ranks is already job {queued[0]}")
            return queued[0]
    log = sweep.folder / (f"ranks-{ranks}/{task}.log" if ranks > 0 else f"{task}.log")
    options = [f"--dependency={after}", "--kill-on-invalid-dep=yes"] if after else []
    options += [f"--cpus-per-task={sweep.threads}"] if sweep.threads and ranks > 0 else []
    options += ["--exclusive"] if task == "measure" else []
    arguments = [str(sweep.path), "--job", task, str(ranks), *more]
    job = sbatch(name, log, options, ranks, arguments, dry_run)
    if dry_run:
        return f"<{task}-{ranks}>"
    say(f"{task}{f' on {ranks} ranks' if ranks > 0 else ''} is job {job}; its log is {log}")
    return job


def submit(sweep: Sweep, dry_run: bool, draws: bool) -> None:
    after, first = "", sweep.ranks[0]
    if not sweep.is_weak and undone(sweep.inputs(first)):
        after = f"afterok:{submit_job(sweep, 'generate', first, '', dry_run)}"
    waiting = [ranks for ranks in sweep.ranks if undone(sweep.measured(ranks))]
    jobs = [submit_job(sweep, "measure", ranks, after, dry_run) for ranks in waiting]
    # As a singleton it also waits for any earlier job that collects this study.
    last = ",".join([*(f"afterany:{job}" for job in jobs), "singleton"])
    submit_job(sweep, "collect", 0, last, dry_run, *([] if draws else ["--no-figures"]))


def do_job(sweep: Sweep, task: str, ranks: int, dry_run: bool, draws: bool) -> int:
    if task == "collect":
        return collect(sweep, draws)
    runner = Runner(sweep, True, dry_run)
    runner.generate(ranks)
    if task == "measure":
        runner.measure(ranks)
    return 0


def carry_out(options: argparse.Namespace) -> int:
    sweep, dry_run = Sweep(options.study), options.dry_run
    if options.job is not None:
        return do_job(sweep, options.job[0], int(options.job[1]), dry_run, options.draws)
    claim_folder(sweep, dry_run)
    if options.local or shutil.which("sbatch") is None:
        run_here(sweep, dry_run)
        return 0 if dry_run else collect(sweep, options.draws)
    submit(sweep, dry_run, options.draws)
    return 0
