"""Starting oxbow on some ranks, and submitting the jobs of a study."""

import hashlib
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from oxbow.studies.program import HANDED_DOWN, oxbow

TREE = Path(__file__).resolve().parents[4]  # the checkout, or a prefix's share/oxbow
# Open MPI 4 and 5 would bind one or two ranks to a single core each, but not more ranks.
UNBOUND = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


@dataclass(frozen=True)
class Step:
    """A command of oxbow's that writes one file."""

    arguments: list[str]
    output: Path

    @property
    def marker(self) -> Path:
        """A file that stands while the command runs, and after a kill. A run that is stopped by
        the same signal, as at a job's time limit, still writes the batches that it has."""
        return self.output.with_suffix(".unfinished")

    @property
    def is_done(self) -> bool:
        return self.output.exists() and not self.marker.exists()


def slurm_file(name: str) -> str:
    """OXBOW_SLURM names the folder of job scripts in a job, or after `pip install`."""
    path = Path(os.environ.get("OXBOW_SLURM") or TREE / "slurm", name)
    if not path.is_file():
        raise OSError(
            f"there is no {path}; set OXBOW_SLURM to Oxbow's folder slurm/, or use --local"
        )
    return str(path.absolute())


def site_file() -> str:
    path = os.environ.get("OXBOW_SITE") or slurm_file("site.sh")
    if not Path(path).is_file():
        raise OSError(f"there is no {path}, which OXBOW_SITE names")
    return path


def launcher(ranks: int, in_job: bool) -> list[str]:
    """What goes before a command: inside a job as site.sh says, and otherwise mpirun.

    One rank does without that where there is none, as beside a wheel.
    """
    if in_job:
        return ["bash", "-c", 'source "$0" && launch "$@"', site_file()]
    mpirun = shlex.split(os.environ.get("OXBOW_MPIRUN", "mpirun"))
    return [] if ranks == 1 and not shutil.which(mpirun[0]) else [*mpirun, "-n", str(ranks)]


def backend_for(choice: str) -> str:
    """A job that was given GPUs must not fall back to the CPU. job.sh tells."""
    return os.environ.get("OXBOW_JOB_BACKEND", choice) if choice == "auto" else choice


def execute(command: list[str], in_job: bool) -> None:
    environment = os.environ if in_job else UNBOUND | os.environ
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)


def job_name(folder: Path, task: str) -> str:
    return f"oxbow-{hashlib.sha256(bytes(folder)).hexdigest()[:8]}-{task}"


def sbatch(
    name: str, log: Path, options: list[str], ranks: int, arguments: list[str], dry_run: bool
) -> str:
    """Submits oxbow-study with these arguments. Returns the job's id, or in a dry run nothing."""
    options = [f"--job-name={name}", f"--output={str(log).replace('%', '%%')}", *options]
    script = [slurm_file("study.sbatch"), *arguments]
    command = [slurm_file("submit"), *["--dry-run"] * dry_run, *options, str(ranks), *script]
    environment = os.environ | {HANDED_DOWN: os.path.abspath(shutil.which(oxbow()) or "")}
    answer = subprocess.check_output(command, env=environment, text=True).strip()
    if dry_run:
        print(answer)
    return "" if dry_run else answer.split(";")[0]
