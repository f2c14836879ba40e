"""yuloh computes beside libraries that bring an LLVM, OpenMP or threads of their own, whichever came first.

`make test-neighbours` installs them all.
"""

import importlib.util
import itertools
import sys

import pytest

from tests.support import hosts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the loader's datasets rely on fork")

NEIGHBOURS = {
    "torch": """
def neighbour():
    import torch
    if os.getpid() == HOST:
        torch.set_num_threads(2)
    x = torch.ones(512, 512, requires_grad=True)
    (x @ x).sum().backward()
    assert x.grad.unique().tolist() == [1024]
    return torch.get_num_threads()
""",
    "cv2": """
def neighbour():
    import cv2
    image = cv2.GaussianBlur(cv2.resize(numpy.full((600, 600, 3), 9, "uint8"), (900, 900)), (5, 5), 0)
    assert image.shape == (900, 900, 3) and (image == 9).all()
    return cv2.getNumThreads()
""",
    "numba": """
def neighbour():
    import numba
    def total(x):
        result = 0.0
        for index in numba.prange(len(x)):
            result += numpy.sin(x[index])
        return result
    x = numpy.arange(1000.0)
    # Numba refuses its own threads in a forked process.
    assert numpy.isclose(numba.njit(parallel=os.getpid() == HOST)(total)(x), numpy.sin(x).sum())
    return numba.config.NUMBA_NUM_THREADS
""",
}
MAIN = """
import concurrent.futures, os, sys, numpy
from tests.faults import host_work

HOST = os.getpid()
threads = neighbour() if sys.argv[1] == "first" else None
import yuloh
if sys.argv[2] == "llvm":  # as on macOS and Arm
    from yuloh._engine.kernels.cpu import loader
    loader._load_directly = loader._load_with_llvm
host_work.compute()
threads = threads or neighbour()
with concurrent.futures.ThreadPoolExecutor() as pool:  # both compile and compute at once
    other = pool.submit(neighbour)
    host_work.predict()
assert other.result() == neighbour() == threads
host_work.compute()

class Samples(yuloh.io.Dataset):
    def __len__(self):
        return 1
    def __getitem__(self, index):
        return neighbour()

print(len(list(yuloh.io.DataLoader(Samples(), num_workers=1, timeout=30))))
"""


@pytest.mark.parametrize(
    ("name", "order", "loader"),
    [*itertools.product(NEIGHBOURS, ["first", "second"], ["own"]), ("numba", "first", "llvm")],
)
def test_both_compute(tmp_path, name, order, loader):
    if importlib.util.find_spec(name) is None:
        pytest.skip(f"needs {name}, which `make test-neighbours` installs")
    variables = {"YULOH_NUM_THREADS": 2} | ({"YULOH_CACHE_DIR": tmp_path} if name == "numba" else {})
    assert hosts.output(NEIGHBOURS[name] + MAIN, order, loader, variables=variables) == "1\n"
