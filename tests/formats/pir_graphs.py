"""Graphs for the `.json` writer: one for each op sample, and some that are awkward as a whole."""

from typing import NamedTuple

import numpy as np

from tests.support.compare import TOLERANCES, assert_same
from tests.support.predictors import run_graph
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.formats.pir.binding import LOD_INPUTS
from yuloh._engine.formats.pir.signatures import NEED_LOD
from yuloh._engine.formats.saving import encode_model
from yuloh._engine.ir import Graph, Port, TensorType, ops, type_of, unknown
from yuloh._engine.ir.measuring import MeasuringBuilder
from yuloh._engine.ir.schema import Kind
from yuloh._engine.runtime import Session

# How a sample is given: with fixed sizes, with every size open, or with its IntArrays and Scalars as inputs.
FORMS = ("fixed", "open", "computed")

# The ops that no `.json` file can hold, besides those that need a LoD.
REFUSED = {
    "conv_filter_grad", "interp_grad", "mean_cross_entropy_grad", "pool_grad", "rnn_scan_back",
    "deformable_taps", "deformable_taps_grad", "psroi_pool_grad", "roi_align_grad", "roi_pool_grad",
    "yolo_loss_slope",
    "density_prior_box", "legacy_generate_proposals", "locality_aware_nms", "top_p_sampling", "view_dtype",
    "reserve_words",
}  # fmt: skip


class Example(NamedTuple):
    graph: Graph
    runs: list  # each holds the inputs by name


class Sketch(MeasuringBuilder):
    def __init__(self):
        super().__init__()
        self.ports, self.data = [], {}

    def input(self, *runs, is_open=False):
        """Add an input with data for each run. The sizes that differ between runs are open."""
        name = f"input_{len(self.ports)}"
        sizes = zip(*(data.shape for data in runs), strict=True)
        declared = tuple(-1 if is_open or len(set(size)) > 1 else size[0] for size in sizes)
        self.ports.append(Port(name, len(self.ports), declared, runs[0].dtype))
        self.data[name] = runs
        return self.argument(
            TensorType(tuple(unknown() if n < 0 else n for n in declared), runs[0].dtype), name
        )

    def example(self, results, frozen=()):
        self.block.results = list(results)
        outputs = [Port(f"output_{index}", index) for index in range(len(results))]
        count = max(map(len, self.data.values()), default=1)
        runs = [{name: data[run % len(data)] for name, data in self.data.items()} for run in range(count)]
        return Example(Graph(self.block, self.ports, outputs, frozenset(frozen)), runs)


def reread(graph):
    return load_model_from_memory(*encode_model(graph, 3))


def expected_outputs(example):
    session = Session(example.graph, reference=True)
    return [run_graph(example.graph, session, run) for run in example.runs]


def assert_matches(runs, expected_runs, case=None):
    """Compare outputs. Those of a random op's sample agree only in shape and dtype."""
    is_drawn = case and case.op.random and case.op.name != "rnn" and not case.args.get("is_test")
    for outputs, expected in zip(runs, expected_runs, strict=True):
        for index, (got, wanted) in enumerate(zip(outputs, expected, strict=True)):
            if is_drawn or (case and not case.sample.checks_values):
                assert type_of(got) == type_of(wanted)
            else:
                tolerance = max(
                    (case and case.sample.tolerance) or 0, TOLERANCES.get(wanted.dtype.name, 1e-5)
                )
                assert_same(got, wanted, tolerance, f"output {index}")


def is_about_lod(case):
    """Tell whether a sample gives its op a LoD, or the op makes one."""
    return case.op.name in NEED_LOD or any(case.args.get(name) is not None for name in LOD_INPUTS)


def has_form(case, form):
    args, kinds = case.args, {name: item.kind for name, item in case.op.parameters.items()}
    if form == "computed":
        return any(
            kinds[name] in (Kind.INT_ARRAY, Kind.SCALAR) and arg not in (None, ())
            for name, arg in args.items()
        )
    return form == "fixed" or any(args[name] is not None for name in case.op.inputs)


def sample_example(case, form):
    """Raises Undecided if the op's results cannot be counted in this form."""
    op, sketch = case.op, Sketch()

    def operand(data):
        if not isinstance(data, list):
            return sketch.input(data, is_open=form == "open")
        array = ops.create_array()
        for position, item in enumerate(data):
            array = ops.array_write(array, operand(item), position)
        return array

    def computed(arg):
        return sketch.input(np.array(arg)) if arg not in (None, ()) else arg

    with sketch.active():
        args = op.map_inputs(operand, case.args)
        for name, parameter in op.parameters.items():
            if form == "computed" and parameter.kind in (Kind.INT_ARRAY, Kind.SCALAR):
                args[name] = computed(args[name])
        types = op.infer(op.map_inputs(type_of, case.args))
        results = op.pack(sketch.apply(op, args, [len(type) for type in types if isinstance(type, list)]))
        results = [
            None if type is None or name == "out_lod" else result
            for name, result, type in zip(op.outputs, results, types, strict=True)
        ]
        data = op.flat_results(op.run_reference(case.args)) if "array" in op.name else None
        tensors = []
        for position, value in enumerate(op.flat_results(results)):
            if data is not None and isinstance(data[position], list):
                tensors += [
                    ops.array_length(value),
                    *(ops.array_read(value, i) for i in range(len(data[position]))),
                ]
            else:
                tensors.append(value)
    return sketch.example(tensors)


GRAPHS = {}


