"""Refusing the arguments that would change a result, but are not honoured."""

from __future__ import annotations


def refuse(function: str, **arguments: object) -> None:
    """Raise for each argument that is neither None nor False."""
    if given := [name for name, value in arguments.items() if value is not None and value is not False]:
        raise NotImplementedError(f"{function}: yuloh supports only the default for {', '.join(given)}.")
