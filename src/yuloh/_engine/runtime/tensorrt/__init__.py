"""TensorRT, reached by handing an ONNX export to ONNX Runtime's provider for it."""