def awkward(build):
    def make():
        sketch = Sketch()
        with sketch.active():
            return sketch.example(build(sketch), frozen=["frozen", "mean", "variance"])

    GRAPHS[build.__name__] = make
    return build


def floats(*shape):
    return np.random.RandomState(sum(shape)).uniform(-1, 1, shape).astype(np.float32)


def count_to(sketch, limit, values, step):
    """Run `step(count, *values)` while the count is below `limit`."""
    zero = sketch.constant(np.array(0))

    def body(count, *args):
        count.type = zero.type
        for arg, value in zip(args, values, strict=True):
            is_tensor = isinstance(value.type, TensorType)
            arg.type = (
                value.type._replace(shape=tuple(unknown() for _ in value.shape)) if is_tensor else value.type
            )
        return [count + 1 < limit, count + 1, *step(count, *args)]

    return sketch.loop(zero < limit, [zero, *values], body)[1:]


def counts(sketch):
    return sketch.input(np.array(3), np.array(0), np.array(4))


@awkward
def outputs_that_nothing_computes(sketch):
    x, _ = sketch.input(floats(2, 3), floats(4, 3)), sketch.input(floats(2))
    y, weight = ops.relu(x), sketch.constant(floats(3), "weight")
    return [x, y, y, weight, sketch.constant(floats(2, 2)), x]


@awkward
def literals(sketch):
    x = sketch.input(floats(40, 30))
    odd = [
        np.array([np.inf, -np.inf, np.nan, 0.1], np.float32),
        np.array(-np.inf),
        np.array([2**62 + 1, -3]),
        np.array([[True, False]]),
        np.array([1, 200], np.uint8),
        np.array([0.1, 3], np.float16),
        np.zeros((0, 2), np.float32),
        np.full((50, 50), 7, np.int32),
    ]
    return [x + sketch.constant(floats(40, 30)), *map(sketch.constant, odd)]


@awkward
def arithmetic_on_sizes(sketch):
    x = sketch.input(floats(2, 6, 4), floats(3, 8, 4))
    batch, length, _ = x.shape
    rows = ops.reshape(x, (batch * 2, length // 2, 4))
    ramp = ops.arange(0, sketch.size_value(length), 1, "int64")
    return [ops.slice(rows, [1], [1], [length // 2]), ops.full((batch, 2), length / 4, "float32"), ramp]


@awkward
def resizing_to_an_open_size(sketch):
    x, like = sketch.input(floats(1, 2, 3, 4), floats(2, 2, 4, 4)), sketch.input(floats(5), floats(7))
    size = (like.shape[0], 6)
    return [ops.bilinear_interp(x, size_tensor=size), ops.nearest_interp(x, out_size=size)]


@awkward
def branches(sketch):
    x = sketch.input(floats(2, 3) + 2, floats(4, 3) - 2)
    weight = sketch.constant(floats(3), "weight")
    return sketch.branch(ops.sum(x) > 0, lambda: [x * weight, x, weight], lambda: [x, x, ops.sum(x, [0])])


@awkward
def loop_that_swaps(sketch):
    x, y = sketch.input(floats(3)), sketch.input(floats(3) + 1)
    results = count_to(sketch, counts(sketch), [x, y, x, x], lambda _, a, b, c, d: [b, a, c + a, y])
    return [*results, x]


@awkward
def loop_that_grows(sketch):
    x, weight = sketch.input(floats(1, 3)), sketch.constant(floats(3, 3), "weight")

    def step(_, rows):
        return [ops.concat([rows, ops.tanh(ops.mean(rows, [0], True) @ weight)], 0)]

    return count_to(sketch, counts(sketch), [x], step)


@awkward
def nested_control_flow(sketch):
    x = sketch.input(floats(2, 3), floats(4, 3))

    def step(count, total):
        def inner():
            return count_to(sketch, count, [total], lambda _, value: [value + x])

        return sketch.branch(count > 1, inner, lambda: [total * 2])

    return count_to(sketch, counts(sketch), [x], step)


@awkward
def array_filled_in_a_loop(sketch):
    x = sketch.input(floats(2, 3), floats(4, 3))

    def step(count, array):
        return [ops.array_write(array, ops.sin(ops.array_read(array, count)), count + 1)]

    first = ops.array_write(ops.create_array(), x, 0)
    (array,) = count_to(sketch, counts(sketch), [first], step)
    return [ops.array_to_tensor(array, 0, True)[0], ops.array_length(first)]


@awkward
def array_read_after_it_is_overwritten(sketch):
    x = sketch.input(np.arange(3))
    old = ops.array_write(ops.create_array(), x, 0)
    new = ops.array_write(old, x + 1, 0)
    (either,) = sketch.branch(counts(sketch) > 0, lambda: [ops.array_write(old, x + 2, 0)], lambda: [old])
    return [ops.array_read(array, 0) for array in (old, new, either)]


@awkward
def small_network(sketch):
    x = sketch.input(floats(2, 3, 6, 6), floats(3, 3, 8, 5))
    shapes = {
        "filter": (4, 3, 3, 3),
        "mean": (4,),
        "scale": (4,),
        "bias": (4,),
        "frozen": (4, 4),
        "weight": (4, 2),
    }
    named = {name: sketch.constant(floats(*shape), name) for name, shape in shapes.items()}
    variance = sketch.constant(floats(4) + 2, "variance")
    y = ops.conv2d(x, named["filter"])
    y = ops.batch_norm(y, named["mean"], variance, named["scale"], named["bias"], is_test=True)[0]
    y = ops.mean(ops.relu(y), [2, 3]) @ named["frozen"]
    return [(y + ops.share_data(y)) @ named["weight"]]
