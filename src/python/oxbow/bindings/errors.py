"""What the bindings raise."""


class InputError(ValueError):
    """An argument, a batch or a file was refused. Nothing has changed."""


class MachineError(RuntimeError):
    """Memory, a disk, a GPU or the network has failed."""


class InputWarning(UserWarning):
    """Something may not be meant."""
