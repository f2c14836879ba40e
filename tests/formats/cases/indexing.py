import numpy as np

from tests.formats.programs import DECLARED_1D, REMOVED, Case, ints, longs, one, op, sequence, weight
from yuloh._engine.formats.program_writer import Typed, Variable


def slices(make):
    x, line = make([3, 4, 5]), make([4])
    yield one("slice", "clamped", {"Input": x}, axes=[1, 2], starts=[1, -3], ends=[2**31 - 1, -1])
    yield one("slice", "decreased", {"Input": x}, axes=[0], starts=[1], ends=[2], decrease_axis=[0])
    yield one("slice", "last_item", {"Input": x}, axes=[0], starts=[-1], ends=[2**31 - 1], decrease_axis=[0])
    yield one(
        "slice",
        "minus_one_to_zero",
        {"Input": x, "StartsTensorList": [ints(-1)], "EndsTensorList": [ints(0)]},
        axes=[0],
        starts=[-1],
        ends=[-1],
        infer_flags=[-1],
        decrease_axis=[0],
    )
    yield one(
        "slice",
        "tensors",
        {"Input": x, "StartsTensor": ints(1, 0), "EndsTensor": ints(3, 2)},
        axes=[0, 2],
        infer_flags=[-1, -1],
    )
    yield one(
        "slice",
        "lists",
        {"Input": x, "StartsTensorList": [ints(2)]},
        axes=[1],
        starts=[-1],
        ends=[4],
        infer_flags=[-1],
    )
    element = {"axes": [0], "starts": [2], "ends": [3], "decrease_axis": [0]}
    yield one("slice", "zero_dim", {"Input": line}, **element)
    yield (
        one("slice", "declared_1d", {"Input": line}, **element)
        .declaring(Variable("Out", [1]))
        .expecting(line[2:3], reason=DECLARED_1D)
    )
    yield one(
        "slice", "columns_keep_lod", {"Input": sequence(x, [[0, 1, 3]])}, axes=[1], starts=[0], ends=[2]
    )
    yield one(
        "strided_slice",
        "backwards",
        {"Input": x},
        axes=[1, 2],
        starts=[3, 0],
        ends=[0, 5],
        strides=[-1, 2],
        infer_flags=[1, 1],
    )
    yield one(
        "strided_slice",
        "decreased",
        {"Input": x},
        axes=[0, 2],
        starts=[1, 0],
        ends=[2, 5],
        strides=[1, 2],
        decrease_axis=[0],
        infer_flags=[1, 1],
    )
    bounds = {"StartsTensor": ints(0), "EndsTensorList": [ints(4)], "StridesTensor": ints(3)}
    yield one("strided_slice", "tensors", {"Input": x, **bounds}, axes=[1], ends=[-1], infer_flags=[-1])
    flipped = {"axes": [1], "starts": [2**31 - 1], "ends": [-1], "strides": [-1], "infer_flags": [1]}
    yield one("strided_slice", "to_the_front", {"Input": x}, **flipped).on_paddle_2()
    yield one(
        "strided_slice", "computed_step", {"Input": x, "StridesTensor": ints(-2)}, **flipped
    ).on_paddle_2()
    yield one("crop", "attributes", {"X": x}, shape=[2, 2, 3], offsets=[1, 0, 2])
    yield one("crop", "like_y", {"X": x, "Y": make([1, 2, 2]), "Offsets": ints(1, 1, 1)})
    yield one("crop_tensor", "to_the_end", {"X": x}, shape=[2, -1, 3], offsets=[0, 1, 2])
    yield one(
        "crop_tensor",
        "tensors",
        {"X": x, "Shape": ints(1, 2, 2), "OffsetsTensor": [ints(1), ints(2), ints(0)]},
    )


