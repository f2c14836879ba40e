from tests.gpu.devices import gpu, second_gpu  # noqa: F401
