"""Coverage-guided fuzzing of the readers, with atheris: python -m tests.fuzz.parsers [libFuzzer's flags]

An input is two bytes that choose a seed and one of its files, and then that file's contents.
"""

import contextlib
import importlib
import os
import random
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

_READERS = (
    "_engine.formats.pir", "_engine.formats.legacy", "_engine.formats.shape_ranges", "_engine.base.archives",
    "_checkpoints.loading", "distributed.checkpoint._loading",
)  # fmt: skip
_LIMITS = {
    "YULOH_MAX_MEMORY": "32M",
    "YULOH_MAX_OPS": "2000",
    "YULOH_MAX_LOOP_STEPS": "200",
}  # for quick runs


def _import_readers():
    """Instrument them before anything else imports them."""
    packages = ("_engine.formats", "_engine.base", "_checkpoints", "distributed.checkpoint")
    include = [f"yuloh.{name}" for name in packages]
    with atheris.instrument_imports(include=include, enable_loader_override=False):
        for name in _READERS:
            importlib.import_module(f"yuloh.{name}")


def main(folder):
    os.environ["YULOH_CACHE_DIR"] = str(folder / "cache")
    _import_readers()
    from tests.fuzz import mutants, seeds

    os.environ.update(_LIMITS)
    warnings.simplefilter("ignore")
    choices = [
        (kind, seed, target)
        for kind, listed in seeds.build(every=20).items()
        for seed in listed
        for target in dict.fromkeys(seed.targets)
    ]
    (corpus := folder / "corpus").mkdir()
    (folder / "mutant").mkdir()
    for number, (_, seed, target) in enumerate(choices):
        (corpus / str(number)).write_bytes(number.to_bytes(2, "little") + seed.files[target])

    def decoded(data):
        kind, seed, target = choices[int.from_bytes(data[:2], "little") % len(choices)]
        return mutants.Mutant(kind, seed, seed.files | {target: data[2:]}), target

    def mutate(data, most, number):
        (mutant, target), chance = decoded(data), random.Random(number)
        if chance.random() < 0.5:
            with contextlib.suppress(Exception):  # The file may be too damaged to have fields.
                return (data[:2] + mutants.mutated(chance, mutant.files, target)[target])[:most]
        return data[:2] + atheris.Mutate(data[2:], max(most - 2, 1))

    def try_one(data):
        outcome, detail = mutants.outcome_of(decoded(data)[0], folder / "mutant", runs=False)
        assert outcome in mutants.CLEAN, detail

    flags = ["-timeout=60", "-rss_limit_mb=2048", "-max_len=20000", "-print_final_stats=1", *sys.argv[1:]]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    # libFuzzer ends the process itself, so its folder is cleaned up by a parent.
    with tempfile.TemporaryDirectory(prefix="yuloh-fuzz-") as temporary:
        if (child := os.fork()) == 0:
            try:
                main(Path(temporary))
            finally:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
