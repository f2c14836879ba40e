"""Paddle's way to build C++ operators. It can be imported, and using it is an error."""

from typing import Any as _Any
from typing import NoReturn as _NoReturn

from .extension_utils import load_op_meta_info_and_register_op
from .extension_utils import refuse as _refuse

__all__ = [
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "get_build_directory",
    "load",
    "load_op_meta_info_and_register_op",
    "setup",
]


class BuildExtension:
    """Not supported: declare the op with `yuloh.extension`."""

    def __init__(self, *args: _Any, **kwargs: _Any) -> None:
        _refuse("BuildExtension")


def CppExtension(sources: _Any, *args: _Any, **kwargs: _Any) -> _NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    _refuse("CppExtension")


def CUDAExtension(sources: _Any, *args: _Any, **kwargs: _Any) -> _NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    _refuse("CUDAExtension")


def get_build_directory(verbose: bool = False) -> _NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    _refuse("get_build_directory")


def setup(**attr: _Any) -> _NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    _refuse("setup")


def load(
    name: str,
    sources: _Any,
    extra_cxx_cflags: _Any = None,
    extra_cuda_cflags: _Any = None,
    extra_ldflags: _Any = None,
    extra_include_paths: _Any = None,
    extra_library_paths: _Any = None,
    build_directory: _Any = None,
    verbose: bool = False,
) -> _NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    _refuse("load")
