"""Choosing what reads and writes sound files. There is one back end, for 16-bit WAV."""

__all__ = ["get_current_backend", "list_available_backends", "set_backend"]


def list_available_backends() -> list[str]:
    """Return the names that `set_backend` takes."""
    return [get_current_backend()]


def get_current_backend() -> str:
    """Return the name of the back end in use."""
    return "wave_backend"


def set_backend(backend_name: str) -> None:
    """Select a back end. Any but "wave_backend" is refused."""
    if backend_name not in list_available_backends():
        raise NotImplementedError(f"set_backend: there is only 'wave_backend', not {backend_name!r}.")
