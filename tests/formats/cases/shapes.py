import numpy as np

from tests.formats.programs import FORMER, REMOVED, Case, ints, one, op, sequence
from yuloh._engine.base.errors import ModelError
from yuloh._engine.formats.program_writer import Typed, Variable


def reshapes(make):
    x, thin, rows = make([2, 3, 4]), make([1, 3, 1]), sequence(make([4, 6]), [[0, 1, 4]])
    both = "Out ~XShape"
    yield one("reshape", "copies_zero", {"X": x}, shape=[0, -1])
    yield one("reshape2", "attribute", {"X": x}, both, shape=[-1, 0, 2])
    yield one("reshape2", "shape", {"X": x, "Shape": ints(4, 6)}, both, shape=[6, 4])
    yield one("reshape2", "list", {"X": x, "ShapeTensor": [ints(8), ints(-1)], "Shape": ints(4, 6)}, both)
    yield one("reshape2", "keeps_lod", {"X": rows}, both, shape=[4, 2, 3])
    yield one("reshape2", "keeps_stale_lod", {"X": rows}, both, shape=[8, 3])
    column = sequence(thin[0], [[0, 1, 3]])
    yield one("squeeze2", "keeps_lod", {"X": column}, both, axes=[1])
    yield one("unsqueeze2", "keeps_lod", {"X": column}, both, axes=[1])
    yield one("unsqueeze2", "new_rows", {"X": column}, both, axes=[0])
    yield one("transpose2", "lod", {"X": rows}, both, axis=[0, 1])
    yield one("flatten_contiguous_range", "new_rows", {"X": rows}, both, start_axis=0, stop_axis=1)
    declared = Variable("Out", [1, 3])
    yield one("squeeze2", "declared_rank", {"X": thin}, both, axes=[2]).declaring(declared)
    yield (
        one("squeeze2", "breaks_declared_rank", {"X": x}, both, axes=[2])
        .declaring(declared)
        .raises(ValueError, "expects size 1")
    )
    yield one("squeeze2", "all", {"X": thin}, both)
    yield one("squeeze2", "axes", {"X": thin}, both, axes=[-1, 1])
    yield one("unsqueeze2", "axes", {"X": x}, both, axes=[0, -1])
    yield one("unsqueeze2", "tensor", {"X": x, "AxesTensor": ints(1, 3)}, both)
    yield one("unsqueeze2", "list", {"X": x, "AxesTensorList": [ints(2)]}, both)
    yield one("squeeze", "axes", {"X": thin}, axes=[0]).expecting(thin[0], reason=REMOVED)
    yield one("unsqueeze", "axes", {"X": thin}, axes=[0]).expecting(thin[None], reason=REMOVED)
    yield one("transpose", "axes", {"X": x}, axis=[2, 0, 1])
    yield one("transpose2", "axes", {"X": x}, both, axis=[1, 0, 2])
    yield one("flatten", "default", {"X": x}).expecting(x.reshape(2, 12), reason=REMOVED)
    for axis in (0, 2, 3):
        yield one("flatten2", f"axis_{axis}", {"X": x}, both, axis=axis)
    yield one("flatten_contiguous_range", "tail", {"X": x}, both, start_axis=1, stop_axis=-1)
    yield one("shape", "int32", {"Input": x})
    yield one("size", "count", {"Input": x})
    yield one("is_empty", "full", {"X": x})


def joins(make):
    x, y = make([2, 6]), make([2, 6])
    first, second = sequence(x, [[0, 1, 2]]), sequence(y, [[0, 2]])
    yield one("concat", "default", {"X": [x, y]})
    yield one("concat", "axis_tensor", {"X": [x, y], "AxisTensor": ints(1)}, axis=0)
    yield one("concat", "columns_keep_lod", {"X": [first, y]}, axis=1)
    yield one("concat", "rows_join_lods", {"X": [first, second]})
    yield one("concat", "rows_with_one_lod", {"X": [first, y]})
    yield one("stack", "last", {"X": [x, y]}, "Y", axis=-1)
    yield one("split", "num", {"X": x}, "Out*3", num=3, axis=1)
    yield one("split", "sections", {"X": x}, "Out*2", sections=[-1, 2], axis=1)
    yield one("split", "last_axis", {"X": x}, "Out*2", num=2, axis=-1).expecting(
        x[:, :3], x[:, 3:], reason="Paddle scrambles the elements when a file's axis is negative"
    )
    yield one(
        "split",
        "tensors",
        {"X": x, "AxisTensor": ints(1), "SectionsTensorList": [ints(1), ints(5)]},
        "Out*2",
        sections=[-1, -1],
    )
    yield one("split", "keeps_lod", {"X": first}, "Out*2", num=2, axis=1)
    yield one("split", "miscounted", {"X": x}, "Out*2", num=3, axis=1).raises(ModelError, "num=3")
    yield one("unstack", "rows", {"X": x}, "Y*2", num=2)
    yield one("unbind", "rows", {"X": x}, "Out*2")
    yield one("meshgrid", "two", {"X": [make([2]), make([3])]}, "Out*2")
    yield one("broadcast_tensors", "two", {"X": [make([2, 1]), make([3])]}, "Out*2")


