"""Random indices against NumPy, with and without gradients, and the errors that Paddle does not give."""

import numpy as np
import pytest

import yuloh as paddle


def random_index(random, shape):
    """Return an index on which Paddle's rules and NumPy's agree: it has integers or arrays, but not both."""
    uses_arrays, count, items = random.rand() < 0.6, random.randint(1, 3), []
    for size in shape[: random.randint(len(shape) + 1)]:
        if random.rand() < 0.15:
            items.append(None)
        if size and random.rand() < 0.5:
            if not uses_arrays:
                items.append(random.randint(-size, size))
            elif size >= count and random.rand() < 0.4:
                items.append(random.permutation(size) < count)
            else:
                items.append(random.randint(-size, size, [(count,), (2, 1)][random.randint(2)]))
        else:
            bounds = [None if random.rand() < 0.4 else random.randint(-5, 5) for _ in range(2)]
            items.append(slice(*bounds, [None, 1, 2, -1, -2][random.randint(5)]))
    return (*items, ...) if random.rand() < 0.5 else tuple(items)


@pytest.mark.parametrize("is_taped", [False, True])
@pytest.mark.parametrize("shape", [(), (3,), (0, 2), (3, 1, 4), (2, 3, 2, 3)], ids=str)
def test_reads_and_writes_follow_numpy(shape, is_taped):
    random = np.random.RandomState(len(shape))
    for _ in range(40):
        index, data = random_index(random, shape), np.asarray(random.rand(*shape))
        values = np.asarray(random.rand(*data[index].shape))
        x, value = (paddle.to_tensor(item, stop_gradient=not is_taped) for item in (data, values))
        read, written = x[index], x.clone()
        written[index] = value
        np.testing.assert_array_equal(read.numpy(), data[index], str(index), strict=True)
        data[index] = values
        np.testing.assert_array_equal(written.numpy(), data, str(index))
        if is_taped:
            expected = np.ones(shape)
            expected[index] = 0
            np.add.at(expected, index, values)
            paddle.autograd.backward([read, written], [value.detach(), None])
            np.testing.assert_allclose(x.grad.numpy(), expected, err_msg=str(index))
            np.testing.assert_array_equal(value.grad.numpy(), np.ones(values.shape), str(index))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "complex64"])
def test_every_dtype_can_be_indexed(dtype):
    x = paddle.zeros([2, 3], dtype)
    x[0, 1:] = 1
    x[[1], [0]] = x[0, 2]
    assert x[:, [0, 2]].dtype == x.dtype
    assert x[:, [0, 2]].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("is_taped", [False, True])
@pytest.mark.parametrize("index", [(0, 5), (0, [1, 5]), ([0], [5]), np.s_[:, np.array([[5]])]], ids=str)
def test_out_of_range_index_names_value_and_bound(index, is_taped):
    x = paddle.ones([2, 3], requires_grad=is_taped) * 1
    with pytest.raises(IndexError, match=r"5 .*\[-3, 3\)"):
        x[index]
    with pytest.raises(IndexError, match=r"5 .*\[-3, 3\)"):
        x[index] = 0
    assert x.sum().item() == 6


def test_overlapping_write_reads_before_it_writes():
    x = paddle.arange(4)
    x[1:] = x[:-1]
    assert x.tolist() == [0, 0, 1, 2]
    x[[3, 2, 1, 0]] = x
    assert x.tolist() == [2, 1, 0, 0]


def test_zero_dim_tensor_cannot_be_iterated():
    with pytest.raises(TypeError, match="0-D"):
        next(iter(paddle.to_tensor(1)))
