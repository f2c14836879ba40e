import numpy as np

from tests.formats.programs import REMOVED, Case, longs, one, op, sequence
from yuloh._engine.formats.program_writer import Typed


def unfed(type, label, inputs, outputs="Out", **attrs):
    """Paddle's predictor needs an input, even if no op reads it."""
    return Case(
        f"{type}-{label}", op(type, inputs, outputs, **attrs), feeds={"unused": np.zeros(1, "float32")}
    )


def cases(make):
    x, size = make([3, 2]), make.values([2, 3], "int32")
    yield unfed("fill_constant", "defaults", {}, shape=longs(2, 1))
    yield unfed("fill_constant", "zero_dim", {}, shape=longs(), value=2.5)
    yield unfed(
        "fill_constant", "text_wins", {}, shape=longs(1), dtype=3, value=1.0, str_value=str(2**53 + 1)
    ).expecting(longs(2**53 + 1), reason="Paddle reads the text as a float64")
    yield unfed("fill_constant", "text_float64", {}, shape=longs(1), dtype=6, value=0.1, str_value="0.1")
    yield unfed("fill_constant", "text_as_integer", {}, shape=longs(1), dtype=2, value=3.0, str_value="3.0")
    yield unfed("fill_constant", "text_infinity", {}, shape=longs(1), str_value="-inf")
    yield unfed("fill_constant", "bool", {}, shape=longs(2), dtype=0, value=1.0, str_value="1.0")
    yield unfed("fill_constant", "int32_shape", {}, shape=[2], value=1.0)
    yield one("fill_constant", "tensors", {"ShapeTensor": size, "ValueTensor": make([1])}, str_value="4")
    yield one(
        "fill_constant", "list", {"ShapeTensorList": [size[1:], size[:1]]}, shape=longs(-1, -1), value=2.0
    )
    like = {"shape": [5, -1], "output_dim_idx": 1, "value": 2.0}
    yield one("fill_constant_batch_size_like", "rows", {"Input": x}, **like)
    yield one("fill_constant_batch_size_like", "columns", {"Input": x}, input_dim_idx=1, dtype=3, **like)
    yield one("fill_constant_batch_size_like", "sequences", {"Input": sequence(x, [[0, 1, 3]])}, **like)
    yield one("fill_any_like", "same_dtype", {"X": size}, value=7.0)
    yield one("fill_any_like", "other_dtype", {"X": x}, value=1.0, dtype=0)
    yield one("fill_zeros_like", "zeros", {"X": x}).on_paddle_2()
    yield one("fill_any", "value", {"X": x}, value=3.0)
    yield unfed("assign_value", "fp32", {}, shape=[2, 1], dtype=5, fp32_values=[1.5, 2.0]).on_paddle_2()
    yield unfed("assign_value", "int64", {}, shape=[1], dtype=3, int64_values=longs(2**53 + 1)).on_paddle_2()
    yield unfed("assign_value", "bool", {}, shape=[2], dtype=0, bool_values=[1, 0]).on_paddle_2()
    yield unfed("assign_value", "scalars", {}, shape=[2], dtype=2, values=Typed("scalars", [4, 5]))
    for dtype, bounds in (("int64", (5, -2, -3)), ("int32", (0, 3, 1)), ("float32", (0.5, 2, 0.4))):
        start, end, step = (make.values([bound], dtype) for bound in bounds)
        yield one("range", dtype, {"Start": start, "End": end, "Step": step})
    yield one("linspace", "five", {"Start": make([1]), "Stop": make([1]), "Num": size[1:]}, dtype=5)
    yield unfed("eye", "square", {}, num_rows=np.int64(2))
    yield unfed("eye", "wide", {}, num_rows=np.int64(2), num_columns=np.int64(3), dtype=3)

    # Our generator is not Paddle's, so these draw from ranges too narrow to tell the two apart.
    yield one("gaussian_random", "tensor", {"ShapeTensor": size}, mean=2.0, std=1e-9)
    yield unfed("uniform_random", "float64", {}, shape=longs(2), min=3.0, max=3.000001, dtype=6).loosened(
        1e-6, "random"
    )
    yield one("uniform_random_batch_size_like", "rows", {"Input": x}, shape=[-1, 2], min=3.0, max=3.000001)
    yield one(
        "gaussian_random_batch_size_like", "rows", {"Input": x}, shape=[-1, 1], mean=2.0, std=1e-9
    ).expecting(np.full((3, 1), 2, "float32"), reason=REMOVED)
    yield unfed("randint", "one_choice", {}, shape=longs(3), low=4, high=5)
    yield unfed("randperm", "one", {}, n=1)
    yield one("bernoulli", "certain", {"X": make.values([0, 1])})
    yield one("multinomial", "certain", {"X": make.values([[0, 1, 0]])}, num_samples=2, replacement=True)
    yield one("sampling_id", "certain", {"X": make.values([[0, 1, 0], [0, 0, 1]])}).on_paddle_2()
    yield Case(
        "empty-shape",
        op("empty", {"ShapeTensor": size}, {"Out": "empty"}, dtype=3),
        op("fill_any_like", {"X": "empty"}, value=1.0),
    )
    yield one("sequence_mask", "longest", {"X": longs(1, 3, 0)}, "Y", maxlen=-1, out_dtype=5)
    yield one(
        "sequence_mask", "fed", {"X": longs(1, 3), "MaxLenTensor": np.array([4], "int32")}, "Y", out_dtype=3
    )
    start, stop, base = (np.array([number], "float32") for number in (0, 2, 3))
    yield one(
        "logspace",
        "powers",
        {"Start": start, "Stop": stop, "Num": np.array([3], "int32"), "Base": base},
        dtype=5,
    )
    yield unfed("tril_indices", "offset", {}, "out", rows=3, cols=4, offset=-1)
    yield unfed("triu_indices", "offset", {}, "out", row=3, col=4, offset=1)
