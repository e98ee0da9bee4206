"""The int8 flow for Ethos-U: quantise, partition, and compile each partition with Vela.

What the NPU cannot do stays on the CPU. ExecuTorch states each partition as a TOSA graph before
Vela sees it, and the TOSA reference model runs those graphs to give the expected outputs.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
import tosa_reference_model
from executorch.backends.arm.arm_vela import VelaCompileResult
from executorch.backends.arm.ethosu import EthosUBackend, EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.backends.cortex_m.passes.replace_quant_nodes_pass import ReplaceQuantNodesPass
from executorch.exir import EdgeCompileConfig, EdgeProgramManager, to_edge_transform_and_lower
from numpy.typing import NDArray
from torch.export import ExportedProgram
from torch.fx import GraphModule, Interpreter, Node

from . import progress, vela
from .calibration import calibrated
from .errors import ExportError, Failure
from .lowering import Lowered
from .model import Model
from .native_output import output_to
from .programs import Outputs, Sample, as_module, is_quantized, run
from .request import Request
from .state import WithState, without_state

Arrays = list[NDArray[Any]]


@dataclass(frozen=True)
class DelegateCall:
    """Tensors are in the order of their bytes in memory."""

    tosa: bytes
    inputs: Arrays
    outputs: Arrays


@dataclass
class Partitioned:
    edge: EdgeProgramManager
    graphs: dict[bytes, bytes] = field(default_factory=dict)  # The TOSA graph of each blob.

    def simulate(
        self, samples: list[Sample], log: list[DelegateCall] | None = None
    ) -> list[Outputs]:
        program = self.edge.exported_program()
        return run(program, samples, lambda module: _Reference(module, self.graphs, log))


class _Reference(Interpreter):
    """Runs delegates on the TOSA reference model, and the rest in PyTorch."""

    def __init__(
        self, module: GraphModule, graphs: dict[bytes, bytes], log: list[DelegateCall] | None
    ) -> None:
        super().__init__(module)
        self.graphs = graphs
        self.calls = log

    def run_node(self, n: Node) -> Any:  # noqa: ANN401
        if n.op == "get_attr" and isinstance(branch := super().run_node(n), GraphModule):
            return _Reference(branch, self.graphs, self.calls).run
        if n.target is not torch.ops.higher_order.executorch_call_delegate:
            return super().run_node(n)
        arguments: Any = self.fetch_args_kwargs_from_env(n)[0]
        tosa = self.graphs[bytes(arguments[0].processed_bytes)]
        inputs = [
            np.ascontiguousarray(value.permute(source.meta["val"].dim_order()).numpy())
            for value, source in zip(arguments[1:], n.args[1:], strict=True)
            if isinstance(source, Node)
        ]
        with output_to(Path(os.devnull)):  # It remarks on the file's version each time.
            outputs, status = tosa_reference_model.run(tosa, inputs, verbosity="NONE")
        if status != tosa_reference_model.GraphStatus.TOSA_VALID:
            raise ExportError(
                Failure.MISMATCH,
                f"the TOSA reference model rejects the NPU's part of the model as {status.name}: "
                "an integer overflows on these inputs, or ExecuTorch lowered it wrongly",
            )
        if self.calls is not None:
            self.calls.append(DelegateCall(tosa, inputs, outputs))
        return [_as_planned(*pair) for pair in zip(outputs, n.meta["val"], strict=True)]


def _as_planned(array: NDArray[Any], planned: torch.Tensor) -> torch.Tensor:
    result = torch.empty_permuted(planned.shape, planned.dim_order(), dtype=planned.dtype)
    in_memory = result.permute(planned.dim_order())
    in_memory.copy_(torch.from_numpy(array).reshape(in_memory.shape))
    return result


def compile_spec(settings: vela.Settings, config: str | None = None) -> Any:  # noqa: ANN401
    # The file records only the name of a vendor's .ini: its folder is nobody else's business.
    name = "_".join(Path(config).name.split()) if config else None
    return EthosUCompileSpec(settings.npu, settings.system_config, settings.memory_mode, None, name)


def quantize(
    model: Model, samples: list[Sample], settings: vela.Settings, scheme: object = None
) -> ExportedProgram:
    progress.step("preparing for int8")
    quantizer = EthosUQuantizer(compile_spec(settings))
    quantizer.set_global(scheme or get_symmetric_quantization_config(is_per_channel=True))
    module, state = without_state(model.program)
    module = as_module(torch.export.export(module, (*model.example, *state)))
    module = calibrated(module, quantizer, samples, state, run(model.program, samples[:1])[0])
    return torch.export.export(WithState(module, state) if state else module, model.example)


def partition(
    quantized: ExportedProgram,
    settings: vela.Settings,
    config: str | None = None,
    verbose: bool = False,
) -> Partitioned:
    progress.step(f"compiling for {settings.npu}")
    graphs: dict[bytes, bytes] = {}

    def compile_and_keep(tosa: bytes, _spec: object) -> object:
        blob = vela.compile_graph(tosa, settings, verbose)
        graphs[blob] = tosa
        return VelaCompileResult(blob)

    with mock.patch.object(EthosUBackend, "_compile_tosa_flatbuffer", compile_and_keep):
        edge = to_edge_transform_and_lower(
            quantized,
            partitioner=[EthosUPartitioner(compile_spec(settings, config))],
            compile_config=EdgeCompileConfig(_check_ir_validity=False),
        )
    return Partitioned(edge.transform([ReplaceQuantNodesPass()]), graphs)


def lower(model: Model, samples: list[Sample], request: Request) -> Lowered:
    settings = vela.resolve(request.npu, request.system_config, request.memory_mode, request.config)
    if is_quantized(model.program):
        quantized = model.saved or model.program
    else:
        quantized = quantize(model, samples, settings)
    partitioned = partition(quantized, settings, request.config, request.verbose)
    return Lowered(partitioned.edge, partitioned.simulate, quantized)
