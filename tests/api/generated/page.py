"""docs/api-coverage.md."""

from collections import defaultdict

from tests.api.coverage import ABSENT, names
from tests.api.generated.table import HEADING
from tests.api.surface import recorded

INTRODUCTION = """<!-- {heading} -->
# API coverage

Of Paddle {version}'s {total:,} public names, yuloh has {working:,}. Another {refusing:,} can be imported
but raise an error when called, and {missing:,} are missing.

A public name is one in the `__all__` of a module below, or any of Paddle's functions and classes in `paddle`,
`reader` or `utils`. Members of classes count apart, once each, and only for the classes that work here.
A name that works may still refuse some arguments: its own page says which. `make test` checks that it has
Paddle's parameters and defaults, apart from the few that `tests/api/test_surface.py` lists with reasons.

Using a missing name raises `AttributeError`, or `ImportError` in an import, saying that Paddle has it.
A missing member of a class raises the ordinary `AttributeError`.

Editors and type checkers see these names after `import yuloh`, through stubs in the package. They do not
follow the `paddle` alias, so write `import yuloh as paddle` for completion.

| Module | Names | Work | Refuse | Missing | Members | Work | Refuse | Missing |
|---|--:|--:|--:|--:|--:|--:|--:|--:|"""


def _title(module):
    return f"`{module or 'paddle'}`"


def _counts(found):
    missing, refusing = sum(name.item is ABSENT for name in found), sum(name.refuses for name in found)
    return len(found), len(found) - missing - refusing, refusing, missing


def _listing(title, column, rows):
    grouped = defaultdict(list)
    for where, name in rows:
        grouped[where].append(f"`{name}`")
    lines = [f"| {_title(where)} | {', '.join(found)} |" for where, found in grouped.items()]
    return ["", f"## {title}", "", f"| {column} | Names |", "|---|---|", *lines]


def _split(name):
    where, _, last = str(name).rpartition(".")
    return where.removeprefix("paddle."), last


def text():
    total, working, refusing, missing = _counts([name for name in names() if not name.is_member])
    counts = {"total": total, "working": working, "refusing": refusing, "missing": missing}
    lines = [INTRODUCTION.format(heading=HEADING, version=recorded()["version"], **counts)]
    for module in dict.fromkeys(name.module for name in names()):
        found = [name for name in names() if name.module == module]
        parts = ([name for name in found if name.is_member == is_member] for is_member in (False, True))
        cells = [str(count or "") for part in parts for count in _counts(part)]
        lines.append(f"| {' | '.join([_title(module), *cells])} |")
    absent = [name for name in names() if name.item is ABSENT]
    lines += _listing("Missing names", "Module", (_split(name) for name in absent if not name.is_member))
    lines += _listing("Missing members", "Class", (_split(name) for name in absent if name.is_member))
    lines += _listing("Names that only refuse", "In", (_split(name) for name in names() if name.refuses))
    return "\n".join(lines) + "\n"
