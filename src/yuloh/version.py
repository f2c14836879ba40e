"""The Paddle release that yuloh follows. yuloh's own version is in its package metadata.

Toolkits parse these values, so they keep Paddle's spelling: a missing library is the string "False".
"""

major, minor, patch, rc = "3", "3", "1", "0"
full_version = f"{major}.{minor}.{patch}"
commit = "7688495538f4d6c1893f084dd238a402e8f68ab6"
is_tagged = True
cuda_version = cudnn_version = cinn_version = "False"
nccl_version, tensorrt_version = "0", "None"
hip = hip_version = None
with_mkl = "OFF"


def mkl() -> str:
    """Return "OFF": yuloh's kernels are its own."""
    return with_mkl


def cuda_archs() -> list[int]:
    """Return the GPU architectures that kernels were built for ahead of time, which is none."""
    return []


def cuda() -> str:
    """Return the CUDA version, or "False"."""
    return "False"


def cudnn() -> str:
    """Return the cuDNN version, or "False"."""
    return "False"


def nccl() -> str:
    """Return the NCCL version, or "0"."""
    return "0"


def xpu() -> str:
    """Return the XPU runtime's version, or "False"."""
    return "False"


xpu_xre = xpu_xccl = xpu_xhpc = xpu


def cinn() -> str:
    """Return the CINN compiler's version, or "False"."""
    return "False"


def tensorrt() -> str:
    """Return the TensorRT version, or "None"."""
    return "None"


def show() -> None:
    """Print the versions, one to a line."""
    numbers = {"full_version": full_version, "major": major, "minor": minor, "patch": patch, "rc": rc}
    libraries = {query.__name__: query() for query in (cuda, cudnn, nccl, xpu, cinn, tensorrt)}
    for name, value in (numbers | libraries).items():
        print(f"{name}: {value}")
