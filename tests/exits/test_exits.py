"""Processes end cleanly with live predictors and threads, while glibc checks the heap.

`make test` ends each state once. `make test-exits` ends each in every way five times, which is 200 exits.
"""

import itertools
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STATES = [
    *("pool_spinning", "pool_asleep", "running", "running_clones", "replanning"),
    *("creating", "training", "compiling", "forked", "running_during_shutdown"),
]
# The exit status, and the last line of the traceback.
ENDINGS = {
    "return": (0, None),
    "exit": (3, None),
    "exception": (1, "LookupError: the end"),
    "interrupt": (-signal.SIGINT, "KeyboardInterrupt"),
}
if rounds := int(os.environ.get("YULOH_TEST_EXIT_ROUNDS", "0")):
    CASES = [*itertools.product(STATES, ENDINGS)] * rounds
else:
    CASES = [*zip(STATES, itertools.cycle(ENDINGS))]

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's heap checks")


def run_checked(*arguments):
    # Freed memory is overwritten, so that a kernel which still reads its table there goes astray.
    variables = os.environ | {"MALLOC_CHECK_": "3", "MALLOC_PERTURB_": "165", "YULOH_NUM_THREADS": "3"}
    for hook in ("PYTHONDEVMODE", "PYTHONMALLOC", "PYTHONTRACEMALLOC"):  # thread_states needs plain malloc
        variables.pop(hook, None)
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    if tuple(map(int, platform.libc_ver()[1].split(".")[:2])) >= (2, 34):  # the checks moved out of libc
        variables["LD_PRELOAD"] = "libc_malloc_debug.so.0"
    # From 3.12 on, Python warns of any fork in a process with threads.
    command = [sys.executable, "-W", "ignore:This process:DeprecationWarning", *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=90)


def test_the_heap_is_really_checked():
    code = """if True:
        import ctypes, resource, thread_states
        thread_states.keep()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        c = ctypes.pythonapi
        c.PyMem_RawMalloc.restype = ctypes.POINTER(ctypes.c_ubyte)
        block = c.PyMem_RawMalloc(10)
        block[10] ^= 255  # within the block's padding, where only the checks look
        c.PyMem_RawFree(block)
    """
    assert run_checked("-c", code).returncode == -signal.SIGABRT


def test_exit_overwrites_a_freed_table_but_not_a_daemon_thread_s_state():
    code = """if True:
        import array, ctypes, os, queue, threading, thread_states
        thread_states.keep()
        get, states = ctypes.pythonapi.PyThreadState_Get, queue.Queue()
        get.restype = ctypes.c_void_p
        threading.Thread(target=lambda: (states.put(get()), threading.Event().wait()), daemon=True).start()
        class Late:
            def __init__(self):
                self.table, self.write = array.array("q", range(1000)), os.write
                addresses = states.get() + 8 * thread_states.INTERPRETER, self.table.buffer_info()[0] + 800
                self.words = [*map(ctypes.c_int64.from_address, addresses)]
                self.before = [word.value for word in self.words]
            def __del__(self):
                del self.table
                self.write(1, b"%r" % [word.value == old for word, old in zip(self.words, self.before)])
        threading.late = Late()
    """
    done = run_checked("-c", code)
    assert (done.returncode, done.stdout, done.stderr) == (0, "[True, False]", "")


@pytest.mark.parametrize(("state", "ending"), CASES)
def test_exit_is_clean(state, ending):
    status, last_line = ENDINGS[ending]
    done = run_checked(HERE / "program.py", state, ending)
    assert done.returncode == status, done.stderr
    assert done.stdout == (f"{status}\n" if state == "forked" else "")
    expected = rf"Traceback \(most recent call last\):\n(  .*\n)+{last_line}\n"
    assert re.sub(expected, "", done.stderr) == ""


def test_an_exit_handler_may_wait_for_a_thread_that_needs_a_new_kernel():
    code = """if True:
        import atexit, threading
        go = threading.Event()
        thread = threading.Thread(target=lambda: go.wait() and print(float(paddle.exp(x).max())), daemon=True)
        atexit.register(lambda: (go.set(), thread.join()))  # before yuloh's own handler, so it runs after
        import yuloh as paddle
        x = paddle.zeros([1 << 16]) * 2
        thread.start()
    """
    done = run_checked("-c", code)
    assert (done.returncode, done.stdout, done.stderr) == (0, "1.0\n", "")


def test_exit_waits_for_a_kernel_that_a_daemon_thread_is_compiling():
    code = """if True:
        import os, threading, time
        os.environ["YULOH_CACHE_DIR"] = os.path.join(os.devnull, "unwritable")
        import yuloh as paddle
        from yuloh._engine.kernels.cpu import codegen, workers
        object_code, is_inside = codegen.object_code, threading.Event()
        def slowly(*arguments):
            codegen.object_code = object_code
            is_inside.set()
            time.sleep(0.5)
            code = object_code(*arguments)
            os.write(1, b"compiled")
            return code
        x = paddle.ones([1 << 16])
        codegen.object_code, workers._MAX_WORKERS = slowly, 0
        threading.Thread(target=paddle.tanh, args=[x], daemon=True).start()
        assert is_inside.wait(80)
    """
    done = run_checked("-c", code)
    assert (done.returncode, done.stdout, done.stderr) == (0, "compiled", "")
