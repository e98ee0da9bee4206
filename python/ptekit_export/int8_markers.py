"""Tells ExecuTorch's passes which operands are int8.

Halfway through lowering, ordinary operators stand for int8 ones, and a trace of the graph gives
some of them another type. After a sigmoid, `bmm` then crashes on its mixed operands. After a linear
layer, a ReLU that was not fused is left to work on raw int8 values. For that stretch, we cast the
operands of both to int8.
"""

import torch
from executorch.exir.dialects._ops import ops
from executorch.exir.pass_base import ExportPass, PassResult
from torch.fx import GraphModule, Node

from .programs import operator_name

_MARK = "ptekit_int8_marker"


def _mark_operand(node: Node, position: int) -> None:
    source = node.args[position]
    if isinstance(source, Node) and source.op != "placeholder":  # A constant must stay visible.
        with node.graph.inserting_before(node):
            convert = ops.edge.aten._to_copy.default
            cast = node.graph.call_function(convert, (source,), {"dtype": torch.int8})
        cast.meta = {_MARK: True, "val": source.meta["val"].to(torch.int8)}
        node.update_arg(position, cast)


class _MarkProducts(ExportPass):  # type: ignore[misc]
    operators: tuple[str, ...] = ("aten::bmm",)

    def call(self, graph_module: GraphModule) -> PassResult:
        for node in list(graph_module.graph.nodes):
            if operator_name(node) in self.operators and node.meta.get("output_qparams"):
                for position in node.meta["input_qparams"]:
                    _mark_operand(node, position)
        graph_module.recompile()
        return PassResult(graph_module, True)


class _MarkActivations(_MarkProducts):
    operators = ("aten::relu", "aten::hardtanh", "aten::clamp")


class _RemoveMarks(ExportPass):  # type: ignore[misc]
    def call(self, graph_module: GraphModule) -> PassResult:
        for node in list(graph_module.graph.nodes):
            if node.meta.get(_MARK):
                node.replace_all_uses_with(node.args[0])
                graph_module.graph.erase_node(node)
        graph_module.recompile()
        return PassResult(graph_module, True)


def with_int8_markers(passes: list[type]) -> list[type]:
    followers = {
        "FoldAndAnnotateQParamsPass": [_MarkProducts],
        "ActivationFusionPass": [_MarkActivations],
        "DecomposeHardswishPass": [_RemoveMarks],  # The last before the int8 operators take over.
    }
    return [step for kind in passes for step in (kind, *followers.get(kind.__name__, []))]
