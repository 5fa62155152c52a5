"""Noticing Ctrl-C while the main thread is inside the library.

Python runs a signal's handler only there, and only once the call has returned. But it also writes
the signal's number to a descriptor at once, which another thread can read.
"""

import contextlib
import os
import signal
import threading


class Interrupts:
    """A context manager for one call at a time. On other threads than the main it sees nothing."""

    def __init__(self) -> None:
        self._reader, self._writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self._earlier: int | None = None  # the descriptor that this one stands in for
        self._signals = b""

    def __del__(self) -> None:
        os.close(self._reader)
        os.close(self._writer)

    def __enter__(self) -> None:
        self._signals = b""
        if threading.current_thread() is threading.main_thread():
            self._earlier = signal.set_wakeup_fd(self._writer, warn_on_full_buffer=False)

    def __exit__(self, *exception: object) -> None:
        earlier, self._earlier = self._earlier, None
        if earlier is None:
            return
        signal.set_wakeup_fd(earlier, warn_on_full_buffer=False)
        self._read()
        if self._signals and earlier >= 0:  # an event loop's
            with contextlib.suppress(OSError):
                os.write(earlier, self._signals)

    def _read(self) -> None:
        try:  # noqa: SIM105, since suppress() would add a microsecond to every update
            self._signals += os.read(self._reader, 4096)
        except BlockingIOError:
            pass

    def is_pending(self) -> bool:
        """Whether the call's return will raise KeyboardInterrupt. Any thread may ask."""
        self._read()
        has_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        return signal.SIGINT in self._signals and has_default
