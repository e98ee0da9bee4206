"""Expands operators that were kept whole for int8 lowering, but then stayed in float.

No portable kernel exists for a float `linear`, `hardsigmoid`, `hardswish` or `silu`, so the file
would load on no runtime. An LSTM is the common case: its linear layers appear only after
quantisation.
"""

from typing import Any

from executorch.exir.dialects._ops import ops
from torch.fx import GraphModule, Node, map_arg

from .programs import calls, operator_name, tensor_of

aten = ops.edge.aten


class _Builder:
    def __init__(self, before: Node) -> None:
        self.before = before

    def __call__(self, operator: Any, *args: Any) -> Node:  # noqa: ANN401
        with self.before.graph.inserting_before(self.before):
            node = self.before.graph.call_function(operator, args)
        node.meta = {**self.before.meta, "val": operator(*map_arg(args, tensor_of))}
        return node


def _linear(add: _Builder, source: Node, weight: Node, bias: Node | None = None) -> Node:
    *leading, width = source.meta["val"].shape
    rows = add(aten.view_copy.default, source, [-1, width])
    columns = add(aten.permute_copy.default, weight, [1, 0])
    product = (
        add(aten.mm.default, rows, columns)
        if bias is None
        else add(aten.addmm.default, bias, rows, columns)
    )
    return add(aten.view_copy.default, product, [*leading, -1])


def _hardsigmoid(add: _Builder, source: Node) -> Node:
    clamped = add(aten.clamp.default, add(aten.add.Scalar, source, 3.0), 0.0, 6.0)
    return add(aten.div.Scalar, clamped, 6.0)


def _hardswish(add: _Builder, source: Node) -> Node:
    return add(aten.mul.Tensor, source, _hardsigmoid(add, source))


def _silu(add: _Builder, source: Node) -> Node:
    return add(aten.mul.Tensor, source, add(aten.sigmoid.default, source))


_EXPANSIONS: dict[str, Any] = {
    "aten::linear": _linear,
    "aten::hardsigmoid": _hardsigmoid,
    "aten::hardswish": _hardswish,
    "aten::silu": _silu,
}


def expand_leftovers(module: GraphModule) -> None:
    for node in list(calls(module)):
        expand = _EXPANSIONS.get(operator_name(node))
        if expand is not None and node.all_input_nodes[0].meta["val"].is_floating_point():
            expanded = expand(_Builder(node), *node.args)
            node.replace_all_uses_with(expanded)
            node.graph.erase_node(node)
            expanded.name = node.name  # The program's signature names its outputs.
    for part in module.modules():
        if isinstance(part, GraphModule):
            part.recompile()
