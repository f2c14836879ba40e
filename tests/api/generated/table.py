"""The table of what Paddle has and yuloh lacks, from which `yuloh._absent` words its errors."""

import textwrap
from collections import defaultdict
from pathlib import Path

import yuloh
from tests.api.coverage import ABSENT, names
from tests.api.surface import modules_in, recorded

HEADING = "Written by `make api`. Do not edit."


def absent_modules():
    """Return {package: its modules that we lack}, for the packages that we have."""
    ours, absent = {"", *modules_in(Path(yuloh.__path__[0]))}, defaultdict(list)
    for module in recorded()["modules"]:
        package, _, name = module.rpartition(".")
        if module not in ours and package in ours:
            absent[package].append(name)
    return absent


def absent_names():
    """Return {module: its names that we lack}, for the modules that we have."""
    ours, absent = {"", *modules_in(Path(yuloh.__path__[0]))}, defaultdict(list)
    for name in names():
        if name.item is ABSENT and not name.is_member and name.module in ours:
            absent[name.module].append(name.name)
    return absent


def _written(variable, table):
    rows = (
        textwrap.fill(
            f'"{module}": """{" ".join(found)}""",', 110, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for module, found in sorted(table.items())
    )
    return "\n".join([f"{variable} = {{", *rows, "}"])


def text():
    version = f'VERSION = "{recorded()["version"]}"'
    parts = [
        f"# {HEADING}",
        version,
        _written("NAMES", absent_names()),
        _written("MODULES", absent_modules()),
    ]
    return "\n\n".join(parts) + "\n"
