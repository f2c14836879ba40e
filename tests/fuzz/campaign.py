"""Load and run mutated files, each under a cap on memory and time: python -m tests.fuzz.campaign COUNT

A forked worker takes mutants in order until it dies, and then another goes on. Linux only.
"""

import argparse
import collections
import faulthandler
import json
import os
import pickle
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from tests.fuzz import mutants, seeds

MEMORY, SECONDS = 2 << 30, 10
_LIFETIME = 10_000  # mutants for each worker


def _work(make, numbers, folder, report):
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with (folder / "stack.txt").open("w") as stack:
        faulthandler.enable(stack)
        for timer in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(timer, signal.SIG_DFL)
            faulthandler.register(timer, stack, chain=True)
        for number in numbers:
            mutant, start = make(number), time.process_time()
            # The cap is on processor time, so that a busy machine fails nothing. The alarm is for a deadlock.
            signal.setitimer(signal.ITIMER_PROF, SECONDS)
            signal.alarm(30 * SECONDS)
            outcome = mutants.outcome_of(mutant, folder / "mutant")
            print(json.dumps([mutant.kind, *outcome, time.process_time() - start]), file=report, flush=True)
            if number % 100 == 0:
                for made in ("graphs", "models"):
                    shutil.rmtree(folder / "cache" / made, ignore_errors=True)


def _one_worker(make, numbers, folder):
    """Yield the kind, outcome, detail and seconds of each mutant, until the worker ends."""
    shutil.rmtree(folder / "mutant", ignore_errors=True)
    (folder / "mutant").mkdir()
    reading, writing = os.pipe()
    if (worker := os.fork()) == 0:
        try:
            os.close(reading)
            _work(make, numbers, folder, os.fdopen(writing, "w"))
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    done = 0
    with os.fdopen(reading) as lines:
        for line in lines:
            done += 1
            yield json.loads(line)
    if (code := os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])) and done < len(numbers):
        stack = [line.strip() for line in (folder / "stack.txt").read_text().splitlines() if "yuloh" in line]
        outcome = "hang" if -code in (signal.SIGPROF, signal.SIGALRM) else "signal" if code < 0 else "exit"
        where = " < ".join(line.rpartition("yuloh/")[2] for line in stack[:4])
        yield make(numbers[done]).kind, outcome, f"{code} at {where}", 0.0


def run(make, numbers, folder):
    """Return the counts by kind and outcome, a line for each fault, and the longest time."""
    counts, faults, longest, done = collections.Counter(), [], 0.0, 0
    while done < len(numbers):
        for kind, outcome, detail, seconds in _one_worker(make, numbers[done : done + _LIFETIME], folder):
            number, done, longest = numbers[done], done + 1, max(longest, seconds)
            counts[kind, outcome] += 1
            if outcome not in mutants.CLEAN:
                faults.append(f"{number} {kind} {make(number).seed.name}: {outcome}: {detail!a}")
                print(faults[-1], flush=True)
            elif seconds > 1:
                print(f"{number} {kind} {make(number).seed.name}: took {seconds:.1f} s", flush=True)
            if done % 5000 == 0:
                print(f"{done} done, with {len(faults)} faults", flush=True)
    return counts, faults, longest


def _print_table(counts):
    outcomes = [*dict.fromkeys([*mutants.CLEAN, *(outcome for _, outcome in counts)])]
    rows = {kind: [counts[kind, outcome] for outcome in outcomes] for kind in mutants.SHARES}
    for kind, row in {"": outcomes, **rows, "all": map(sum, zip(*rows.values(), strict=True))}.items():
        print(f"{kind:12}", *(f"{cell:>19}" for cell in row))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the number of the first mutant")
    parser.add_argument("--every", type=int, default=1, help="take only some of the small programs as seeds")
    parser.add_argument("--folder", type=Path, help="keep the seeds and the kernels here, for the next run")
    parser.add_argument("--write", type=Path, help="only write the first mutant's files, into this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="yuloh-fuzz-") as temporary:
        (folder := options.folder or Path(temporary)).mkdir(parents=True, exist_ok=True)
        os.environ.update(YULOH_CACHE_DIR=str(folder / "cache"), YULOH_NUM_THREADS="1")
        if not (stored := folder / f"seeds-{options.every}.pickle").exists():
            stored.write_bytes(pickle.dumps(seeds.build(options.every)))
        make = mutants.Maker(pickle.loads(stored.read_bytes()))
        if options.write:
            options.write.mkdir(parents=True, exist_ok=True)
            for name, data in make(options.first).files.items():
                (options.write / name).write_bytes(data)
            return
        counts, faults, longest = run(make, range(options.first, options.first + options.count), folder)
    _print_table(counts)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{used.ru_utime + used.ru_stime:.0f} s of processor time. The slowest mutant took {longest:.1f} s."
    )
    print(f"The largest worker held {used.ru_maxrss >> 10} MB.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
