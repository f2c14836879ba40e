from tests.gpu.devices import fresh_gpu, gpu, second_gpu  # noqa: F401
