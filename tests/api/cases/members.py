"""Tensor's own members, its dtypes and its text."""

import copy
import pickle

import numpy as np

from tests.api.catalog import outcome


def case_dtypes(paddle, make):
    names = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
    names += " float8_e4m3fn float8_e5m2 half float double short int long cfloat cdouble"
    dtypes = [getattr(paddle, name) for name in names.split()]
    shown = [(str(dtype), repr(dtype), dtype.name, int(dtype)) for dtype in dtypes]
    return shown, len(set(dtypes)), paddle.float32 == "float32", isinstance(paddle.int8, paddle.dtype)


def case_limits(paddle, make):
    floats = [paddle.finfo(name) for name in ("float16", paddle.bfloat16, "float32", "float64", "complex64")]
    integers = [paddle.iinfo(name) for name in ("uint8", paddle.int32, "int64")]
    refused = outcome(paddle.finfo, "int32"), outcome(paddle.iinfo, "float32"), outcome(paddle.iinfo, "bool")
    return [*map(repr, floats + integers)], [(item.min, item.max) for item in floats + integers], refused


def case_sizes(paddle, make):
    x = paddle.ones([2, 3], "int32")
    shape = x.shape
    joined = [shape[1:], shape + (1,), (1,) + shape, [1] + shape, shape * 2, x.size()]  # noqa: RUF005
    numbers = [int(x.size), x.size(-1), shape.numel(), x.dim(), x.ndimension(), len(x), x.element_size()]
    tensors = [x.numel(), paddle.rank(x), paddle.shape(x), paddle.is_empty(x), paddle.numel(x[0, 0])]
    return [*map(str, joined)], shape == (2, 3), shape != [2, 3], numbers, tensors, outcome(len, x[0, 0])


def case_predicates(paddle, make):
    tensors = [paddle.to_tensor(value) for value in (True, 1, 1.0, 1j)]
    kinds = [(x.is_integer(), x.is_floating_point(), x.is_complex(), paddle.is_tensor(x)) for x in tensors]
    x = tensors[0]
    where = [str(x.place), x.place == paddle.CPUPlace(), x.place.is_cpu_place(), x.place.is_gpu_place()]
    where += [str(x.device), x.device.type, x.is_cuda, x.get_device(), x.is_dist(), x.is_sparse()]
    return kinds, where, paddle.is_tensor(1), outcome(paddle.is_complex, 1)


def case_numbers(paddle, make):
    x, to = paddle.to_tensor(make([2, 3])), paddle.to_tensor
    numbers = [x.item(4), x.item(1, 2), to([[3]]).item(), to(True).item(), to(1.5, "bfloat16").item()]
    numbers += [float(to(2)), int(to(2.7)), bool(to([0.0])), complex(to(1j)), "abc"[to(1)], to(1.5).tolist()]
    refused = [outcome(kind, x) for kind in (bool, float, int, paddle.Tensor.item)] + [outcome(x.item, 6)]
    return (
        numbers,
        x.tolist(),
        np.array(x),
        np.asarray(x, "float64"),
        np.array(to([1.5], "bfloat16")),
        refused,
    )


def case_casts(paddle, make):
    x = paddle.to_tensor(make([3], low=0, high=9))
    names = ("bool", "byte", "char", "short", "int", "long", "half", "float", "double", "cfloat")
    casts = [getattr(x, name)() for name in names]
    casts += [x.to("float64"), x.to("cpu", "int32"), x.to(paddle.to_tensor(1)), x.type_as(casts[0])]
    same = [
        x.astype("float32") is x,
        x.cast("float32") is x,
        x.cpu() is x,
        x.to(device="cpu", copy=True) is x,
    ]
    return casts, same, x.clone().cast_("int32"), outcome(x.to), outcome(x.to, foo=1)


def case_layout(paddle, make):
    x = paddle.to_tensor(make([2, 3, 4]))
    views = [x, x[1], x[:, 1], x[:, ::-1], x[..., ::2], x.transpose([2, 0, 1]), x[None], x[0, 0, 0], x.T]
    layouts = [(view.strides, view.is_contiguous(), view.data_ptr() - x.data_ptr()) for view in views]
    turned = views[5]
    copies = [turned + 1, turned.clone(), turned.astype("float64")]
    return layouts, x.stride(-2), [item.strides for item in copies], turned.contiguous().strides, turned


