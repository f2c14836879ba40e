"""Graphs to write as ProgramDesc files, each with inputs. What they should give is what the graph gives."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.formats import programs
from tests.formats.programs import Data, run
from tests.ops.cases import all_cases
from tests.support.compare import TOLERANCES, assert_same
from yuloh._engine.base import dtypes
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.formats.legacy.writing import write_program
from yuloh._engine.formats.weights import encode_params
from yuloh._engine.ir import Builder, Graph, Port, TensorType, Undecided, type_of, unknown
from yuloh._engine.ir.schema import Kind
from yuloh._engine.runtime import Session


@dataclass
class Subject:
    id: str
    build: Callable  # returns the graph, and a Data for each input's name
    tolerance: float = 1e-4
    checks_values: bool = True
    reference: bool = True  # whether to run on the reference kernels

    def __str__(self):
        return self.id

    @functools.cached_property
    def built(self):
        return self.build()

    @functools.cached_property
    def expected(self):
        graph, feeds = self.built
        return run(graph, Session(graph, reference=self.reference), feeds)

    def files(self, version):
        program, parameters, info = write_program(self.built[0], version)
        return {".pdmodel": program, ".pdiparams": encode_params(parameters), ".pdiparams.info": info}

    def read_back(self, files):
        graph = load_model_from_memory(files[".pdmodel"], files[".pdiparams"])
        assert [port.name for port in graph.inputs] == [port.name for port in self.built[0].inputs]
        return run(graph, Session(graph, reference=self.reference), self.built[1])

    def check(self, outputs, version=2):
        for index, (got, expected) in enumerate(zip(outputs, self.expected, strict=True)):
            array, wanted = got.array, expected.array
            if version == 1:  # which has no 0-D tensors
                array, wanted = np.atleast_1d(array), np.atleast_1d(wanted)
            if not self.checks_values:
                assert (array.dtype, array.shape) == (wanted.dtype, wanted.shape)
                continue
            assert_same(
                array, wanted, max(self.tolerance, TOLERANCES.get(wanted.dtype.name, 0)), f"output {index}"
            )
            assert got.lod is None or not expected.lod or got.lod == expected.lod, f"LoD of output {index}"


def graph_of(builder, inputs, results):
    builder.block.results = list(results)
    ports = [Port(value.name, index) for index, value in enumerate(inputs)]
    return Graph(builder.block, ports, [Port(f"out_{index}", index) for index in range(len(results))])


def _sample_graph(case, form):
    """`form` is static, open (the first size of each input), or computed (every IntArray and Scalar)."""
    builder, feeds, first_sizes = Builder(), {}, {}

    def feed(data):
        type, name = type_of(data), f"in_{len(feeds)}"
        if form == "open" and data.ndim and data.shape[0] > 1:
            type = TensorType((first_sizes.setdefault(len(data), unknown()), *data.shape[1:]), data.dtype)
        feeds[name] = Data(np.array(data, order="C"))
        return builder.argument(type, name)

    args = case.op.map_inputs(feed, case.args)
    for name in _computable(case) if form == "computed" else ():
        args[name] = feed(np.array(args[name], np.float32 if isinstance(args[name], float) else None))
    types = case.op.infer(case.op.map_inputs(type_of, case.args))
    with builder.active():
        results = case.op.pack(
            builder.apply(case.op, args, [len(item) for item in types if type(item) is list])
        )
    wanted = tuple(None if type is None else result for result, type in zip(results, types, strict=True))
    tensors = [value for value in case.op.flat_results(wanted) if not _is_array(value)]
    return graph_of(builder, builder.block.args, tensors), feeds


def _is_array(value):
    return value.type is not None and not isinstance(value.type, TensorType)


def _computable(case):
    names = [name for name, item in case.op.parameters.items() if item.kind in (Kind.INT_ARRAY, Kind.SCALAR)]
    return [name for name in names if case.args[name] not in (None, ())]


def _fits_a_file(case):
    """Tensor arrays and LoDs cannot be fed alone, so the small programs cover the ops that take them."""
    op, args = case.op, case.args
    if any(op.parameters[name].kind is Kind.TENSOR_ARRAY and args[name] is not None for name in op.inputs):
        return False
    graph, feeds = _sample_graph(case, "static")
    arrays = [data.array for data in feeds.values()] + graph.body.results
    return graph.outputs and not any(item.dtype == dtypes.BFLOAT16 for item in arrays)


def op_samples():
    for case in all_cases():
        if case.sample.error or not _fits_a_file(case):
            continue
        is_exact = case.sample.checks_values and not case.op.random and not case.op.name.startswith("empty")
        for form in ["static", "open", "computed"][: 3 if _computable(case) else 2]:
            build = functools.partial(_sample_graph, case, form)
            subject = Subject(
                f"{case.op.name}-{case.sample.label}-{form}",
                build,
                max(case.sample.tolerance or 0, 1e-4),
                is_exact,
            )
            try:
                if form != "open" or any(
                    len(data.array.shape) and len(data.array) > 1 for data in subject.built[1].values()
                ):
                    yield subject
            except Undecided:
                continue


def _program_graph(case):
    return load_model_from_memory(case.program, case.params), case.feeds


# A file declares ranks, so the writer takes a squeeze of an open size to drop it. Here it does not.
_MISDECLARED = {"shapes-squeeze2-axes"}


def small_programs(every=1):
    for family in programs.families():
        for case in programs.cases_of(family)[::every]:
            if not case.error and str(case) not in _MISDECLARED:
                subject = Subject(
                    f"legacy-{case}", functools.partial(_program_graph, case), max(case.tolerance or 0, 1e-4)
                )
                subject.checks_values = not any(node.op.random for node in subject.built[0].body.walk())
                yield subject