def assignments(make):
    x = make([3, 4])
    row = {"axes": longs(0), "starts": longs(1), "ends": longs(2), "steps": longs(1)}
    yield one(
        "set_value",
        "scalars",
        {"Input": x},
        values=Typed("scalars", [1.0, 2.0, 3.0, 4.0]),
        shape=longs(4),
        **row,
    ).expecting(
        np.stack([x[0], make.values([1, 2, 3, 4]), x[2]]),
        reason="Paddle reads values only if the file lists op versions",
    )
    yield one("set_value", "fp32_values", {"Input": x}, fp32_values=[7.0], shape=longs(1), **row)
    yield one(
        "set_value",
        "int64_values",
        {"Input": longs([1, 2], [3, 4])},
        int64_values=longs(2**40 + 1),
        shape=longs(1),
        dtype=3,
        **row,
    )
    yield one("set_value", "tensor", {"Input": x, "ValueTensor": make([4])}, decrease_axes=longs(0), **row)
    flipped = {"axes": longs(1), "starts": longs(2), "ends": longs(-1), "steps": longs(-1)}
    yield one("set_value", "to_the_front", {"Input": x, "ValueTensor": x[:, 1:]}, **flipped).on_paddle_2()
    bounds = {"StartsTensorList": [ints(0)], "EndsTensorList": [ints(4)], "StepsTensorList": [ints(2)]}
    yield one("set_value", "bounds", {"Input": x, "ValueTensor": make([3, 2]), **bounds}, axes=longs(1))
    yield Case(
        "set_value-in_place",
        op("relu", {"X": x}, {"Out": "x"}),
        op("scale", {"X": "x"}, {"Out": "before"}),
        op("set_value", {"Input": "x", "ValueTensor": make([1])}, {"Out": "x"}, **row),
        fetch=["before", "x"],
    )
    ids = longs(2, 0, 2)
    yield one("scatter", "overwrites", {"X": x, "Ids": ids[:2], "Updates": make([2, 4])})
    yield one("scatter", "adds", {"X": x, "Ids": ids, "Updates": make([3, 4])}, overwrite=False)
    yield one("scatter_nd_add", "repeated", {"X": x, "Index": ids[:, None], "Updates": make([3, 4])})
    yield one("index_add", "columns", {"X": x, "Index": ids[:2], "AddValue": make([3, 2])}, axis=1)
    yield one("index_put", "pairs", {"x": x, "indices": [ids, longs(0, 1, 3)], "value": make([3])}, "out")
    along = {"Input": x, "Index": ids[:, None], "Value": make([3, 1])}
    yield one("put_along_axis", "adds", along, "Result", Axis=1, Reduce="add")


def gathers(make):
    x, ids, table = make([3, 4]), np.array([2, 0, 2]), weight(make([5, 3]))
    yield one("gather", "rows", {"X": x, "Index": ids})
    yield one("gather", "column_index", {"X": x, "Index": ids[:, None]})
    yield one("gather", "axis_tensor", {"X": x, "Index": ids, "Axis": ints(1)})
    yield one("gather_nd", "pairs", {"X": x, "Index": np.array([[2, 1], [0, 3]])})
    yield one("index_select", "columns", {"X": x, "Index": ids}, dim=1)
    yield one("index_sample", "per_row", {"X": x, "Index": make.integers([3, 2], 0, 4)})
    yield one(
        "take_along_axis", "columns", {"Input": x, "Index": make.integers([3, 2], 0, 4)}, "Result", Axis=1
    )
    yield one("masked_select", "mask", {"X": x, "Mask": make.bools([3, 4])}, "Y")
    yield one("where_index", "mask", {"Condition": make.bools([3, 4])})
    yield one("multiplex", "rows", {"X": [x, make([3, 4])], "Ids": ints([1], [0], [1])})
    yield one(
        "gather_tree",
        "beams",
        {"Ids": make.integers([3, 2, 2], 0, 9), "Parents": make.integers([3, 2, 2], 0, 2)},
    )
    yield one("lookup_table", "lod", {"W": table, "Ids": sequence(ids[:, None], [[0, 1, 3]])})
    yield one("lookup_table", "padding", {"W": table, "Ids": ids[None, :, None]}, padding_idx=np.int64(2))
    yield one("lookup_table", "wide_ids", {"W": table, "Ids": ids[None]}).raises(ValueError, "expects size 1")
    yield one("lookup_table_v2", "keeps_last_axis", {"W": table, "Ids": ids[:, None]})
    yield one("lookup_table_v2", "padding", {"W": table, "Ids": ids.astype("int32")}, padding_idx=np.int64(0))
    yield one("one_hot_v2", "depth", {"X": ids[:, None]}, depth=4)
    yield one("one_hot_v2", "depth_tensor", {"X": ids, "depth_tensor": ints(3)})
    eye = np.eye(3, dtype="float32")
    yield one("one_hot", "drops_last_axis", {"X": ids[:, None]}, depth=3).expecting(eye[ids], reason=REMOVED)
    yield one(
        "one_hot", "out_of_range", {"X": np.array([[1], [7], [-1]])}, depth=3, allow_out_of_range=True
    ).expecting(eye[[1, 1, 1]] * make.values([[1], [0], [0]]), reason=REMOVED)


def cases(make):
    for group in (slices, assignments, gathers):
        yield from group(make)
    yield one("shard_index", "second", {"X": np.array([[1], [6], [9]])}, index_num=10, nshards=2, shard_id=1)
