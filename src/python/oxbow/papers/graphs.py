"""The step before any run: finding or downloading a data set, checking it, and converting it."""

import fcntl
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from oxbow.papers.adjacency_lists import convert_lists, find_lists
from oxbow.papers.download import DownloadError, download, version_note
from oxbow.papers.manifest import Dataset, sha256_of
from oxbow.studies.errors import BadStudyError, say
from oxbow.studies.files import digest, files_of, stamps, write_whole
from oxbow.studies.program import ask

# Formats that are run as they are. A paper's own text CSR is, so that an end-to-end time includes
# reading it.
UNCONVERTED = ("HDF5", "MOSP text CSR")


@dataclass(frozen=True)
class Graph:
    path: Path  # what oxbow is given
    data: str  # real, stand-in or other
    first: int | None  # the lowest name, unless the names are labels
    objectives: int  # 0 without weights
    is_empty: bool = False


class Source:
    """A file of a data set. What is made from it goes into `folder`, named by sizes and times."""

    def __init__(self, dataset: Dataset, path: Path, folder: Path) -> None:
        self.dataset, self.path = dataset, path
        self.name = path.name.removesuffix(".partial")
        stem = f"{dataset.name}-{digest([self.name, stamps(path)])[:8]}"
        self.note = folder / f"{stem}.info.json"  # what `oxbow info` says, and if it was converted
        self.converted = folder / f"{stem}.h5"

    def is_ready(self) -> bool:
        if not self.note.exists():
            return False
        return self.converted.exists() or not json.loads(self.note.read_text())["is_converted"]

    def readable(self, scratch: Path) -> str:
        """The name to give oxbow."""
        if lists := find_lists(self.path, self.dataset.name):
            convert_lists(self.path, lists, scratch / "lists.h5")
            return str(scratch / "lists.h5")
        if self.name != self.path.name:  # oxbow tells some formats by their names
            link = scratch / self.name
            link.symlink_to(self.path)
            return str(link)
        # A folder may be a text CSR's prefix, but only with the slash that a Path drops.
        is_prefix = any(file.parent == self.path for file in files_of(self.path))
        return f"{self.path}/" if is_prefix else str(self.path)

    def survey(self) -> None:
        say(f"reading {self.path}")
        scratch = self.converted.with_suffix(".scratch")
        shutil.rmtree(scratch, ignore_errors=True)  # of a process that was killed
        try:
            scratch.mkdir(parents=True)
            name = self.readable(scratch)
            facts = json.loads(ask("info", name, "--directed", "--json"))
            if "vertices" not in facts:
                raise BadStudyError(f"{self.path} holds no graph")
            facts["is_converted"] = name != str(self.path) or facts["format"] not in UNCONVERTED
            if facts["is_converted"]:
                ask("convert", name, str(self.converted), "--directed", "--quiet")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        write_whole(self.note, json.dumps(facts))

    def read(self) -> tuple[Graph, str]:
        """Also says how the graph differs from the manifest's, if it does."""
        if not self.is_ready():
            self.survey()
        facts, dataset = json.loads(self.note.read_text()), self.dataset
        is_real = dataset.has_size(facts["vertices"], facts["edges"])
        if not is_real and dataset.sha256 and self.path.is_file():
            is_real = sha256_of(self.path) == dataset.sha256
        size = f"{facts['vertices']:,} vertices and {facts['edges']:,} edges"
        unlike = f"has {size}, but {dataset.name} has {dataset.shown_size()}"
        objectives = facts["objectives"] if facts["weighted"] else 0
        data, is_empty = "real" if is_real else "other", facts["vertices"] == 0
        path = self.converted if facts["is_converted"] else self.path
        graph = Graph(path, data, facts.get("lowest_name"), objectives, is_empty)
        return graph, "" if is_real else unlike


def check_download(dataset: Dataset, partial: Path, folder: Path) -> None:
    if dataset.sha256 and (found := sha256_of(partial)) != dataset.sha256:
        raise BadStudyError(f"it has the SHA-256 {found}, not {dataset.sha256}")
    try:
        _, unlike = Source(dataset, partial, folder).read()
    except subprocess.CalledProcessError as error:
        if error.returncode != 2:
            raise
        raise BadStudyError("oxbow cannot read it") from error
    if unlike:
        raise BadStudyError(f"it {unlike}")


def get(dataset: Dataset, data: Path, folder: Path) -> Path:
    """The download takes its name only once it has passed, and then counts as the user's file."""
    whole = data / dataset.archive
    partial, refused = Path(f"{whole}.partial"), Path(f"{whole}.refused")
    data.mkdir(parents=True, exist_ok=True)
    with version_note(partial).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise DownloadError(f"another process is downloading {whole}") from error
        except OSError:
            pass  # some clusters' file systems have no locks
        download(dataset.address, partial)
        try:
            check_download(dataset, partial, folder)
            partial.replace(whole)
        except BadStudyError as error:
            partial.replace(refused)
            raise DownloadError(
                f"the download of {dataset.address} is refused: {error}. It is kept as {refused}; "
                f"run this again to download it afresh, or name it {whole.name} to use it as it is"
            ) from error
        finally:
            if not partial.exists():
                version_note(partial).unlink()
    return whole
