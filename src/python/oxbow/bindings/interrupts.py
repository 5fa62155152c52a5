"""Ctrl-C: noticing it while the main thread is inside the library, and raising it at a safe place.

Python runs a signal's handler only on the main thread, and only once a call has returned. But it
also writes the signal's number to a descriptor at once, which another thread can read.

Its own handler may raise between any two steps, as between a call and the undoing of it. So another
stands in, which keeps the exception back while a `protected` function is under way.
"""

import _signal as signal  # without the wrappers, whose enums would double the cost of a call
import contextlib
import os
import select
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

PROTECTED: set[CodeType] = set()
# Never closed, or a signal could be written to a file that has taken its number.
READER, WRITER = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
WRITTEN = select.epoll()
WRITTEN.register(READER, select.EPOLLIN)
kept_back: list[int] = []


def protected(function: Function) -> Function:
    """It must end with `deliver`."""
    PROTECTED.add(function.__code__)
    return function


def is_protected(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code not in PROTECTED:
        frame = frame.f_back
    return frame is not None


def handle(number: int, frame: FrameType | None) -> None:
    if not is_protected(frame):
        kept_back.clear()
        raise KeyboardInterrupt
    kept_back.append(number)


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def stand_in() -> bool:
    """Replaces Python's own handler, and no other. Returns whether it has."""
    if not is_main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return False
    signal.signal(signal.SIGINT, handle)
    return True


def step_down(has_stood_in: bool) -> None:
    if has_stood_in and signal.getsignal(signal.SIGINT) is handle:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def is_kept_back() -> bool:
    return bool(kept_back) and is_main_thread()


def deliver(message: str = "") -> None:
    """Raises what was kept back, unless the caller's callers are protected too."""
    if is_kept_back() and not is_protected(sys._getframe(1).f_back):
        kept_back.clear()
        raise KeyboardInterrupt(message) if message else KeyboardInterrupt


class Watch:
    """A context manager for one call at a time. On other threads than the main it sees nothing."""

    def __init__(self) -> None:
        self._earlier: int | None = None  # the descriptor that this one stands in for
        self._signals = b""

    def __enter__(self) -> None:
        self._signals = b""
        if is_main_thread():
            self._earlier = signal.set_wakeup_fd(WRITER, warn_on_full_buffer=False)

    def __exit__(self, *exception: object) -> None:
        earlier, self._earlier = self._earlier, None
        if earlier is None:
            return
        signal.set_wakeup_fd(earlier, warn_on_full_buffer=False)
        self._read()
        if self._signals and earlier not in (-1, WRITER):  # an event loop's
            with contextlib.suppress(OSError):
                os.write(earlier, self._signals)

    def _read(self) -> None:
        if WRITTEN.poll(0, 1):
            self._signals += os.read(READER, 4096)

    def presses(self) -> int:
        """Those of Ctrl-C during the call, which will raise after it. Any thread may ask."""
        if self._earlier is None or signal.getsignal(signal.SIGINT) is not handle:
            return 0
        self._read()
        return self._signals.count(signal.SIGINT)
