"""A particular host. It sets itself up, uses most of yuloh, and prints what of its own has changed."""

import builtins
import ctypes
import gc
import locale
import logging
import multiprocessing
import os
import pickle
import random
import resource
import signal
import socket
import sys
import threading
import warnings
from pathlib import Path

import numpy as np

# SciPy adds filters for its own warnings.
import scipy.linalg
import scipy.sparse
import scipy.special  # noqa: F401

from tests.faults import host_work
from tests.support import hosts

HANDLED = [signal.SIGTERM, signal.SIGINT, signal.SIGCHLD, signal.SIGHUP, signal.SIGPIPE]


def blas_threads():
    library = ctypes.CDLL(np.linalg._umath_linalg.__file__)
    names = [f"{prefix}openblas_get_num_threads64_" for prefix in ("", "scipy_")]
    (count,) = [library[name]() for name in names if hasattr(library, name)]
    return count


def state():
    variables = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    tiny = sys.float_info.min
    return {
        "environment": (dict(os.environ), [*iter(iter(variables).__next__, None)]),
        "handlers": [signal.getsignal(number) for number in sorted(signal.valid_signals())],
        # The C library keeps two signals for its threads.
        "native signals": [int(status.get(name, "0"), 16) % 2**31 for name in ("SigBlk", "SigIgn", "SigCgt")],
        "numpy": (np.geterr(), np.get_printoptions(), np.getbufsize()),
        "generators": (pickle.dumps(np.random.get_state()), random.getstate()),
        "warnings": (warnings.filters.copy(), warnings.showwarning, warnings.formatwarning),
        "logging": (logging.root.level, logging.root.handlers.copy(), logging.getLoggerClass()),
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval(), sys.gettrace(), sys.getprofile()),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "denormals and rounding": ((tiny / 4).hex(), (tiny / 4 * 4).hex(), ctypes.CDLL(None).fegetround()),
        "affinity": (os.sched_getaffinity(0), os.nice(0)),
        "BLAS": blas_threads(),
        "start method": multiprocessing.get_start_method(allow_none=True),
        "folder": (os.getcwd(), os.umask(0o027)),
        "limits": [
            resource.getrlimit(getattr(resource, name)) for name in dir(resource) if "RLIMIT_" in name
        ],
        "imports": (sys.path.copy(), sys.meta_path.copy(), sys.argv.copy(), sys.getdlopenflags()),
        "hooks": (sys.excepthook, sys.unraisablehook, sys.displayhook, threading.excepthook),
        "streams": (sys.stdin, sys.stdout, sys.stderr, [os.get_blocking(number) for number in range(3)]),
        "builtins": vars(builtins).copy(),
        "defaults": (locale.setlocale(locale.LC_ALL), socket.getdefaulttimeout(), threading.stack_size()),
        "children": hosts.children(),
    }


def use_yuloh():
    import yuloh as paddle

    for name in dir(paddle):
        getattr(paddle, name)
    paddle.seed(1)
    paddle.set_printoptions(precision=2)
    repr(paddle.rand([2]))
    host_work.everything()
    layer = paddle.nn.Linear(2, 2)
    paddle.save(layer.state_dict(), "layer.pdparams")
    layer.set_state_dict(paddle.load("layer.pdparams"))
    paddle.jit.save(layer, "layer", [paddle.static.InputSpec([None, 2])])
    paddle.jit.load("layer")(paddle.ones([1, 2]))
    with paddle.profiler.Profiler(on_trace_ready=lambda _: None):
        layer(paddle.ones([1, 2]))
    paddle.disable_signal_handler()
    drawn = np.random.get_state()
    assert len(list(paddle.io.DataLoader(np.ones((4, 2)), num_workers=2))) == 4
    np.random.set_state(drawn)  # as in Paddle, the workers' seed is a draw from it


if __name__ == "__main__":
    caught = []
    for number in HANDLED:
        signal.signal(number, lambda number, _: caught.append(number))
    np.seterr(all="raise")
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", "This process", DeprecationWarning)
    os.umask(0o027)
    before = state()
    use_yuloh()
    after = state()
    assert set(caught) == {signal.SIGCHLD}
    caught.clear()
    for number in HANDLED:
        signal.raise_signal(number)
    assert caught == HANDLED and sys.stdin.read() == "unread"
    print("changed:", [(name, before[name], after[name]) for name in before if before[name] != after[name]])
