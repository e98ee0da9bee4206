"""The int8 flow for Cortex-M: rewrite, calibrate, repair, and lower to `cortex_m::` operators."""

from typing import Any

import torch
from executorch.backends.cortex_m.edge_compile_config import cortex_m_edge_compile_config
from executorch.backends.cortex_m.passes.cortex_m_pass_manager import CortexMPassManager
from executorch.backends.cortex_m.quantizer.quantizer import CortexMQuantizer
from executorch.backends.cortex_m.target_config import CortexMTargetConfig
from executorch.exir import EdgeProgramManager, to_edge
from torch.export import ExportedProgram
from torch.fx import GraphModule, Interpreter, Node
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from . import progress
from .int8_markers import with_int8_markers
from .leftovers import expand_leftovers
from .lowering import Lowered
from .model import Model
from .programs import Sample, as_module, calls, copied, is_quantized, operator_name, run, tensor_of
from .repairs import repair
from .request import Request
from .rewrites import SPATIAL_OPERATORS, rewrite
from .state import WithState, without_state

# ExecuTorch asks for a core, but only its vector extension affects the file.
_CORES = {"scalar": "cortex-m0", "dsp": "cortex-m4", "helium": "cortex-m55"}


class _DeviceInterpreter(Interpreter):
    """ExecuTorch's Python kernels, except where they differ from the device."""

    def run_node(self, n: Node) -> Any:  # noqa: ANN401
        is_pool = operator_name(n) == "cortex_m::quantized_avg_pool2d"
        result = self._average_pool(n) if is_pool else super().run_node(n)
        # `pad` goes by the dim order, which the Python kernels do not keep as planned.
        planned = tensor_of(n)
        if planned is None or planned.dim() != 4 or not isinstance(result, torch.Tensor):
            return result
        order = planned.dim_order()
        return torch.empty_permuted(result.shape, order, dtype=result.dtype).copy_(result)

    def _average_pool(self, node: Node) -> torch.Tensor:
        """The device rounds halves away from zero, without regard to the zero point."""
        args: Any = self.fetch_args_kwargs_from_env(node)[0]
        source, kernel, stride, padding, ceil_mode = args[:5]
        mean = torch.nn.functional.avg_pool2d(
            source.double(), kernel, stride, padding, bool(ceil_mode), count_include_pad=False
        )
        return (mean.sign() * (mean.abs() + 0.5).floor()).to(torch.int8)


def _channels_last(sample: Sample) -> Sample:
    return tuple(
        torch.empty_like(value, memory_format=torch.channels_last).copy_(value)
        if isinstance(value, torch.Tensor) and value.dim() == 4
        else value
        for value in copied(sample)
    )


def _quantizer() -> CortexMQuantizer:
    """Leaves branches and loops in float: lowering cannot handle them in int8."""
    control_flow = (torch.ops.higher_order.cond, torch.ops.higher_order.while_loop)
    quantizer = CortexMQuantizer()
    sharing = quantizer.quantizers[-1]
    sharing.targets = [target for target in sharing.targets if target not in control_flow]
    return quantizer


def _calibrate(module: GraphModule, samples: list[Sample], state: Sample) -> GraphModule:
    observed = prepare_pt2e(module, _quantizer())
    with torch.no_grad():
        for sample in progress.counted("calibrating", samples):
            results = observed(*sample, *state)
            state = tuple(results[len(results) - len(state) :])
    quantized: GraphModule = convert_pt2e(observed)
    return quantized


def _quantize(model: Model, samples: list[Sample]) -> ExportedProgram:
    progress.step("preparing for int8")
    module, state = without_state(model.program)
    takes_images = any(operator_name(node) in SPATIAL_OPERATORS for node in calls(module))
    arranged = _channels_last if takes_images else copied
    example = arranged(model.example)

    rewrite(module)
    module = as_module(torch.export.export(module, (*example, *state)))
    module = _calibrate(module, [arranged(sample) for sample in samples], state)
    repair(module)
    return torch.export.export(WithState(module, state) if state else module, example)


def lower(model: Model, samples: list[Sample], request: Request) -> Lowered:
    already_quantized = is_quantized(model.program)
    quantized = (model.saved or model.program) if already_quantized else _quantize(model, samples)
    progress.step("lowering to Cortex-M operators")
    config = cortex_m_edge_compile_config()
    target = CortexMTargetConfig.from_target_string(_CORES[request.kernels])
    generic = to_edge(quantized, compile_config=config).exported_program()
    passes = with_int8_markers(CortexMPassManager.pass_list)
    program = CortexMPassManager(generic, passes, target).transform()
    expand_leftovers(program.graph_module)
    edge = EdgeProgramManager(program, compile_config=config)
    return Lowered(
        edge, lambda given: run(edge.exported_program(), given, _DeviceInterpreter), quantized
    )
