"""Checks many random graphs: `python -m tests.graphs [--first SEED] [--count N] [--show]`."""

import argparse
import importlib
import pkgutil
import sys
import time
import traceback
from collections import Counter

import numpy as np

from tests.graphs.checking import check
from tests.graphs.drawing import draw
from yuloh._engine.base import settings
from yuloh._engine.ir.printer import format_block
from yuloh._engine.kernels import cpu
from yuloh._engine.kernels.cpu import guard
from yuloh._engine.kernels.cpu.kernel import Kernel


def kernel_names():
    modules = [
        importlib.import_module(f"{cpu.__name__}.{item.name}") for item in pkgutil.iter_modules(cpu.__path__)
    ]
    return {item.name for module in modules for item in vars(module).values() if isinstance(item, Kernel)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--show", action="store_true", help="print each graph")
    args = parser.parse_args()

    settings.usable_cores = lambda: 1  # a compile worker takes longer to start than a graph's few kernels
    seeds, failed, found = range(args.first, args.first + args.count), [], []
    for done, seed in enumerate(seeds, 1):
        if args.show:
            print(format_block(draw(seed)[0].graph().body))
        try:
            found.append(guard.under_name(f"<seed {seed}>", check, seed))
        except Exception as error:
            failed.append(seed)
            is_plain = isinstance(error, AssertionError) and str(error).startswith("seed")
            print(error if is_plain else f"seed {seed}: {traceback.format_exc(-4)}", flush=True)
        if done % 250 == 0:
            print(f"{done} graphs, {len(failed)} failed, {time.process_time():.0f} s of CPU", flush=True)
    print(f"{len(found)} of {len(seeds)} graphs agree." + f" These do not: {failed}" * bool(failed))
    if found:
        report(found)
    return bool(failed)


def report(found):
    kernels, reached = kernel_names(), Counter(name for item in found for name in item.reached)
    ops, widths = sum((item.ops for item in found), Counter()), [w for item in found for w in item.widths]
    print(f"They have {ops.total()} nodes, of {len(ops)} ops.")
    print(f"{sum(bool(item.reached & kernels) for item in found)} launched kernels.")
    print("Graphs that reached each:", ", ".join(f"{name} {count}" for name, count in reached.most_common()))
    print("Never launched under guard:", ", ".join(sorted(kernels - set(reached))))
    median, most = np.percentile(widths or [0], [50, 99])
    print(f"Tolerances, of an output's largest element: median {median:.1e}, 99th percentile {most:.1e}.")
    print(f"The largest error was {max(item.nearest for item in found):.2f} of its tolerance.")


if __name__ == "__main__":
    sys.exit(main())
