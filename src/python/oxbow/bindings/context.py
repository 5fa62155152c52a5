"""An oxbow_context: making calls on it, and what it tells in the meantime."""

import functools
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

from oxbow.bindings import interrupts
from oxbow.bindings.errors import InputError, InputWarning, MachineError
from oxbow.bindings.library import Pointer, ffi, library, text_at

Backend = Literal["auto", "cuda", "cpu"]
Prepared = TypeVar("Prepared")

BROKEN = "the batch was left half done, so this graph cannot be used again; load or make it anew"


class Communicator(Protocol):
    """As mpi4py has them."""

    rank: int

    def py2f(self) -> int: ...

    def allgather(self, value: str | None) -> list[str | None]: ...


class Progress(NamedTuple):
    text: str
    done: float | None  # from 0 to 1
    seconds_left: float | None


class Device(NamedTuple):
    gpu: int | None  # its number, unless the backend is the CPU
    stream: int


def frames_in_package() -> int:
    """So that a warning names the caller's line."""
    depth, folder = 1, str(Path(__file__).parent)
    while sys._getframe(depth).f_code.co_filename.startswith(folder):
        depth += 1
    return depth


def together(comm: Communicator | None, prepare: Callable[[], Prepared]) -> Prepared:
    """Runs `prepare` on this rank's own arrays. What it refuses on one rank is raised on all."""
    if comm is None:
        return prepare()
    refusal = None
    try:
        prepared = prepare()
    except InputError as error:
        refusal = f"rank {comm.rank}: {error}"
    if refusals := [each for each in comm.allgather(refusal) if each is not None]:
        raise InputError(refusals[0])
    return prepared


class Listener:
    """The callbacks, apart from the context so that they do not keep it alive."""

    def __init__(self, progress: bool | Callable[[Progress], object] | None) -> None:
        if progress is None:
            progress = "ipykernel" in sys.modules or (
                sys.stderr is not None and sys.stderr.isatty()
            )
        self.progress = progress
        self.watch = interrupts.Watch()
        self.is_in_batch = False  # which only a second Ctrl-C gives up, since that loses the graph
        self.warnings: list[str] = []
        self.raised: list[BaseException] = []
        self.shown = 0  # the length of the line of progress that is on the screen

    def log(self, user: Pointer, level: int, text: Pointer) -> None:
        if level == library().OXBOW_WARNING:
            self.warnings.append(text_at(text) or "")

    def ask(self, user: Pointer, state: Pointer) -> int:
        presses = self.watch.presses()
        if presses == 1 and self.is_in_batch:
            self.show("oxbow: finishing the batch; Ctrl-C again gives it up, and the graph with it")
        elif (text := text_at(state.text)) and callable(self.progress):
            done = state.done if state.done >= 0 else None
            self.progress(Progress(text, done, state.seconds_left or None))
        elif text and self.progress:
            self.show(f"oxbow: {text}")
        stops = self.raised or presses > self.is_in_batch
        return int(library().OXBOW_CANCEL if stops else library().OXBOW_CONTINUE)

    def show(self, line: str) -> None:
        print(f"\r{line:{self.shown}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.shown = len(line)

    def keep(self, kind: object, exception: BaseException, traceback: object) -> None:
        """What a callback raises cancels the call, and is raised after it."""
        self.raised.append(exception)


class Context:
    def __init__(
        self,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        comm: Communicator | None = None,
        progress: bool | Callable[[Progress], object] | None = None,
    ) -> None:
        if backend not in ("auto", "cuda", "cpu"):
            raise InputError(f"the backend is auto, cuda or cpu, not {backend!r}")
        lib = library()
        self.comm = comm
        self.lock = threading.RLock()
        self._listener = listener = Listener(progress)
        self._callbacks = {
            name: ffi.callback(
                dict(ffi.typeof("oxbow_context_options").fields)[name].type,
                function,
                onerror=listener.keep,
            )
            for name, function in (("log", listener.log), ("progress", listener.ask))
        }
        chosen = {"backend": getattr(lib, f"OXBOW_{backend.upper()}"), "threads": threads or 0}
        chosen |= {"has_device": device is not None, "device": device or 0}
        options = ffi.new("oxbow_context_options *", chosen | self._callbacks)
        if comm is None:
            self.handle = self.make("context", lib.oxbow_context_create, options)
        else:
            self.handle = self.make(
                "context", lib.oxbow_context_create_fortran, comm.py2f(), options
            )

    @interrupts.protected
    def call(
        self, function: Callable[..., int], *arguments: object, is_batch: bool = False
    ) -> None:
        """Without the GIL. It raises what the status stands for."""
        listener, lib = self._listener, library()
        with self.lock:
            listener.is_in_batch, has_stood_in = is_batch, interrupts.stand_in()
            try:
                with listener.watch:
                    status = function(*arguments)
            finally:
                told, raised = listener.warnings, listener.raised
                listener.warnings, listener.raised = [], []
                if listener.shown:
                    listener.show("")
                interrupts.step_down(has_stood_in)
        message = text_at(lib.oxbow_message()) if status != lib.OXBOW_OK else None
        if status == lib.OXBOW_STOPPED and is_batch:
            message = BROKEN
        interrupts.deliver(message or "")
        for warning in told:
            warnings.warn(warning, InputWarning, stacklevel=frames_in_package())
        if raised:
            raise raised[0]
        if message is not None:
            kinds = {lib.OXBOW_BAD_INPUT: InputError, lib.OXBOW_STOPPED: KeyboardInterrupt}
            raise kinds.get(status, MachineError)(message)

    def make(self, kind: str, function: Callable[..., int], *arguments: object) -> Pointer:
        """Calls a function that gives an oxbow_KIND, which is destroyed with the result.

        Ranks do not collect garbage in step, so what they must destroy together is left to them.
        """
        made = ffi.new(f"oxbow_{kind} **")
        try:
            self.call(function, *arguments, made)
        finally:
            handle = made[0]
            if handle and (kind == "table" or self.comm is None):
                handle = ffi.gc(handle, getattr(library(), f"oxbow_{kind}_destroy"))
        return handle

    @functools.cached_property
    def device(self) -> Device:
        """Collective the first time."""
        found = ffi.new("oxbow_device *")
        self.call(library().oxbow_context_device, self.handle, found)
        is_gpu = found.backend == library().OXBOW_CUDA
        return Device(found.number if is_gpu else None, int(ffi.cast("uintptr_t", found.stream)))

    def destroy(self, kind: str, handle: Pointer) -> None:
        """A graph or the context, at once."""
        if self.comm is not None:
            getattr(library(), f"oxbow_{kind}_destroy")(handle)
        else:
            ffi.release(handle)
