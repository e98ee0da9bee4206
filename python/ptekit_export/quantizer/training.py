"""Quantisation-aware training, on the very graph that the export quantises.

The forward pass rounds weights and activations where the firmware will, and gradients pass straight
through the rounding. What is exported is a float module whose weights lie on their grid already,
so every flow takes it as it takes any other.
"""

import copy
from collections import deque
from typing import Any

import torch
from torch import Tensor, nn
from torch.export import ExportedProgram
from torch.fx import GraphModule, Interpreter, Node, map_arg

from ..errors import ExportError, Failure
from ..programs import Sample
from .float_graph import FloatGraph, stored_weights
from .formats import weight_steps
from .layers import Group, Kind, Network

aten = torch.ops.aten
_MOMENTUM = 0.05  # Of the ranges of activations.
_KEPT_SAMPLES = 256


def _rounded(x: Tensor, step: Tensor, lowest: Tensor | int, highest: Tensor | int) -> Tensor:
    """A value that is clipped gets no gradient."""
    levels = (x / step).clamp(lowest, highest)  # type: ignore[arg-type]
    return (levels + (levels.round() - levels).detach()) * step


class Trainable(nn.Module):
    """Takes a batch of any size. It learns the weights and biases of the integer layers."""

    def __init__(self, program: ExportedProgram, example: Sample, weight_bits: int) -> None:
        super().__init__()
        self.network = Network(FloatGraph(program, example))
        self.example, self.weight_bits = example, weight_bits
        if self.network.states or any(each.kind is Kind.RECURRENT for each in self.network.layers):
            raise ExportError(
                Failure.UNSUPPORTED,
                "a model with state or recurrent layers cannot be trained quantised; export it as "
                "it is, which gives its layers more bits where they need them",
            )
        self.learnt = nn.ParameterList()
        self.places: dict[Node, tuple[int, int | None]] = {}  # A parameter, and its weights' axis.
        for layer in self.network.layers:
            if layer.kind is Kind.WEIGHTS:
                self._learn(layer.nodes[0])
        if not self.places:
            raise ExportError(
                Failure.UNSUPPORTED, "there is no convolution or linear layer to train"
            )
        self.ranges: Tensor
        self.register_buffer("ranges", torch.zeros(len(self.network.groups), 2))
        self.recent: deque[Sample] = deque(maxlen=_KEPT_SAMPLES)  # To calibrate the export on.

    def _learn(self, node: Node) -> None:
        graph = self.network.graph
        places = stored_weights(graph, node)
        assert places is not None
        for place, axis in ((places[0], places[1]), (places[2], None)):
            if place is not None:
                value = graph.constants[node.args[place]]  # type: ignore[index]
                own = graph.stored(value.clone())
                node.update_arg(place, own)
                self.places[own] = len(self.learnt), axis
                self.learnt.append(nn.Parameter(value.clone()))

    def _values(self) -> dict[Node, Tensor]:
        """The largest weight of a channel takes the last level, so the export finds these steps."""
        values, largest = {}, (1 << self.weight_bits - 1) - 1
        for node, (index, axis) in self.places.items():
            values[node] = value = self.learnt[index]
            if axis is not None:
                rows = value.movedim(axis, 0)
                steps = weight_steps(rows.detach().flatten(1), self.weight_bits).clamp(min=1e-20)
                steps = steps.view(-1, *[1] * (rows.dim() - 1))
                values[node] = _rounded(rows, steps, -largest, largest).movedim(0, axis)
        return values

    def _run(self, calls: list[Any], rounds: bool) -> tuple[list[Tensor], Tensor]:
        """The graph has the example's shapes, so a batch is mapped over it."""
        values = self._values()

        def one_call(*inputs: Any) -> tuple[list[Tensor], Tensor]:  # noqa: ANN401
            run = _RoundingRun(self, values, rounds)
            return list(run.run(*inputs, enable_io_processing=False)), run.extremes()

        axes = tuple(0 if isinstance(each, Tensor) else None for each in calls)
        outputs, extremes = torch.vmap(one_call, axes, randomness="different")(*calls)
        return outputs, torch.stack([extremes[..., 0].amin(0), extremes[..., 1].amax(0)], 1)

    def forward(self, *inputs: Any) -> Any:  # noqa: ANN401
        calls = [_as_calls(*pair) for pair in zip(inputs, self.example, strict=True)]
        if not self.ranges.any():
            with torch.no_grad():
                self.ranges = self._run(calls, rounds=False)[1]
        outputs, seen = self._run(calls, rounds=True)
        if self.training:
            self.ranges = self.ranges.lerp(seen, _MOMENTUM)
            for k in range(len(outputs[0])):
                self.recent.append(
                    tuple(
                        c[k].detach().cpu().clone() if isinstance(c, Tensor) else c for c in calls
                    )
                )
        batched = [each.flatten(0, 1) if each.dim() > 1 else each for each in outputs]
        return batched[0] if len(batched) == 1 else tuple(batched)

    def trained(self) -> GraphModule:
        """The float module to export."""
        module = self.network.graph.module
        with torch.no_grad():
            for node, value in self._values().items():
                getattr(module, str(node.target)).copy_(value)
        module.graph.eliminate_dead_code()
        module.recompile()
        return copy.deepcopy(module)


def _as_calls(given: Any, example: Any) -> Any:  # noqa: ANN401
    if not isinstance(example, Tensor):
        return example
    if given.shape[1:] != example.shape[1:] or given.numel() % example.numel():
        raise ValueError(
            f"got a batch of shape {list(given.shape)}, which is not a number of examples of shape "
            f"{list(example.shape)} joined along the first axis"
        )
    return given.reshape(-1, *example.shape)


class _RoundingRun(Interpreter):
    def __init__(self, model: Trainable, values: dict[Node, Tensor], rounds: bool) -> None:
        super().__init__(model.network.graph.module)
        self.extra_traceback = False
        self.network, self.values, self.rounds = model.network, values, rounds
        self.device = model.ranges.device
        self.ranges = dict(zip(self.network.groups, model.ranges, strict=True))
        self.source_of = {node: group for group in self.ranges for node in group.sources}
        self.seen: dict[Group, list[Tensor]] = {group: [] for group in self.ranges}

    def run_node(self, n: Node) -> Any:  # noqa: ANN401
        constants = self.network.graph.constants
        if n in constants:
            value = self.values.get(n, constants[n])
            return value.to(self.device) if isinstance(value, Tensor) else value
        if n.target in (aten.view.default, aten._unsafe_view.default):
            arguments: Any = map_arg(n.args, self.env.__getitem__)
            value = arguments[0].reshape(arguments[1])
        else:
            value = super().run_node(n)
        group = self.source_of.get(n)
        if group is None:
            return value
        self.seen[group] += [value.detach().amin(), value.detach().amax()]
        if not self.rounds:
            return value
        low, high = self.ranges[group]
        step = ((high - low) / 255).clamp(min=1e-12)
        lowest = (low / step).round()
        return _rounded(value, step, lowest, lowest + 255)

    def extremes(self) -> Tensor:
        """Of each group. A range holds 0."""
        ends = [
            torch.stack(seen or [self.ranges[group][0] * 0]) for group, seen in self.seen.items()
        ]
        return torch.stack(
            [torch.stack([each.amin().clamp(max=0), each.amax().clamp(min=0)]) for each in ends]
        )
