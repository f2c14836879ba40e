"""Random states, in every dtype and layout, come back bit for bit."""

import collections
import io
import os

import numpy as np
import pytest
import safetensors
from packaging.version import Version

import yuloh as paddle
from yuloh.nn import functional as F

SEEDS = int(os.environ.get("YULOH_TEST_SEEDS", 25))
HOLDS_COMPLEX = Version(safetensors.__version__) >= Version("0.7")
DTYPES = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]
PLAIN = [None, True, 0, -(2**70), 1.5, float("inf"), "", "权重", b"\0\xff", 1j, (), {}, {"lr": [0.1]}]
KEYS = ["weight", "0", "", "a.b/c", "层", "w@@.0"]
LAYOUTS = [
    lambda x: x,
    lambda x: x.transpose([*range(x.ndim)][::-1]),
    lambda x: x[::-2] if x.ndim else x,
    lambda x: x[..., 1:] if x.ndim else x,
    paddle.nn.Parameter,
]


def pick(random, items):
    return items[random.randint(len(items))]


def bits(x):
    return np.ascontiguousarray(x._value.data).tobytes()


def random_tensor(random, dtypes=DTYPES):
    if random.rand() < 0.05:  # a kernel leaves this channels-last
        return F.max_pool2d(paddle.to_tensor(random.rand(1, 16, 32, 33), "float32"), 1)
    shape, dtype = random.randint(0, 4, random.randint(4)).tolist(), paddle.zeros([], pick(random, dtypes))
    dtype = dtype._value.dtype
    # Any bits will do, those of NaNs included.
    raw = random.randint(0, 2 if dtype.kind == "b" else 256, [*shape, dtype.itemsize], np.uint8)
    return pick(random, LAYOUTS)(paddle.to_tensor(raw.view(dtype).reshape(shape)))


def random_state(random, made, depth=0):
    kind = random.rand()
    if depth and (kind < 0.4 or depth > 3):
        made.append(pick(random, made) if made and random.rand() < 0.2 else random_tensor(random))
        return made[-1]
    if depth and kind < 0.6:
        return pick(random, PLAIN)
    items = [random_state(random, made, depth + 1) for _ in range(random.randint(4))]
    container = pick(random, [list, tuple, collections.deque, dict, dict, collections.OrderedDict])
    keys = [[*KEYS, 7, (1, 2)][at] for at in random.permutation(len(KEYS) + 2)]
    return container(zip(keys, items, strict=False) if issubclass(container, dict) else items)


def assert_same(got, saved):
    if isinstance(saved, paddle.Tensor):
        assert (got.dtype, got.shape, bits(got)) == (saved.dtype, saved.shape, bits(saved))
    elif isinstance(saved, dict):
        assert isinstance(got, dict) and [*got] == [*saved]
        assert_same([*got.values()], [*saved.values()])
    elif isinstance(saved, list | tuple | collections.deque):
        assert type(got) is type(saved)
        for pair in zip(got, saved, strict=True):
            assert_same(*pair)
    else:
        assert type(got) is type(saved) and got == saved


def round_trip(state, **options):
    paddle.save(state, stream := io.BytesIO(), **options)
    stream.seek(0)
    return paddle.load(stream)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_states_come_back(seed):
    random = np.random.RandomState(seed)
    for protocol in (2, 3, 4):
        state = random_state(random, [])
        assert_same(round_trip(state, protocol=protocol), state)
    state = {key: random_tensor(random) for key in KEYS}
    assert_same(round_trip(state), state)
    assert_same(round_trip(state["weight"], use_binary_format=True), state["weight"])
    state = {key: random_tensor(random, [*DTYPES[:-1], "float8_e4m3fn"]) for key in sorted(KEYS)}
    if not HOLDS_COMPLEX and any(tensor.is_complex() for tensor in state.values()):
        with pytest.raises(TypeError, match="refuses this state"):
            round_trip(state, safetensors=True)
        return
    assert_same(dict(sorted(round_trip(state, safetensors=True).items())), state)
