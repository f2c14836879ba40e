"""Run Paddle's toolkits on yuloh, beside real Paddle. `make ecosystem` builds the environments first.

A module in `toolkits/` lists a toolkit's `architectures()`, which are trained, exported and timed, and its
`sweep()`, whose models run forward. The `test_*.py` files, which pytest runs, drive the toolkits' commands.
"""

import argparse
import contextlib
import re
import sys
from pathlib import Path

from tests.ecosystem.comparing import Comparison

TOOLKITS = sorted(path.stem for path in (Path(__file__).parent / "toolkits").glob("[a-z]*.py"))
PARTS = ("architectures", "sweep")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkits", nargs="*", help=f"some of {', '.join(TOOLKITS)}")
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("-k", type=re.compile, default="", help="only the models that match this pattern")
    parser.add_argument(
        "--reuse", action="store_true", help="take Paddle's results from the last run; time nothing"
    )
    options, verdicts = parser.parse_args(), []
    for toolkit in options.toolkits or TOOLKITS:
        with contextlib.closing(Comparison(toolkit, options.k, options.reuse)) as comparison:
            verdicts += [getattr(comparison, part)() for part in PARTS if options.part in (None, part)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
