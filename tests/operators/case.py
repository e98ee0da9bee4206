"""One call of an operator with PyTorch's results, and the tensors that cases are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor


@dataclass
class Constant:
    """A tensor that is stored in the program, where the others are its inputs."""

    tensor: Tensor


@dataclass
class Case:
    operator: str  # as a .pte names it
    arguments: list[Any]  # in the order of its schema, without the outputs
    results: list[Tensor]
    results_are_a_list: bool = False


def _for_torch(value: Any) -> Any:
    if isinstance(value, list):
        return [_for_torch(item) for item in value]
    if isinstance(value, Constant):
        return value.tensor
    return value.clone() if isinstance(value, Tensor) else value


def _has_outputs(operator: Any) -> bool:
    return any(each.is_out for each in operator._schema.arguments)


def _inputs_of(operator: Any) -> list[tuple[str, str]]:
    return [(each.name, str(each.type)) for each in operator._schema.arguments if not each.is_out]


def _functional_form(packet: Any, out_variant: Any) -> Any:
    """The overload that returns its results. It may have further arguments, such as a dtype."""
    candidates = [getattr(packet, overload) for overload in packet.overloads()]
    wanted = set(_inputs_of(out_variant))
    fitting = [
        each for each in candidates if not _has_outputs(each) and wanted <= set(_inputs_of(each))
    ]
    return min(fitting, key=lambda each: len(_inputs_of(each)))


def aten(name: str, *arguments: Any, **named: Any) -> Case:
    """Runs an operator of PyTorch's. Arguments that are left out take their defaults."""
    base, _, overload = name.partition(".")
    packet = getattr(torch.ops.aten, base)
    stored = getattr(packet, overload or "default")
    functional = _functional_form(packet, stored) if overload else stored
    results = functional(*_for_torch(list(arguments)), **named)
    rest = stored._schema.arguments[len(arguments) :]
    defaults = [named.get(each.name, each.default_value) for each in rest if not each.is_out]
    return given(f"aten::{name}", [*arguments, *defaults], results)


def given(operator: str, arguments: Sequence[Any], results: Any) -> Case:
    """A case whose results the caller has computed."""
    tensors = [results] if isinstance(results, Tensor) else list(results)
    return Case(operator, list(arguments), tensors, isinstance(results, list))


def floats(*shape: int, low: float = -2, high: float = 2) -> Tensor:
    return torch.rand(shape) * (high - low) + low


def ints(*shape: int, dtype: torch.dtype = torch.int64, low: int = -9, high: int = 10) -> Tensor:
    return torch.randint(low, high, shape).to(dtype)


def indices(*shape: int, size: int) -> Tensor:
    return ints(*shape, low=0, high=size)


def bools(*shape: int) -> Tensor:
    return torch.rand(shape) < 0.5


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)
