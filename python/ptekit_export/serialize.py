"""Writes a lowered program as a .pte, or with test cases as a bundle."""

import torch
from executorch.devtools import BundledProgram
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.devtools.bundled_program.serialize import (
    serialize_from_bundled_program_to_flatbuffer,
)
from executorch.exir import EdgeProgramManager, ExecutorchBackendConfig, ExecutorchProgramManager
from executorch.exir.graph_module import get_control_flow_submodules
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass

from .programs import Outputs, Sample


def to_program(edge: EdgeProgramManager) -> ExecutorchProgramManager:
    # Without this pass the file holds no initial value for the model's state.
    signature = edge.exported_program().graph_signature
    mutated = set(signature.buffers_to_mutate.values())
    state = [name for name, buffer in signature.inputs_to_buffers.items() if buffer in mutated]
    passes = [InitializedMutableBufferPass(state)] if state else []
    # A view of a loop's or a branch's operand would be planned in memory that nothing writes.
    has_subgraphs = bool(get_control_flow_submodules(edge.exported_program().graph_module))
    config = ExecutorchBackendConfig(passes=passes, remove_view_copy=not has_subgraphs)
    return edge.to_executorch(config)


def to_bundle(
    program: ExecutorchProgramManager, samples: list[Sample], results: list[Outputs]
) -> bytes:
    plan = program.executorch_program.execution_plan[0]
    cases = [MethodTestCase(*case) for case in zip(samples, results, strict=True)]
    bundle = BundledProgram(program, [MethodTestSuite(plan.name, cases)])

    # ExecuTorch stores every tensor contiguous, though its runner copies the bytes as they are.
    stored_cases = bundle.serialize_to_schema().method_test_suites[0].test_cases
    for case, sample, outputs in zip(stored_cases, samples, results, strict=True):
        stored = [*case.inputs, *case.expected_outputs]
        slots = [*plan.inputs, *plan.outputs]
        for entry, value, slot in zip(stored, [*sample, *outputs], slots, strict=True):
            if isinstance(value, torch.Tensor):
                order = list(plan.values[slot].val.dim_order)
                in_memory = value.permute(order).contiguous().reshape(-1)
                entry.val.dim_order = order
                entry.val.data = in_memory.view(torch.uint8).numpy().tobytes()
    return bytes(serialize_from_bundled_program_to_flatbuffer(bundle))
