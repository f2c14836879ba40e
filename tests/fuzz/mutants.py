"""Mutants: making the one that has a given number, using it as a program would, and judging the outcome."""

import dis
import functools
import itertools
import random
import re
import traceback
from pathlib import Path
from typing import NamedTuple

import numpy as np

import yuloh as paddle
from tests.fuzz import damage, file_mutations, program_mutations
from tests.fuzz.seeds import Seed
from yuloh import inference
from yuloh._engine.base.errors import TooLargeError
from yuloh._engine.formats.legacy.table import RULES
from yuloh._engine.formats.shape_ranges import read_ranges
from yuloh._engine.ir import registry

# Out of a hundred mutants.
SHARES = {
    "pdmodel": 30, "json": 30, "pdiparams": 5, "variables": 3, "record": 1, "pickle": 14, "safetensors": 4,
    "distributed": 6, "ranges": 2, "archive": 5,
}  # fmt: skip
CLEAN = ("result", "refused on loading", "refused on running")

_PROGRAMS = {"m.pdmodel": program_mutations.program_desc, "m.json": program_mutations.pir}
_BY_SUFFIX = {
    **dict.fromkeys([".pdparams", ".pdopt", ".pdstates"], file_mutations.pickle),
    ".safetensors": file_mutations.safetensors,
    ".json": file_mutations.manifest,
    ".pbtxt": file_mutations.text,
    ".tar": file_mutations.tar,
    ".gz": file_mutations.tar_gz,
    ".zip": file_mutations.zip_,
}
_DELIBERATE = (ValueError, TypeError, LookupError, NotImplementedError, FileNotFoundError, TooLargeError)
_ALSO_OPS = ("if", "cross_entropy")
_SOURCE = str(Path(paddle.__file__).parent)


class Mutant(NamedTuple):
    kind: str
    seed: Seed
    files: dict


class Maker:
    def __init__(self, seeds):
        self._seeds = seeds
        self._sums = {kind: [*itertools.accumulate(seed.weight for seed in seeds[kind])] for kind in SHARES}

    def __call__(self, number):
        chance = random.Random(number)
        (kind,) = chance.choices([*SHARES], [*SHARES.values()])
        (seed,) = chance.choices(self._seeds[kind], cum_weights=self._sums[kind])
        target = chance.choice(seed.targets)
        while (files := mutated(chance, dict(seed.files), target)) == seed.files:
            pass
        return Mutant(kind, seed, files)


def mutated(chance, files, target):
    if chance.random() < 0.1:
        files[target] = damage.raw(chance, files[target])
    elif target in _PROGRAMS:
        sound = files[target]
        files[target], files["m.pdiparams"] = _PROGRAMS[target](chance, sound, files["m.pdiparams"])
    else:
        files[target] = _BY_SUFFIX.get(Path(target).suffix, file_mutations.records)(chance, files[target])
    return files


def _load(mutant, folder):
    """Load the files, and return a function that uses the result."""
    first = folder / next(iter(mutant.files))
    if mutant.kind in ("pickle", "safetensors", "record"):
        return functools.partial(_read_arrays, paddle.load(first))
    if mutant.kind == "distributed":
        paddle.distributed.load_state_dict({"model": {"bias": paddle.zeros([3])}, "optimizer": {}}, folder)
        return functools.partial(_read_arrays, paddle.distributed.load_merged_state_dict(folder))
    if mutant.kind == "ranges":
        ranges = read_ranges(first)
        return lambda: [span.covers(span.usual) for span in ranges.values()]
    paths = {"variables": [folder], "archive": [first]}.get(mutant.kind, [first, folder / "m.pdiparams"])
    config = inference.Config(*paths)
    config.set_cpu_math_library_num_threads(1)
    return functools.partial(_predict, inference.create_predictor(config), mutant.seed.feeds)


def _read_arrays(loaded):
    for item in loaded.values() if isinstance(loaded, dict) else [loaded]:
        if isinstance(item, paddle.Tensor | np.ndarray):
            np.array(item)


def _predict(predictor, feeds):
    """Feed the seed's data, in the shapes and dtypes that the mutant declares."""
    for port in predictor._input_ports:
        array, lod, _ = feeds.get(port.name, (np.ones(2), None, False))
        (handle := predictor.get_input_handle(port.name)).copy_from_cpu(
            program_mutations.refitted(array, port.shape, port.dtype)
        )
        handle.set_lod(lod or [])
    predictor.run()
    for name in predictor.get_output_names():
        predictor.get_output_handle(name).copy_to_cpu()


def outcome_of(mutant, folder, *, runs=True):
    """Return one of CLEAN or "stray error", and for the latter a line that says where it came from."""
    for name, data in mutant.files.items():
        (folder / name).write_bytes(data)
    stage = "loading"
    try:
        use = _load(mutant, folder)
        stage = "running"
        if runs:
            use()
    except Exception as error:
        if is_clean(error, str(folder.parent)):  # which also has the cache that archives are unpacked in
            return f"refused on {stage}", ""
        return "stray error", f"{type(error).__name__} at {origin_of(error)}: {str(error)[-300:]}"
    finally:
        for name in mutant.files:
            (folder / name).unlink()
    return "result", ""


def is_clean(error, file_name):
    """A clean error comes from a `raise` of ours, and names the file, an op, a port or a limit."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code, message = last.tb_frame.f_code, str(error)
    is_raised = code.co_filename.startswith(_SOURCE) and "RAISE" in dis.opname[code.co_code[last.tb_lasti]]
    names_op = any(
        word in registry or word in RULES or word in _ALSO_OPS for word in re.findall(r"(\w+): ", message)
    )
    names_limit = "set YULOH_MAX_" in message or "too little memory left" in message
    return (
        is_raised
        and isinstance(error, _DELIBERATE)
        and bool(
            file_name in message
            or names_op
            or names_limit
            or re.match("(In|Out)put |The model uses ops", message)
        )
    )


def origin_of(error):
    while error.__cause__:
        error = error.__cause__
    frames = traceback.extract_tb(error.__traceback__)
    frame = [frames[-1], *(frame for frame in frames if frame.filename.startswith(_SOURCE))][-1]
    return f"{frame.filename.removeprefix(_SOURCE)}:{frame.lineno}"
