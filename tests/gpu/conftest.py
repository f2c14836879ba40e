from tests.gpu.devices import gpu  # noqa: F401
