"""NVIDIA's libraries, for the tensor cores that our own kernels do not use. Each is optional."""
