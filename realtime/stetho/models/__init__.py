"""A trained model: its card, its feature chain, its ONNX step and the shipped weights."""
