"""`yuloh alias on` and `off`."""

from __future__ import annotations

import sys
from argparse import Namespace

from .._compat import alias
from .._engine.base.replacing import replacing


def main(options: Namespace) -> None:
    file = alias.startup_file()
    if options.state == "on":
        with replacing(file) as stream:
            stream.write(alias.startup_line().encode())
        print(f"The alias is on: `import paddle` gives yuloh in {sys.prefix}. Wrote {file}.")
    else:
        file.unlink(missing_ok=True)
        print(f"The alias is off in {sys.prefix}.")
