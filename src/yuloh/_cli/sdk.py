"""`yuloh sdk`: write a C and C++ library that runs any model."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from .._deploy.compiler import find_compiler
from .._deploy.sdk.build import write_sdk


def main(options: Namespace) -> None:
    print(f"Wrote {write_sdk(Path(options.output), find_compiler())}, with its headers and build files.")
