"""Op families are imported on demand."""

import importlib
import subprocess
import sys

from yuloh._engine.ops import registry

families = importlib.import_module("yuloh._engine.ops")


def test_nearly_every_op_is_found_without_importing_all_the_families():
    own = [name for name, op in registry.items() if op.function.__module__.startswith(families.__name__)]
    missed = [name for name in own if name.removesuffix("_") not in families._likely_families()]
    assert len(missed) < len(own) / 20, missed


def test_threads_that_race_for_a_family_all_get_whole_ops():
    code = """if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from yuloh._engine.ops import registry
        sys.setswitchinterval(1e-6)
        names = ["tanh", "sqrt", "conv2d", "matmul", "pool2d", "concat"] * 4
        print(all(ThreadPoolExecutor(8).map(lambda name: bool(registry[name].gradients), names)))
        print("yuloh._engine.ops.einsum" in sys.modules, "no_such_op" in registry, "einsum" in registry)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\nFalse False True\n"
