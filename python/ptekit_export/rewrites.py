"""Restates a float graph in the forms that the Cortex-M quantiser recognises.

The quantiser matches exact operators and leaves all else in float without a word. Each rewrite
here keeps the float result and turns a common spelling into one that it matches.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.fx import GraphModule, Node

from .programs import operator_name, tensor_of

aten = torch.ops.aten

_CONVOLUTIONS = ("aten::conv2d", "aten::conv_transpose2d")
SPATIAL_OPERATORS = (
    *_CONVOLUTIONS,
    "aten::max_pool2d",
    "aten::avg_pool2d",
    "aten::adaptive_avg_pool2d",
)
# Operators that work alike with and without an added axis of size 1 after the channels.
_RANK_BLIND = ("batch_norm", "relu", "relu6", "hardtanh", "hardswish", "silu", "dropout", "add")


def _nodes(module: GraphModule, *names: str) -> list[Node]:
    return [node for node in module.graph.nodes if operator_name(node) in names]


def _arguments(node: Node) -> dict[str, Any]:
    """All arguments by name, in the schema's order, with defaults filled in."""
    return {
        parameter.name: node.args[index]
        if index < len(node.args)
        else node.kwargs.get(parameter.name, parameter.default_value)
        for index, parameter in enumerate(node.target._schema.arguments)  # type: ignore[union-attr]
    }


def _shape(node: object) -> list[int]:
    tensor = tensor_of(node)
    return list(tensor.shape) if tensor is not None else []


def _insert(before: Node, operator: Callable[..., Any], *args: Any, **kwargs: Any) -> Node:  # noqa: ANN401
    with before.graph.inserting_before(before):
        return before.graph.call_function(operator, args, kwargs)


def _replace(old: Node, new: Node) -> None:
    new.meta = old.meta
    old.replace_all_uses_with(new)
    old.graph.erase_node(old)


def _derived_weight(
    module: GraphModule, weight: Node, user: Node, view: Callable[..., Any], *args: int
) -> Node:
    """The quantiser and the folding of batch norms need a weight of its own, not a view of one."""
    if weight.op != "get_attr":
        return _insert(user, view, weight, *args)
    owner, _, attribute = str(weight.target).rpartition(".")
    value = view(getattr(module.get_submodule(owner), attribute).detach(), *args)
    name = f"{user.name}_derived_weight"
    copy = value.clone(memory_format=torch.contiguous_format)
    module.register_parameter(name, torch.nn.Parameter(copy, requires_grad=False))
    with module.graph.inserting_before(user):
        return module.graph.get_attr(name)


def allow_any_strides(module: GraphModule) -> None:
    """`view` fails on the channels-last tensors that the int8 kernels need; `reshape` copies."""
    for node in module.graph.find_nodes(op="call_function", target=aten.view.default):
        node.target = aten.reshape.default


def spell_out_activations(module: GraphModule) -> None:
    """F.relu6 is not matched, though nn.ReLU6, which is a hardtanh, is."""
    for node in _nodes(module, "aten::relu6"):
        _replace(node, _insert(node, aten.hardtanh.default, node.args[0], 0.0, 6.0))


def split_lone_hardswish(module: GraphModule) -> None:
    """A hardswish is lowered only as part of the layer before it, but is quantised anywhere."""
    layers = ("aten::conv1d", "aten::conv2d", "aten::linear", "aten::batch_norm")
    for node in _nodes(module, "aten::hardswish", "aten::hardswish_"):
        source = node.all_input_nodes[0]
        if operator_name(source) not in layers or len(source.users) > 1:
            gate = _insert(node, aten.hardsigmoid.default, source)
            _replace(node, _insert(node, aten.mul.Tensor, source, gate))


def spell_out_weight_products(module: GraphModule) -> None:
    """`x @ weight` is a linear layer. Any other stored operand would crash the quantiser."""
    for node in _nodes(module, "aten::matmul"):
        source, weight = node.args
        assert isinstance(source, Node)
        assert isinstance(weight, Node)
        if source.op != "get_attr" and weight.op == "get_attr" and len(_shape(weight)) == 2:
            rows = _derived_weight(module, weight, node, aten.t.default)
            _replace(node, _insert(node, aten.linear.default, source, rows))
            continue
        for position, operand in enumerate((source, weight)):
            if operand.op == "get_attr":
                node.update_arg(position, _insert(node, aten.clone.default, operand))