def case_overwriting(paddle, make):
    x = paddle.to_tensor(make([2]), stop_gradient=False)
    alias, seen = x.detach(), []
    for write in (
        lambda: x.set_value(make([2])),
        lambda: x.set_value(paddle.ones([2])),
        lambda: x.copy_(paddle.to_tensor(make([2])), False),
        lambda: x.data.fill_(3),
        lambda: x.detach().zero_(),
        lambda: x.value().get_tensor().set(make([2]), paddle.CPUPlace()),
    ):
        write()
        seen.append(alias.clone())
    refused = [outcome(x.set_value, value) for value in (make([3]), make([2], dtype="float64"), 1.0)]
    refused += [outcome(x.copy_, paddle.to_tensor([1, 2]), True), outcome(x.fill_, 1), outcome(x.zero_)]
    x.data = paddle.ones([3], "float64")
    return seen, refused, x, x.is_leaf


def case_set_and_resize(paddle, make):
    x = paddle.to_tensor(make([2, 3]))
    view = paddle.zeros([2]).set_(x, [2, 2], [1, 2], 4)
    x[0, 1] = 9
    return view, paddle.ones([1]).set_(), paddle.ones([2]).resize_([3], True), x.clone().resize_([2, 2])


def case_copies(paddle, make):
    x = paddle.to_tensor(make([2]), stop_gradient=False)
    (x * 2).backward()
    copies = [copy.copy(x), copy.deepcopy(x), copy.deepcopy(x * 2), pickle.loads(pickle.dumps(x))]
    x.set_value(make([2]))
    pair = copy.deepcopy([x, x])
    return copies, [(item.grad, item.is_leaf) for item in copies], pair[0] is pair[1]


def case_parameter_copy(paddle, make):
    attr = paddle.ParamAttr("weight", paddle.nn.initializer.Constant(2.5), 0.5, need_clip=False)
    twin = copy.deepcopy(paddle.create_parameter([2], "float32", attr=attr))
    return twin, twin.name, twin.optimize_attr, twin.need_clip, twin.trainable, twin.persistable, str(twin)


def case_printing(paddle, make):
    to = paddle.to_tensor
    data = [
        1.5,
        1.0,
        3,
        True,
        1 + 2j,
        [],
        np.zeros((2, 0)),
        [True, False],
        [-1, 20, 300, 4000],
        [1j, -1.5 - 2j],
    ]
    data += [[1e10, 1e20, 1e-10, np.nan, np.inf, -np.inf, -0.0, 123456.789]]
    data += [np.arange(2000, dtype="int64"), np.arange(40.0)]
    shapes = [[7], [2, 30], [2, 1, 2, 2], [40, 50], [7, 2, 100], [9, 9]]
    data += [make(shape, -20, 20) for shape in shapes] + [make.integers(shape, -99, 999) for shape in shapes]
    others = [to([1.1, 2, -3], dtype) for dtype in ("float16", "bfloat16")] + [to([1.0], stop_gradient=False)]
    formats = [f"{to(1.234):.2f}", f"{to(1.5)}", f"{to([1.5])}", f"{to(3):3d}"]
    return [str(to(item)) for item in data], [*map(repr, others)], formats


def case_print_options(paddle, make):
    tensors = [
        paddle.to_tensor(data) for data in (make([3, 3], -9, 99), [1.0, -2.5, 1e10, 1.005], [1.5 - 2j])
    ]
    tensors.append(paddle.arange(30))
    texts = []
    try:
        for options in (
            (3, 1000, 3, True, 80),
            (2, 4, 1, False, 20),
            (0, 4, 5, False, 40),
            (4, 99, 2, False, 3),
        ):
            paddle.set_printoptions(*options)
            texts.append([*map(str, tensors)])
    finally:
        paddle.set_printoptions(8, 1000, 3, False, 80)
    return texts


def case_places(paddle, make):
    kinds = ("cpu", "gpu", "cuda_pinned", "xpu", "xpu_pinned", "ipu", "custom")
    place = paddle.CPUPlace()
    return [getattr(place, f"is_{kind}_place")() for kind in kinds], place.gpu_device_id()


def case_memory(paddle, make):
    x = paddle.to_tensor(make([2, 3]))
    row, other = x[1], x + 1
    results = [row.offset, row._offset(), row._holder_size(), x.layout, x._place_str, x._inplace_version()]
    results += [x.type == paddle.base.core.VarDesc.VarType.DENSE_TENSOR, x.grad_, x[0, 0].abs().__nonzero__()]
    x._bump_inplace_version()
    results.append(x._inplace_version())
    x._clear_data()
    results += [x._is_initialized(), list(x.shape), row]
    other._share_buffer_to(x)
    other._clear()
    return results, x._is_initialized(), x, other._is_initialized(), list(other.shape)
