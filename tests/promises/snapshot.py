"""The released interface, in `interface.txt`. To add what is new to it, run `make api`, or:

python -m tests.promises.snapshot
"""

import sys
from pathlib import Path

FILE = Path(__file__).with_name("interface.txt")
HEADING = "# What programs may rely on: a name, its description, and its owners. `make api` adds to it.\n"


def read():
    rows = (line.split("\t") for line in FILE.read_text(encoding="utf-8").splitlines()[1:])
    return {(owner, name): text for name, text, owners in rows for owner in owners.split()}


def write(facts):
    rows = {}
    for (owner, name), text in sorted(facts.items()):
        rows.setdefault((name, text), []).append(owner)
    lines = [f"{name}\t{text}\t{' '.join(owners)}\n" for (name, text), owners in sorted(rows.items())]
    FILE.write_text(HEADING + "".join(lines), encoding="utf-8", newline="\n")


def _parsed(text):
    """Return the positional parameters, the defaults by name, and the stars and aliases."""
    positional, defaults, others = [], {}, set()
    for item in filter(None, text[1:-1].split(", ")):
        name, _, default = item.partition("=")
        if name in ("*", "**") or name[0] == "~":
            others.add(name)
            continue
        if name[0] != "*":
            positional.append(name := f"_{len(positional)}" if name == "_" else name)
        defaults[name.lstrip("*")] = default
    return positional, defaults, others


def keeps(old, new):
    """Tell whether every use that suits the old description means the same under the new one."""
    if not (old.startswith("(") and new.startswith("(")):
        return old in ("", new)
    (order, defaults, others), (new_order, new_defaults, new_others) = _parsed(old), _parsed(new)
    names = {name: name for name in defaults}
    for position, name in enumerate(order):
        found = new_order[position] if position < len(new_order) else None
        if found is None or not (name in (found, f"_{position}") or f"~{name}" in new_others):
            return False
        names[name] = found
    return (
        all(names[name] in new_defaults for name in defaults)
        and all(default in ("", new_defaults[names[name]]) for name, default in defaults.items())
        and all(default for name, default in new_defaults.items() if name not in names.values())
        and others <= new_others | {f"~{name}" for name in new_defaults}
        and ("*" not in others or len(order) == len(new_order))
    )


def breaks(promised, found):
    for (owner, name), old in promised.items():
        if (new := found.get((owner, name))) is None:
            yield f"{owner} no longer has {name}"
        elif not keeps(old, new):
            yield f"{owner} {name} was {old} and is {new or 'without parameters, or refuses every call'}"


def main(is_check):
    from tests.promises.interface import today

    promised, (everything, recordable) = read(), today()
    if broken := [*breaks(promised, everything)]:
        return "\n".join(["Programs written for a release would break. Put these back:", *broken])
    wanted = {key: everything[key] for key in promised} | recordable
    added = [" ".join(key) for key, text in wanted.items() if promised.get(key) != text]
    if is_check and added:
        return f"New since {FILE.name} was written: {', '.join(added)}. Run `make api`, or make them private."
    if added:
        write(wanted)
    return 0


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
