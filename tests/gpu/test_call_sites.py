"""Loaders, files, capture, programs and predictors, given tensors on a GPU."""

import pickle
import sys

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import waits_of
from tests.gpu.tensors import DATA, assert_holds, on_gpu
from tests.inference import models
from yuloh import inference, io, nn, static

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("ignore:.* has no GPU kernel")]
ROWS = DATA.reshape(6, 4)


class Rows(io.Dataset):
    def __len__(self):
        return len(ROWS)

    def __getitem__(self, index):
        return paddle.to_tensor(ROWS[index]), index, paddle.get_device()


@pytest.mark.parametrize("workers", [0, 1] if sys.platform == "linux" else [0])
def test_batches_are_made_on_the_cpu_and_sent_without_waiting(gpu, workers):
    paddle.set_device("gpu")
    waits = waits_of(gpu)
    batches = list(io.DataLoader(Rows(), batch_size=3, num_workers=workers))
    assert waits_of(gpu) == waits
    for (rows, indices, devices), start in zip(batches, (0, 3), strict=True):
        assert_holds(rows, ROWS[start : start + 3])
        assert_holds(indices, np.arange(start, start + 3))
        assert devices == ["cpu"] * 3
    for place in ("cpu", "gpu:0", "gpu_pinned"):
        loader = io.DataLoader(
            io.TensorDataset([on_gpu(ROWS)]), places=place, batch_size=6, num_workers=workers
        )
        assert_holds(next(iter(loader))[0], ROWS, place)


def test_new_tensors_of_every_kind_are_on_the_selected_device():
    paddle.set_device("gpu")
    layer = nn.BatchNorm1D(4)
    made = [paddle.Tensor(ROWS), paddle.Tensor(2, 3), paddle.FloatTensor([1]), paddle.assign(ROWS)]
    made += [
        *layer.state_dict().values(),
        layer.create_tensor(),
        nn.utils.parameters_to_vector(layer.parameters()),
    ]
    made += [
        nn.Linear(1, 1, nn.initializer.Assign(ROWS)).weight,
        paddle.to_tensor([on_gpu(1.0), on_gpu(2.0)]),
    ]
    assert {str(tensor.place) for tensor in made} == {"Place(gpu:0)"}
    assert_holds(paddle.Tensor(ROWS, paddle.CPUPlace()), ROWS, "cpu")
    assert_holds(layer.create_parameter([2], is_bias=True, device="cpu"), [0, 0], "cpu")


def test_a_tensor_on_the_cpu_takes_indices_and_values_from_a_gpu():
    x = paddle.zeros([2, 4])
    x[on_gpu([1, 0])] = on_gpu(ROWS[:2])
    assert_holds(x, ROWS[1::-1], "cpu")


@pytest.mark.parametrize("selected", ["cpu", "gpu:0"])
def test_files_name_no_device(tmp_path, selected):
    x, path = on_gpu().transpose([2, 0, 1]), str(tmp_path / "file")
    paddle.set_device(selected)
    assert_holds(pickle.loads(pickle.dumps(x)), DATA.transpose(2, 0, 1), selected)
    for options in ({}, {"safetensors": True}):
        paddle.save({"x": x}, path, **options)
        assert_holds(paddle.load(path, **options)["x"], DATA.transpose(2, 0, 1), selected)
    paddle.save(x, path, use_binary_format=True)
    assert_holds(paddle.load(path), DATA.transpose(2, 0, 1), selected)


def test_a_saved_layer_loads_onto_the_gpu_and_runs_without_waiting(gpu, tmp_path):
    paddle.set_device("gpu")
    layer, x, path = nn.Linear(4, 8), on_gpu(), str(tmp_path / "model")
    paddle.jit.save(layer, path, [static.InputSpec([None, 3, 4])])
    loaded, waits = paddle.jit.load(path), waits_of(gpu)
    with paddle.no_grad():
        results = [loaded(x) for _ in range(3)]
    assert waits_of(gpu) == waits
    for result in results:
        assert_holds(result, layer(x).numpy())
    paddle.set_device("cpu")
    assert_holds(paddle.jit.load(path)(x.cpu()), layer(x).numpy(), "cpu")


