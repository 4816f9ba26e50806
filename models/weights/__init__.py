"""The shipped ONNX weights."""
