"""Keeps Python's own records of its threads out of the heap's checks.

At exit Python frees the state of every daemon thread, and one that is just then taking the GIL still reads it
(https://github.com/python/cpython/issues/124878). Once freed memory is overwritten, that read crashes about
one exit in a thousand, with or without yuloh. Every other block is freed, and overwritten, as before.
"""

import ctypes
import inspect

from yuloh._engine.base.dtypes import INT64
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler, target

RAW_DOMAIN = 0
INTERPRETER = 2  # the word of a thread's state that points to its interpreter


class Allocator(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("context", "malloc", "calloc", "realloc", "free")]


def free_unless_state(context, block):
    interpreter, free = lang.load(context), lang.load(context + 1)
    address = lang.address_of(block)
    with lang.when((address != 0) & (address != interpreter)):
        owner = lang.load(block + INTERPRETER)
        with lang.when(owner != interpreter):
            lang.call(free, lang.VOID, context, block)


def keep():
    """Never free the interpreter's state or a thread's. Call it before any thread starts."""
    python, allocator = ctypes.PyDLL(None), Allocator()
    python.PyMem_GetAllocator(RAW_DOMAIN, ctypes.byref(allocator))
    assert allocator.context is None, "Python's raw allocator needs its context, which this replaces"
    python.PyInterpreterState_Get.restype = ctypes.c_void_p
    context = (ctypes.c_int64 * 2)(python.PyInterpreterState_Get(), allocator.free)
    python.Py_IncRef(ctypes.py_object(context))  # it is read until the process ends
    source, types = inspect.getsource(free_unless_state), [lang.pointer_to(INT64)] * 2
    allocator.context = ctypes.addressof(context)
    allocator.free = compiler.function_address("free", source, target.host(), types, free_unless_state)
    python.PyMem_SetAllocator(RAW_DOMAIN, ctypes.byref(allocator))
