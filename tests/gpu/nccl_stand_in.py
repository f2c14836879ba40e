"""Stands in for `cupy.cuda.nccl` on the shim, whose memory is the host's. MPI does the work.

The shim's queue makes these calls when it gets to them, so they block as NCCL's kernels do.
"""

import contextlib
import ctypes
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np

from tests.gpu.shim import ShimDevice
from yuloh._engine.ranks.world import World, world
from yuloh._engine.runtime.gpu import accelerator, discovery

available = True
NCCL_INT8, NCCL_UINT8, NCCL_INT32, NCCL_INT64, NCCL_FLOAT32, NCCL_FLOAT64 = 0, 1, 2, 4, 7, 8
NCCL_SUM, NCCL_PROD, NCCL_MAX, NCCL_MIN = range(4)
_DTYPES = {0: "int8", 1: "uint8", 2: "int32", 4: "int64", 7: "float32", 8: "float64"}

calls = Counter()
_grouped = []  # while a group is open, a list of its requests


def install(bus):
    """Make a shim "gpu:0", and return it."""
    device = ShimDevice(32)
    device.current = contextlib.nullcontext
    device.cuda = SimpleNamespace(runtime=SimpleNamespace(deviceGetPCIBusId=lambda index: bus()))
    gpu, wait = accelerator.Gpu(device, 0), World.wait
    discovery.require_device, discovery.device_count = lambda index: None, lambda: 1
    accelerator.open_gpu = lambda index: gpu
    sys.modules["cupy.cuda.nccl"] = sys.modules[__name__]

    def wait_while_the_gpu_works(self, is_done, *terms):
        def poll():
            if not (done := is_done()):
                gpu.queue.is_idle()  # which takes the queue a step further
            return done

        wait(self, poll, *terms)

    World.wait = wait_while_the_gpu_works
    return gpu


def get_unique_id():
    return (7,) * 128


def groupStart():
    _grouped.append([])


def groupEnd():
    world().mpi.Request.Waitall(_grouped.pop())


def _at(address, count, datatype):
    assert type(address) is int and address and count > 0
    size = count * np.dtype(_DTYPES[datatype]).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address), _DTYPES[datatype])


def _operation(op):
    return getattr(world().mpi, ("SUM", "PROD", "MAX", "MIN")[op])


class NcclCommunicator:
    """Only for a group of all the ranks."""

    def __init__(self, ndev, commId, rank):
        self._comm, self._size = world().mpi.COMM_WORLD.Dup(), ndev
        assert (ndev, commId, rank) == (world().size, get_unique_id(), world().rank)

    def allReduce(self, sendbuf, recvbuf, count, datatype, op, stream):
        calls["allReduce"] += 1
        self._comm.Allreduce(
            _at(sendbuf, count, datatype).copy(), _at(recvbuf, count, datatype), _operation(op)
        )

    def reduce(self, sendbuf, recvbuf, count, datatype, op, root, stream):
        calls["reduce"] += 1
        data = _at(sendbuf, count, datatype).copy()
        self._comm.Reduce(data, _at(recvbuf, count, datatype), _operation(op), root)

    def reduceScatter(self, sendbuf, recvbuf, recvcount, datatype, op, stream):
        calls["reduceScatter"] += 1
        data = _at(sendbuf, recvcount * self._size, datatype)
        self._comm.Reduce_scatter_block(data, _at(recvbuf, recvcount, datatype), _operation(op))

    def broadcast(self, sendbuff, recvbuff, count, datatype, root, stream):
        calls["broadcast"] += 1
        self._comm.Bcast(data := _at(sendbuff, count, datatype).copy(), root)
        _at(recvbuff, count, datatype)[:] = data

    def allGather(self, sendbuf, recvbuf, count, datatype, stream):
        calls["allGather"] += 1
        self._comm.Allgather(_at(sendbuf, count, datatype), _at(recvbuf, count * self._size, datatype))

    def send(self, sendbuf, count, datatype, peer, stream):
        calls["send"] += 1
        _grouped[-1].append(self._comm.Isend(_at(sendbuf, count, datatype), peer))

    def recv(self, recvbuf, count, datatype, peer, stream):
        calls["recv"] += 1
        _grouped[-1].append(self._comm.Irecv(_at(recvbuf, count, datatype), peer))
