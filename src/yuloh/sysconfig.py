"""Where the files for programs in C and C++ are."""

from pathlib import Path as _Path
from typing import NoReturn as _NoReturn

__all__ = ["get_include", "get_lib"]


def get_include() -> str:
    """Return the folder of the inference headers. There are none for custom operators."""
    return str(_Path(__file__).absolute().parent / "_deploy" / "include")


def get_lib() -> _NoReturn:
    """Not supported: the package holds no library."""
    raise NotImplementedError(
        "get_lib: yuloh's package holds no library. `yuloh sdk` writes one to link with: see docs/c-api.md."
    )
