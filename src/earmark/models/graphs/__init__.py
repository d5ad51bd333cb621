"""Writing ONNX graphs from pretrained weights, with a module for each architecture."""
