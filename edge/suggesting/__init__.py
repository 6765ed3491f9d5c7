"""The next item: context, bundles, ONNX and counts."""
