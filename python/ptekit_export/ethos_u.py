"""The int8 flow for Ethos-U: quantise, partition, and compile each partition with Vela."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from executorch.backends.arm.arm_vela import VelaCompileResult
from executorch.backends.arm.ethosu import EthosUBackend, EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.quantizer import EthosUQuantizer
from executorch.backends.arm.tosa import backend as tosa_backend
from executorch.backends.cortex_m.passes.replace_quant_nodes_pass import ReplaceQuantNodesPass
from executorch.exir.backend.utils import WhyNoPartitionReporter
from torch.export import ExportedProgram
from torch.fx import Node
from torch.fx.passes.operator_support import create_op_support

from . import arm, npu_check, progress, vela
from .audit import only_moves_data
from .lowering import Lowered
from .model import Model
from .programs import Sample, has_state, is_quantized, operator_name, run, source_line
from .quantizer import npu
from .quantizer.float_graph import shape_of
from .quantizer.layers import Kind
from .quantizer.precision import Precision, choose_precision
from .request import Request
from .samples import CALLS_FOR_STATE

_CHECKED_CALLS = 2


def compile_spec(settings: vela.Settings, config: str | None = None) -> Any:  # noqa: ANN401
    # The file records only the name of a vendor's .ini: its folder is nobody else's business.
    name = "_".join(Path(config).name.split()) if config else None
    return EthosUCompileSpec(settings.npu, settings.system_config, settings.memory_mode, None, name)


def quantize(
    model: Model, samples: list[Sample], settings: vela.Settings, scheme: object = None
) -> ExportedProgram:
    return arm.quantize(model, samples, EthosUQuantizer(compile_spec(settings)), scheme)


def _is_offered(_modules: object, node: Node) -> bool:
    return operator_name(node).startswith("quantized_decomposed::") or npu.is_marked(node)


def partition(
    quantized: ExportedProgram,
    settings: vela.Settings,
    config: str | None = None,
    verbose: bool = False,
    only_marked: bool = False,
) -> arm.Partitioned:
    progress.step(f"compiling for {settings.npu}")
    graphs: dict[bytes, bytes] = {}
    lines: dict[bytes, dict[bytes, str]] = {}
    pending: dict[bytes, str] = {}
    refused: dict[str, str] = {}
    to_tosa = tosa_backend.process_call_function

    def note_line(node: Node, *arguments: object) -> object:
        pending[node.name.encode()] = source_line(node)
        return to_tosa(node, *arguments)

    def note_refusal(_reporter: object, node: Node, reason: str) -> None:
        name = operator_name(node)
        is_work = name.startswith("aten::") and not only_moves_data(name)
        if is_work and (not only_marked or npu.is_marked(node)):
            refused.setdefault(
                f"{source_line(node)} ({name.removeprefix('aten::')})".strip(), reason
            )

    def compile_and_keep(tosa: bytes, _spec: object) -> object:
        blob = vela.compile_graph(tosa, settings, verbose)
        graphs[blob], lines[blob] = tosa, dict(pending)
        pending.clear()
        return VelaCompileResult(blob)

    with (
        mock.patch.object(tosa_backend, "process_call_function", note_line),
        mock.patch.object(EthosUBackend, "_compile_tosa_flatbuffer", compile_and_keep),
        mock.patch.object(WhyNoPartitionReporter, "report_reject", note_refusal),
    ):
        checks = [create_op_support(_is_offered)] if only_marked else None
        edge = arm.delegated(quantized, EthosUPartitioner(compile_spec(settings, config), checks))
    return arm.Partitioned(edge.transform([ReplaceQuantNodesPass()]), graphs, lines, refused)


def _check(
    partitioned: arm.Partitioned, samples: list[Sample], settings: vela.Settings, request: Request
) -> list[str]:
    """Replaces each blob that Vela got wrong. Returns warnings."""
    progress.step("checking Vela's output")
    program = partitioned.edge.exported_program()
    log: list[arm.DelegateCall] = []
    partitioned.simulate(samples[: CALLS_FOR_STATE if has_state(program) else _CHECKED_CALLS], log)
    warnings = []
    for index, blob in enumerate(dict.fromkeys(call.blob for call in log)):
        calls = [call for call in log if call.blob == blob][:CALLS_FOR_STATE]
        lines = partitioned.lines.get(blob, {})
        right, said = npu_check.Delegate(
            f"delegate {index}", calls, lines, settings, request
        ).checked()
        warnings += said
        partitioned.graphs[right] = partitioned.graphs[blob]
        for module in program.graph_module.modules():
            if getattr(module, "processed_bytes", None) == blob:
                module._processed_bytes = right
    return warnings


def _quantized_by_arm(
    model: Model, samples: list[Sample], settings: vela.Settings, precision: Precision
) -> ExportedProgram | None:
    """Arm's quantiser spells softmax, normalisation and a recurrent cell in the NPU's operators.

    But it has one precision, unrolls loops, and keeps state in float.
    """
    network = precision.network
    loops = [layer for layer in network.layers if layer.kind is Kind.RECURRENT]
    has_sequence = any(shape_of(loop.operands[0])[0] > 1 for loop in loops)
    if precision.raised() or precision.has_int4 or network.states or has_sequence:
        return None
    quantized = quantize(model, samples, settings)
    return quantized if precision.error_of(partial(run, quantized)) <= precision.limit else None


def _quantize_and_partition(
    model: Model, samples: list[Sample], settings: vela.Settings, request: Request
) -> tuple[ExportedProgram, arm.Partitioned, Precision]:
    """Arm's quantiser, unless it cannot serve, or ours leaves less on the core."""
    precision = choose_precision(model, samples, request, npu.ACTIVATIONS)
    offer = npu.Offer(rounded := precision.rounded)
    tried = []
    with suppress(Exception):  # Its passes fail in many ways on what it has left in float.
        if (quantized := _quantized_by_arm(model, samples, settings, precision)) is not None:
            parts = partition(quantized, settings, request.config, request.verbose)
            tried.append((quantized, parts))
    if not tried or tried[0][1].refused:
        quantized = npu.trace_for_npu(rounded, offer, model.example)
        own = partition(quantized, settings, request.config, request.verbose, only_marked=True)
        own.refused |= offer.refused
        tried.append((quantized, own))
    return *min(tried, key=lambda each: len(each[1].refused)), precision


def lower(model: Model, samples: list[Sample], request: Request) -> Lowered:
    settings = vela.resolve(
        request.npu, request.system_config, request.memory_mode, request.config, request.sram
    )
    if is_quantized(model.program):
        quantized, precision = model.saved or model.program, None
        partitioned = partition(quantized, settings, request.config, request.verbose)
    else:
        quantized, partitioned, precision = _quantize_and_partition(
            model, samples, settings, request
        )
    warnings = _check(partitioned, samples, settings, request) if request.check_npu else []
    lowered = Lowered(partitioned.edge, partitioned.simulate, quantized, warnings=warnings)
    lowered.on_core = partitioned.refused
    if precision is not None:
        lowered.raised, lowered.explain = precision.raised(), precision.explain
    return lowered
