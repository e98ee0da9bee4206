"""Quantises a model for ptekit's own kernels, as ATen operators between quantise and dequantise.

float_graph.py restates the model, layers.py finds what can work on integers, ranges.py calibrates,
precision.py chooses the bits, rounding.py simulates the result, and tracing.py and npu.py write it.
training.py lets a model learn with that rounding in place.
"""
