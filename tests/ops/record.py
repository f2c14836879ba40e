"""Record real Paddle's results for the op samples. Run it in the oracle's environment:

PYTHONPATH=src python -m tests.ops.record [FAMILY ...]
"""

import sys

import numpy as np
import paddle

from tests.ops import paddle_calls
from tests.ops.cases import all_cases, is_differentiable, output_grad
from tests.support.records import write_records
from yuloh._engine.base import dtypes


def to_paddle(data):
    if isinstance(data, list):
        return [to_paddle(item) for item in data]
    if data.dtype == dtypes.BFLOAT16:
        return paddle.to_tensor(data.astype(np.float32)).astype("bfloat16")
    return paddle.to_tensor(data)


def from_paddle(tensor):
    if isinstance(tensor, list | tuple):
        return [from_paddle(item) for item in tensor]
    if tensor is None or isinstance(tensor, np.ndarray):
        return tensor
    if not tensor._is_initialized() and 0 not in tensor.shape:
        return None
    data = np.array(tensor.numpy(), order="C")
    return data.view(dtypes.BFLOAT16) if tensor.dtype == paddle.bfloat16 else data


def ask_paddle(case):
    op, leaves = case.op, []

    def leaf(data):
        tensor = to_paddle(data)
        if case.checks_gradient and is_differentiable(data):
            tensor.stop_gradient = False
            leaves.append(tensor)
        return tensor

    results = op.pack(paddle_calls.call(paddle, op, op.map_inputs(leaf, case.args)))
    assert len(results) == len(op.outputs), f"Paddle gives {len(results)} results for {op.outputs}"
    record = {"digest": case.digest, "results": from_paddle(results)}
    if not case.sample.checks_values:
        record["results"] = list(op.map_results(np.zeros_like, record["results"]))
    if leaves:
        # Only the first result takes a gradient: Paddle's backward ignores most secondary ones.
        outputs = results[0] if isinstance(results[0], list | tuple) else [results[0]]
        pairs = [(i, output) for i, output in enumerate(outputs) if is_differentiable(from_paddle(output))]
        seeds = [to_paddle(output_grad(i, output.shape, from_paddle(output).dtype)) for i, output in pairs]
        if pairs:
            grads = paddle.grad([output for _, output in pairs], leaves, seeds, allow_unused=True)
            record["grads"] = from_paddle(grads)
    return record


def main(families):
    files, failures = {}, 0
    for case in all_cases():
        if (
            (families and case.family not in families)
            or case.sample.error
            or case.sample.expected is not None
        ):
            continue
        try:
            files.setdefault(case.records_file, {})[case.id] = ask_paddle(case)
        except Exception as error:
            failures += 1
            print(f"{case.id}: {type(error).__name__}: {str(error).strip()[:400]}", flush=True)
    for path, records in files.items():
        write_records(path, records)
    print(f"recorded {sum(map(len, files.values()))} samples; Paddle failed on {failures}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