def spell_out_padding(module: GraphModule) -> None:
    """padding="same" and "valid" select another overload of the convolution."""
    overloads = {aten.conv1d.padding: aten.conv1d.default, aten.conv2d.padding: aten.conv2d.default}
    for node in [node for node in module.graph.nodes if node.target in overloads]:
        given = _arguments(node)
        kernel = _shape(given["weight"])[2:]
        dilation = list(given["dilation"]) * len(kernel)  # One value may stand for every axis.
        totals = [
            dilation[axis] * (size - 1) if given["padding"] == "same" else 0
            for axis, size in enumerate(kernel)
        ]
        given["padding"] = [total // 2 for total in totals]
        if any(total % 2 for total in totals):
            extra = [amount for total in reversed(totals) for amount in (0, total % 2)]
            padded = _insert(node, aten.pad.default, given["input"], extra)
            given["input"] = padded
        _replace(node, _insert(node, overloads[node.target], *given.values()))


def _planar_form(node: Node) -> tuple[Callable[..., Any], dict[str, Any]] | None:
    """The two-dimensional operator and arguments that do the work of a one-dimensional one."""
    operators = {
        aten.conv1d.default: aten.conv2d.default,
        aten.max_pool1d.default: aten.max_pool2d.default,
        aten.avg_pool1d.default: aten.avg_pool2d.default,
        aten.adaptive_avg_pool1d.default: aten.adaptive_avg_pool2d.default,
    }
    if node.target not in operators or len(_shape(node)) != 3:
        return None
    given = _arguments(node)
    if not given.get("stride", True):
        given["stride"] = given["kernel_size"]
    heights = {"kernel_size": 1, "stride": 1, "padding": 0, "dilation": 1, "output_size": 1}
    for name in heights.keys() & given.keys():
        given[name] = [heights[name], *given[name]]
    return operators[node.target], given


def lift_to_two_dimensions(module: GraphModule) -> None:
    """Turns Conv1d and its pooling into Conv2d on a height of 1.

    What follows them is lifted too, so that batch norms and activations still fuse.
    """
    planar: dict[Node, Node] = {}
    for node in list(module.graph.nodes):
        activations = [n for n in node.all_input_nodes if len(_shape(n)) == 3]
        if (form := _planar_form(node)) is not None:
            operator, given = form
            if "weight" in given:
                given["weight"] = _derived_weight(
                    module, given["weight"], node, aten.unsqueeze.default, 2
                )
            source, *rest = given.values()
            lifted_source = planar.get(source) or _insert(node, aten.unsqueeze.default, source, 2)
            lifted = _insert(node, operator, lifted_source, *rest)
        elif (
            operator_name(node).removeprefix("aten::").removesuffix("_") in _RANK_BLIND
            and activations
            and all(n in planar for n in activations)
            and (operator_name(node) == "aten::batch_norm" or activations == node.all_input_nodes)
        ):
            with module.graph.inserting_before(node):
                lifted = module.graph.node_copy(node, lambda n: planar.get(n, n))
            lifted.meta = {}
        else:
            continue
        squeezed = _insert(node, aten.squeeze.dim, lifted, 2)
        _replace(node, squeezed)
        planar[squeezed] = lifted


def keep_channels_last(module: GraphModule) -> None:
    """A convolution is quantised only if its input is channels-last.

    Export drops the request again wherever the tensor already is.
    """
    for node in _nodes(module, *SPATIAL_OPERATORS):
        source = node.args[0]
        if len(_shape(source) or _shape(node)) != 3:
            ordered = _insert(node, _to_channels_last, source)
            node.update_arg(0, ordered)


def _to_channels_last(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_contiguous(memory_format=torch.channels_last):
        return tensor
    return tensor.clone(memory_format=torch.channels_last)


REWRITES = [
    allow_any_strides,
    spell_out_activations,
    split_lone_hardswish,
    spell_out_weight_products,
    spell_out_padding,
    lift_to_two_dimensions,
    keep_channels_last,
]


def rewrite(module: GraphModule) -> None:
    for apply in REWRITES:
        apply(module)
    module.graph.eliminate_dead_code()
    module.recompile()
