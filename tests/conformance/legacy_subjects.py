"""Whole models to write as ProgramDesc files."""

import functools

from tests.conformance.cache import CACHE, RECORD, files_in
from tests.formats.programs import Data
from tests.formats.traced import FUNCTIONS, INPUTS, traced
from tests.formats.written import Subject
from tests.models.cases import CASES, model_files
from tests.support.records import read_records
from yuloh._engine.formats import load_model

# Here every element is compared, not a sample. Rounding alone moves one of this model's by up to 3.5e-4, in
# either engine.
_WHOLE_TOLERANCES = {"ocr_det_db_v1": 7e-4}


def _traced(function):
    return traced(function), {"x": Data(INPUTS[0])}


def traced_functions():
    for function in FUNCTIONS:
        yield Subject(f"traced-{function.__name__}", functools.partial(_traced, function))


def _published(case):
    graph = load_model(*model_files(case.model))
    return graph, {graph.inputs[0].name: Data(case.make_input(), [list(level) for level in case.lod])}


def published_models():
    firsts = {case.model: case for case in reversed(CASES) if not case.logits}
    for name, case in firsts.items():
        tolerance = max(case.tolerance, _WHOLE_TOLERANCES.get(name, 0))
        yield Subject(name, functools.partial(_published, case), tolerance, reference=False)


def _exported(folder, inputs):
    return load_model(*files_in(folder)), {name: Data(array) for name, array in inputs.items()}


def exported_models():
    """The architectures that Paddle 3 exported, each on the last of its recorded inputs."""
    for file in sorted(CACHE.glob(f"json-*/[A-Z]*/{RECORD}")):
        record = read_records(file)
        if "failure" not in record:
            build = functools.partial(_exported, file.parent, record["runs"][-1]["inputs"])
            yield Subject(file.parent.name, build, max(record["tolerance"], 1e-4))