@pytest.mark.filterwarnings("error")
def test_a_captured_function_sees_where_its_tensors_are():
    @paddle.jit.to_static
    def function(x):
        return (x + x).to(x.place) if x.is_cuda else x * 3

    for _ in range(2):
        assert_holds(function(on_gpu()), 2 * DATA)
        assert_holds(function(paddle.to_tensor(DATA)), 3 * DATA, "cpu")


def test_a_function_that_moves_a_tensor_runs_eagerly():
    function = paddle.jit.to_static(lambda x: (x * 2).cpu())
    assert_holds(function(paddle.to_tensor(DATA)), 2 * DATA, "cpu")
    with pytest.warns(UserWarning, match="moved to another device"):
        assert_holds(function(on_gpu()), 2 * DATA, "cpu")


def test_a_captured_function_leaves_a_cleared_gradient_on_the_gpu():
    x = on_gpu(stop_gradient=False)
    x.sum().backward()
    x.clear_grad()
    grad = paddle.Tensor.__new__(paddle.Tensor)
    grad._value = x._value.grad
    assert_holds(paddle.jit.to_static(lambda y: y + grad)(on_gpu()), DATA)
    assert_holds(x.grad, 0 * DATA)


def train_program(places):
    paddle.seed(0)
    paddle.enable_static()
    main, startup = static.Program(), static.Program()
    try:
        with static.program_guard(main, startup), static.scope_guard(static.Scope()):
            layer, x = nn.Linear(4, 8), static.data("x", [None, 3, 4])
            loss = layer(x).mean()
            test = main.clone(for_test=True)
            paddle.optimizer.SGD(0.1).minimize(loss)
            static.Executor(places[0]).run(startup)
            return [
                static.Executor(place).run(program, {"x": DATA}, [loss])[0]
                for place in places
                for program in (main, test)
            ]
    finally:
        paddle.disable_static()


def test_an_executor_runs_in_its_place(gpu):
    expected, before = train_program(["cpu"] * 3), paddle.device.memory_allocated()
    paddle.device.reset_max_memory_allocated()
    np.testing.assert_allclose(train_program([*static.cuda_places([0]), "cpu", "gpu"]), expected, rtol=1e-4)
    assert paddle.device.max_memory_allocated() > before


def test_a_predictor_takes_tensors_from_a_gpu(tmp_path):
    predictor, x = inference.create_predictor(inference.Config(*models.linear(tmp_path))), on_gpu(ROWS)
    assert_holds(predictor.run([x])[0], ROWS @ models.WEIGHT)
    predictor.get_input_handle(predictor.get_input_names()[0]).share_external_data(x)
    x.add_(x)
    predictor.run()
    output = predictor.get_output_handle(predictor.get_output_names()[0])
    np.testing.assert_allclose(output.copy_to_cpu(), 2 * ROWS @ models.WEIGHT)


def test_profiling_changes_no_result():
    x = on_gpu(stop_gradient=False)
    with paddle.profiler.Profiler(on_trace_ready=lambda profiler: None):
        (x * x).sum().backward()
    assert_holds(x.grad, 2 * DATA)


def test_layers_change_their_own_weights():
    paddle.set_device("gpu")
    net = nn.Sequential(nn.Embedding(3, 4, padding_idx=np.int64(1)), nn.BatchNorm1D(4)).float16()
    assert [layer.weight.dtype for layer in net] == [paddle.float16, paddle.float32]
    assert [row.any() for row in net[0].weight.numpy()] == [True, False, True]


@pytest.mark.filterwarnings("error:.*differs from the reference")
@pytest.mark.parametrize("flag", ["reference", "compare"])
def test_debugging_changes_no_result(monkeypatch, flag):
    def result(device):
        paddle.seed(0)
        function = paddle.jit.to_static(lambda x: x * paddle.rand([4]) + x)
        return function(paddle.to_tensor(DATA, place=device)) + paddle.jit.to_static(lambda x: x * 2)(
            on_gpu()
        )

    expected = result("cpu").numpy()
    monkeypatch.setenv("YULOH_DEBUG", flag)
    assert_holds(result("gpu"), expected)