def repeats(make):
    x, big = make([2, 1]), make([3, 2, 4])
    yield one("expand", "tiles", {"X": x}, expand_times=[2, 3])
    yield one("expand", "tensor", {"X": x, "ExpandTimes": ints(1, 2)}, expand_times=[-1, -1])
    yield one("expand", "list", {"X": x, "expand_times_tensor": [ints(3), ints(1)]}, expand_times=[-1, 1])
    yield one("expand_v2", "keeps_minus_one", {"X": x}, shape=[2, -1, 3])
    yield one("expand_v2", "tensor", {"X": x, "Shape": ints(2, 4)})
    yield one("expand_v2", "list", {"X": x, "expand_shapes_tensor": [ints(2), ints(3)]}, shape=[-2, -2])
    yield one("expand_as_v2", "attribute", {"X": x}, target_shape=[3, 2, 4])
    yield one("expand_as_v2", "tensor", {"X": x, "Y": big}, target_shape=[-1, 2, 4])
    yield one("expand_as", "tiles", {"X": x, "target_tensor": make([4, 3])}).expecting(
        np.tile(x, [2, 3]), reason=REMOVED
    )
    yield one("tile", "higher_rank", {"X": x}, repeat_times=[2, 1, 2])
    yield one("tile", "tensor", {"X": x, "RepeatTimes": ints(2)})
    yield one("tile", "list", {"X": x, "repeat_times_tensor": [ints(2), ints(3)]}, repeat_times=[-1, -1])
    yield one("repeat_interleave", "count", {"X": big}, Repeats=2, dim=1)
    yield one("repeat_interleave", "tensor", {"X": big, "RepeatsTensor": ints(2, 0, 1)})
    yield one("flip", "axes", {"X": big}, axis=[0, -1])
    yield one("reverse", "axes", {"X": big}, axis=[1])
    yield one("flip", "dims", {"X": big}, dims=[1]).expecting(big[:, ::-1], reason=FORMER)
    yield one("roll", "dims", {"X": big}, shifts=[1], dims=[2]).expecting(np.roll(big, 1, 2), reason=FORMER)
    yield one("trace", "dims", {"Input": big}, dim1=1, dim2=2).expecting(big.trace(0, 1, 2), reason=FORMER)
    yield one("roll", "axes", {"X": big}, shifts=[1, -1], axis=[0, 2])
    yield one("roll", "flat_tensor", {"X": big, "ShiftsTensor": np.array([5])})


def pads(make):
    x, volume = make([1, 2, 3, 4]), make([1, 1, 2, 3, 3])
    yield one("pad", "value", {"X": x[0, 0]}, paddings=[1, 0, 0, 2], pad_value=3.0)
    yield one("pad2d", "constant", {"X": x}, paddings=[1, 0, 2, 3], pad_value=2.0).expecting(
        np.pad(x, [(0, 0), (0, 0), (1, 0), (2, 3)], constant_values=2), reason=REMOVED
    )
    yield one(
        "pad2d", "edge_nhwc", {"X": x}, paddings=[1, 0, 2, 1], mode="edge", data_format="NHWC"
    ).expecting(np.pad(x, [(0, 0), (1, 0), (2, 1), (0, 0)], "edge"), reason=REMOVED)
    yield one("pad2d", "reflect_tensor", {"X": x, "Paddings": ints(2, 0, 1, 3)}, mode="reflect").expecting(
        np.pad(x, [(0, 0), (0, 0), (2, 0), (1, 3)], "reflect"), reason=REMOVED
    )
    yield one("pad3d", "constant", {"X": volume}, paddings=[1, 0, 0, 2, 1, 0], value=1.5)
    yield one(
        "pad3d",
        "tensor",
        {"X": volume, "Paddings": ints(1, 2, 0, 1, 0, 0)},
        paddings=[0] * 6,
        mode="circular",
    )
    yield one("tril_triu", "upper_by_default", {"X": x}, diagonal=1)
    yield one("tril_triu", "lower", {"X": x}, lower=True)
    yield one("diag_v2", "padded", {"X": make([3])}, offset=1, padding_value=2.0)
    yield one("diag_embed", "offset", {"Input": make([2, 2])}, offset=-1)
    yield one("diagonal", "last_axes", {"Input": x}, offset=1, axis1=2, axis2=3)


def cases(make):
    for group in (reshapes, joins, repeats, pads):
        yield from group(make)
    yield Case(
        "squeeze2-variable_axes",
        op("squeeze2", {"X": make([1, 3, 1])}, "Out ~XShape", axes=Typed("var", "axes")),
        feeds={"axes": ints(2)},
    )
