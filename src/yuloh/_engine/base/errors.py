"""Our own errors. Each derives from the class that Paddle raises in the same case."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .text import printable


class ModelError(ValueError):
    """A model or parameter file is damaged, or is not what it was given as."""

    def __str__(self) -> str:
        return printable(super().__str__())  # It may quote the file.


class TooLargeError(MemoryError):
    """A model asks for more memory than there is, or than the limit allows."""


class UnsupportedOpsError(NotImplementedError):
    """A model uses ops that yuloh does not have."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names))
        super().__init__(self.names)

    def __str__(self) -> str:
        message = f"The model uses ops that yuloh does not support: {printable(', '.join(self.names))}."
        if any(name.startswith("custom_op.") for name in self.names):
            message += " Declare a custom op with yuloh.extension.custom_op before loading the model."
        return message


class ExportError(NotImplementedError):
    """A model uses ops that a format cannot express. `reasons` says why for each, or holds ""."""

    def __init__(self, target: str, reasons: Mapping[str, str]) -> None:
        self.target, self.reasons = target, dict(sorted(reasons.items()))
        super().__init__(target, self.reasons)

    def __str__(self) -> str:
        listed = (f"{name} ({reason})" if reason else name for name, reason in self.reasons.items())
        return f"The model uses ops that {self.target} cannot express: {', '.join(listed)}."


class IndexRangeError(IndexError, ValueError):
    """An index tensor holds a value outside its axis. Paddle raises one base or the other, by op."""
