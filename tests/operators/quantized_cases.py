"""Cases of quantized_decomposed::, against their definitions in PyTorch and ExecuTorch."""

from collections.abc import Iterator
from typing import Any

import executorch.exir.passes._quant_patterns_and_replacements  # noqa: F401  (defines embeddings)
import torch
from case import Case, floats, given, indices, ints
from torch import float32, int8, int16, int32, tensor, uint8

OPERATORS = torch.ops.quantized_decomposed


def _case(name: str, *arguments: Any, keywords: tuple[Any, ...] = ()) -> Case:
    """`keywords` are the stored arguments that the definition takes only by name."""
    base, _, overload = name.partition(".")
    functional = {"out": "default", "Tensor_out": "tensor", "dtype_out": "dtype"}[overload]
    named = {"dtype": keywords[0]} if overload == "dtype_out" else {}
    results = getattr(getattr(OPERATORS, base), functional)(*arguments, **named)
    return given(f"quantized_decomposed::{name}", [*arguments, *keywords], results)


def _conversions() -> Iterator[Case]:
    x = floats(2, 3, 4) * 4
    for dtype, low, high in (
        (int8, -100, 127),
        (uint8, 0, 255),
        (int16, -99, 99),
        (int32, -9, 999),
    ):
        q = ints(2, 3, 4, dtype=dtype, low=low, high=high)
        limits = (low, high, dtype)
        yield _case("quantize_per_tensor.out", x, 0.05, 3, *limits)
        yield _case("dequantize_per_tensor.out", q, 0.05, 3, *limits, keywords=(None,))
        by_channel = (floats(3, low=0.02, high=0.1).double(), ints(3, low=0), 1, *limits)
        yield _case("quantize_per_channel.out", x, *by_channel)
        yield _case("dequantize_per_channel.out", q, *by_channel, keywords=(None,))
    q, limits = ints(2, 3, 4, dtype=int8), (-128, 127, int8)
    yield _case("dequantize_per_channel.out", q, floats(4), None, 2, *limits, keywords=(None,))
    computed = (tensor([0.04], dtype=torch.float64), tensor([-5]), *limits)
    yield _case("quantize_per_tensor.Tensor_out", x, *computed)
    yield _case("dequantize_per_tensor.Tensor_out", q, *computed, keywords=(None,))
    by_token = (floats(2, 3, 1, low=0.02, high=0.1).double(), ints(2, 3, 1), *limits)
    yield _case("quantize_per_token.out", x, *by_token)
    yield _case("dequantize_per_token.out", q, *by_token, float32)
    for values in (x, x.abs(), torch.zeros(1, 3)):
        yield _case("choose_qparams.Tensor_out", values, -128, 127, 1e-4, int8)
        yield _case("choose_qparams_per_token_asymmetric.out", values, int8)


def _embeddings() -> Iterator[Case]:
    table, rows = ints(5, 4, dtype=uint8, low=0, high=256), indices(3, size=5)
    for name, low, high in (("byte", 0, 255), ("4bit", -8, 7), ("2bit", -2, 1)):
        yield _case(f"embedding_{name}.out", table, floats(5), None, low, high, rows)
        grouped = (floats(5, 2), ints(5, 2, dtype=float32, low=0, high=2), low, high, rows)
        yield _case(f"embedding_{name}.dtype_out", table, *grouped, keywords=(float32,))
    yield _case("embedding_byte.out", table.to(int8), floats(5), None, -128, 127, rows[None])


def _without_definitions() -> Iterator[Case]:
    prefix = "quantized_decomposed::"
    first = (ints(6, dtype=uint8, low=0, high=256), 0.11, 120, 0, 255)
    second = (ints(6, dtype=uint8, low=0, high=256), 0.07, 9, 0, 255)
    total = sum(OPERATORS.dequantize_per_tensor(*each, uint8) for each in (first, second))
    output = (0.13, 40, 0, 255)
    result = OPERATORS.quantize_per_tensor(total, *output, uint8)
    yield given(prefix + "add.out", [*first, *second, *output], result)

    x, weights = floats(5, 5), ints(5, 6, dtype=int8)
    scales = floats(5)
    yield given(
        prefix + "mixed_mm.out", [x, weights, scales, None], x @ (weights * scales[:, None])
    )
    weights = ints(6, 5, dtype=int8)
    for scales, group in ((floats(6), 5), (floats(6, 2), 3)):
        real = weights * scales.reshape(6, -1).repeat_interleave(group, 1)[:, :5]
        yield given(prefix + "mixed_linear.out", [x, weights, scales, None, None], x @ real.T)


def quantized() -> Iterator[Case]:
    for part in (_conversions, _embeddings, _without_definitions):
        yield from part()
