"""Runs ProgramDesc models in real Paddle's own environment: `python legacy_runner.py JOBS RESULTS`.

A job is a way to run, the contents of the files by suffix, and the feeds. Arrays travel as (dtype, shape,
bytes, LoD), since the two environments may have different NumPy releases.
"""

import multiprocessing
import pickle
import sys
import tempfile
import zlib  # noqa: F401  (Paddle 2.6.2 crashes unless zlib is loaded first)
from pathlib import Path

import numpy as np
import paddle
from paddle import inference

PATIENCE = 20  # seconds


def by_predictor(prefix, feeds, optimize=True, onednn=False):
    config = inference.Config(f"{prefix}.pdmodel", f"{prefix}.pdiparams")
    config.disable_glog_info()
    config.switch_ir_optim(optimize)
    if not onednn and hasattr(config, "disable_mkldnn"):
        config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    for _ in range(2):  # nothing that the first run leaves behind may reach the second
        for name, (array, lod) in feeds.items():
            handle = predictor.get_input_handle(name)
            handle.copy_from_cpu(array)
            if lod:
                handle.set_lod(lod)
        predictor.run()
    handles = map(predictor.get_output_handle, predictor.get_output_names())
    return [(handle.copy_to_cpu(), handle.lod()) for handle in handles]


def by_default_predictor(prefix, feeds):
    return by_predictor(prefix, feeds, onednn=True)


def by_plain_predictor(prefix, feeds):
    return by_predictor(prefix, feeds, optimize=False)


def by_kernels(prefix, feeds):
    """The predictor is the quicker, but only the executor passes every dtype."""
    try:
        if all(array.dtype != np.int16 for array, _ in feeds.values()):
            return by_plain_predictor(prefix, feeds)
    except (TypeError, ValueError):
        pass
    return by_executor(prefix, feeds)


def by_executor(prefix, feeds):
    paddle.enable_static()
    executor = paddle.static.Executor(place := paddle.CPUPlace())
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(prefix, executor)
        tensors = {name: paddle.base.core.LoDTensor() for name in feeds}
        for name, (array, lod) in feeds.items():
            tensors[name].set(array, place)
            tensors[name].set_lod(lod or [])
        outputs = executor.run(program, tensors, fetches, return_numpy=False)
        return [(np.array(output), output.lod()) for output in outputs]


def by_layer(prefix, feeds):
    paddle.disable_static()
    layer = paddle.jit.load(prefix)
    layer.eval()
    outputs = layer(*[paddle.to_tensor(array) for array, _ in feeds.values()])
    outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
    return [(output.numpy(), None) for output in outputs]


def run(way, files, feeds):
    arrays = {
        name: (np.frombuffer(data, dtype).reshape(shape).copy(), lod)
        for name, (dtype, shape, data, lod) in feeds.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        for suffix, contents in files.items():
            Path(folder, f"model{suffix}").write_bytes(contents)
        outputs = globals()[f"by_{way}"](f"{folder}/model", arrays)
    return [(array.dtype.name, array.shape, array.tobytes(), lod) for array, lod in outputs]


def work(pipe, jobs):
    for job in jobs:
        try:
            pipe.send(run(*job))
        except Exception as error:
            pipe.send(
                f"{type(error).__name__}: {str(error).split('Error Message Summary')[-1].strip()[-600:]}"
            )


def run_all(jobs):
    """Return each job's outputs, or a string that says what went wrong. A crash costs only its own job."""
    results = []
    while len(results) < len(jobs):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        share = jobs[len(results) :][:200]
        child = multiprocessing.get_context("fork").Process(target=work, args=(sender, share))
        child.start()
        sender.close()
        try:
            for _ in share:
                if not receiver.poll(PATIENCE):
                    raise EOFError
                results.append(receiver.recv())
        except EOFError:
            results.append("Paddle crashed or hung")
        child.kill()
        child.join()
    return results


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(pickle.dumps(run_all(pickle.loads(Path(sys.argv[1]).read_bytes()))))
