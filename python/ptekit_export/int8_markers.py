"""Keeps ExecuTorch's passes from crashing on a sigmoid or a division that feeds an int8 `bmm`.

Halfway through lowering, ordinary operators stand for int8 ones. Some of them turn int8 into float
when a later pass traces the graph, and `bmm` then refuses its mixed operands. For that stretch we
cast the operands of each `bmm` to int8.
"""

import torch
from executorch.exir.dialects._ops import ops
from executorch.exir.pass_base import ExportPass, PassResult
from torch.fx import GraphModule

from .programs import operator_name

_MARK = "ptekit_int8_marker"


class _AddMarkers(ExportPass):  # type: ignore[misc]
    def call(self, graph_module: GraphModule) -> PassResult:
        graph = graph_module.graph
        for node in list(graph.nodes):
            if node.meta.get("output_qparams") and operator_name(node) == "aten::bmm":
                for position, source in enumerate(node.args):
                    if source.op == "placeholder":
                        continue
                    with graph.inserting_before(node):
                        cast = graph.call_function(
                            ops.edge.aten._to_copy.default, (source,), {"dtype": torch.int8}
                        )
                    cast.meta = {_MARK: True, "val": source.meta["val"].to(torch.int8)}
                    node.update_arg(position, cast)
        graph_module.recompile()
        return PassResult(graph_module, True)


class _RemoveMarkers(ExportPass):  # type: ignore[misc]
    def call(self, graph_module: GraphModule) -> PassResult:
        for node in list(graph_module.graph.nodes):
            if node.meta.get(_MARK):
                node.replace_all_uses_with(node.args[0])
                graph_module.graph.erase_node(node)
        graph_module.recompile()
        return PassResult(graph_module, True)


def with_int8_markers(passes: list[type]) -> list[type]:
    """The passes, with the casts present from the folding until the int8 operators take over."""
    names = [kind.__name__ for kind in passes]
    start = names.index("FoldAndAnnotateQParamsPass") + 1
    end = names.index("AtenToCortexMPass")
    return [*passes[:start], _AddMarkers, *passes[start:end], _RemoveMarkers, *passes[end:]]
