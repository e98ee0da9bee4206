"""The int8 flow for Cortex-M: rewrite, calibrate, repair, and lower to `cortex_m::` operators."""

import torch
from executorch.backends.cortex_m.edge_compile_config import cortex_m_edge_compile_config
from executorch.backends.cortex_m.passes.cortex_m_pass_manager import CortexMPassManager
from executorch.backends.cortex_m.quantizer.quantizer import CortexMQuantizer
from executorch.backends.cortex_m.target_config import CortexMTargetConfig
from executorch.exir import EdgeProgramManager, to_edge
from torch.export import ExportedProgram

from . import progress
from .calibration import calibrated
from .int8_markers import with_int8_markers
from .leftovers import expand_leftovers
from .lowering import Lowered
from .model import Model
from .programs import (
    Sample,
    as_module,
    calls,
    copied,
    is_quantized,
    operator_name,
    run,
)
from .reference import DeviceInterpreter
from .repairs import repair
from .request import Request
from .rewrites import SPATIAL_OPERATORS, rewrite
from .state import WithState, without_state

# ExecuTorch asks for a core, but only its vector extension affects the file.
_CORES = {"scalar": "cortex-m0", "dsp": "cortex-m4", "helium": "cortex-m55"}


def _channels_last(sample: Sample) -> Sample:
    return tuple(
        torch.empty_like(value, memory_format=torch.channels_last).copy_(value)
        if isinstance(value, torch.Tensor) and value.dim() == 4
        else value
        for value in copied(sample)
    )


def _quantizer() -> CortexMQuantizer:
    """Leaves in float what lowering gets wrong in int8.

    Branches and loops would be handed float, and `x > 0` would compare raw int8 values with 0.
    """
    aten, higher_order = torch.ops.aten, torch.ops.higher_order
    comparisons = (aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge)
    kept = [higher_order.cond, higher_order.while_loop, *(op.Scalar for op in comparisons)]
    quantizer = CortexMQuantizer()
    sharing = quantizer.quantizers[-1]
    sharing.targets = [target for target in sharing.targets if target not in kept]
    return quantizer


def _quantize(model: Model, samples: list[Sample]) -> ExportedProgram:
    progress.step("preparing for int8")
    module, state = without_state(model.program)
    takes_images = any(operator_name(node) in SPATIAL_OPERATORS for node in calls(module))
    arranged = _channels_last if takes_images else copied
    example = arranged(model.example)

    rewrite(module)
    module = as_module(torch.export.export(module, (*example, *state)))
    first = run(model.program, samples[:1])[0]
    module = calibrated(module, _quantizer(), list(map(arranged, samples)), state, first)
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
        edge, lambda given: run(edge.exported_program(), given, DeviceInterpreter), quantized
    )
