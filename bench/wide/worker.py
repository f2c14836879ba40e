"""Holds one network in one engine, and times it whenever a line arrives: worker.py ENGINE THREADS FOLDER"""

import importlib
import os
import sys
import time
from pathlib import Path

ROUND_SECONDS = 0.25


def predictor(engine, folder, threads, *, onednn):
    inference = importlib.import_module(f"{engine}.inference")
    config = inference.Config(str(folder / "inference.json"), str(folder / "inference.pdiparams"))
    config.enable_mkldnn() if onednn else config.disable_mkldnn()
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(threads)
    model = inference.create_predictor(config)
    names = sorted(model.get_input_names(), key=lambda name: int(name[1:]))
    sources = [*map(model.get_input_handle, names)]

    def run(inputs):
        for source, data in zip(sources, inputs, strict=True):
            source.copy_from_cpu(data)
        model.run()
        return [model.get_output_handle(name).copy_to_cpu() for name in model.get_output_names()]

    return run


def onnxruntime(folder, threads):
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(str(folder / "model.onnx"), options)
    return lambda inputs: session.run(None, {f"x{index}": data for index, data in enumerate(inputs)})


def openvino(folder, threads):
    import openvino

    # Left alone, OpenVINO computes in bfloat16 on processors that have it.
    hints = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
    }
    request = openvino.Core().compile_model(str(folder / "model.onnx"), "CPU", hints).create_infer_request()
    return lambda inputs: [*request.infer({f"x{index}": data for index, data in enumerate(inputs)}).values()]


ENGINES = {
    "yuloh": lambda *args: predictor("yuloh", *args, onednn=True),
    "paddle": lambda *args: predictor("paddle", *args, onednn=False),
    "paddle-onednn": lambda *args: predictor("paddle", *args, onednn=True),
    "onnxruntime": onnxruntime,
    "openvino": openvino,
}


def main(engine, threads, folder):
    # Engines print to standard output, so answers go to a copy of it.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    for library in ("OMP", "MKL", "OPENBLAS", "YULOH"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    import numpy as np
    from workloads import workload

    work, steps = workload(folder.name, ENGINES[engine](folder, threads))
    np.save(folder / f"{engine}.npy", work())
    print("ready", file=answers)
    for _ in sys.stdin:
        times, started = [], time.perf_counter()
        while not times or time.perf_counter() - started < ROUND_SECONDS:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        print(1e3 * min(times) / steps, file=answers)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
