"""Writes fixtures/*.bpte: a bundle per family of operators, with a method per case.

Run it in the export environment after changing a table of cases. Programs are written directly,
since the exporter would decompose many of the operators before they could be tested.
"""

from pathlib import Path
from typing import Any

import elementwise_cases
import layer_cases
import quantized_cases
import shape_cases
import torch
from case import Case, Constant
from executorch.devtools.bundled_program import schema as bundle
from executorch.devtools.bundled_program import serialize
from executorch.devtools.bundled_program.version import BUNDLED_PROGRAM_SCHEMA_VERSION
from executorch.exir import schema
from executorch.exir._serialize._program import PTEFile, serialize_pte_binary
from executorch.exir.tensor import scalar_type_enum
from torch import Tensor

FAMILIES = {
    "arithmetic": elementwise_cases.arithmetic,
    "unary": elementwise_cases.unary,
    "conversion": elementwise_cases.conversion,
    "view": shape_cases.view,
    "rearrange": shape_cases.rearrange,
    "index": shape_cases.index,
    "reduction": layer_cases.reduction,
    "layer": layer_cases.layer,
    "resize": layer_cases.resize,
    "quantized": quantized_cases.quantized,
}


def dim_order(tensor: Tensor) -> list[int]:
    is_channels_last = tensor.dim() == 4 and not tensor.is_contiguous() and tensor.stride(1) == 1
    return [0, 2, 3, 1] if is_channels_last else list(range(tensor.dim()))


def memory_of(tensor: Tensor) -> bytes:
    return tensor.permute(dim_order(tensor)).numpy().tobytes()


def bundled(tensor: Tensor) -> Any:
    dtype = scalar_type_enum(tensor.dtype)
    order: Any = dim_order(tensor)
    return bundle.Value(bundle.Tensor(dtype, list(tensor.shape), memory_of(tensor), order))


class MethodWriter:
    def __init__(self, constants: list[Any]) -> None:
        self.constants = constants
        self.values: list[Any] = []
        self.inputs: dict[int, Tensor] = {}
        self.planned_bytes = 0

    def add(self, value: Any) -> int:
        self.values.append(schema.EValue(value))
        return len(self.values) - 1

    def tensor(self, tensor: Tensor, constant: bool = False) -> int:
        place = schema.AllocationDetails(1, self.planned_bytes, 0)
        self.planned_bytes += (tensor.nbytes + 16) // 16 * 16
        if constant:
            self.constants.append(schema.Buffer(memory_of(tensor)))
        return self.add(
            schema.Tensor(
                scalar_type=scalar_type_enum(tensor.dtype),
                storage_offset=0,
                sizes=list(tensor.shape),
                dim_order=dim_order(tensor),
                requires_grad=False,
                layout=0,
                data_buffer_idx=len(self.constants) - 1 if constant else 0,
                allocation_info=None if constant else place,
                shape_dynamism=schema.TensorShapeDynamism.STATIC,
            )
        )

    def list_argument(self, items: list[Any]) -> int:
        if items and all(isinstance(item, float) for item in items):
            return self.add(schema.DoubleList(items))
        if all(isinstance(item, int) for item in items):
            return self.add(schema.IntList([self.argument(item) for item in items]))
        ids = [-1 if item is None else self.argument(item) for item in items]
        return self.add(schema.OptionalTensorList(ids) if -1 in ids else schema.TensorList(ids))

    def argument(self, value: Any) -> int:
        if isinstance(value, Constant):
            return self.tensor(value.tensor, constant=True)
        if isinstance(value, Tensor):
            self.inputs[len(self.values)] = value
            return self.tensor(value)
        if isinstance(value, list):
            return self.list_argument(value)
        if isinstance(value, torch.dtype):
            return self.add(schema.Int(int(scalar_type_enum(value))))
        kinds = {bool: schema.Bool, int: schema.Int, float: schema.Double, str: schema.String}
        return self.add(schema.Null() if value is None else kinds[type(value)](value))


def method_and_suite(name: str, case: Case, constants: list[Any]) -> tuple[Any, Any]:
    writer = MethodWriter(constants)
    arguments = [writer.argument(each) for each in case.arguments]
    operator, _, overload = case.operator.partition(".")
    outputs = [writer.tensor(each) for each in case.results] if overload else arguments[:1]
    is_single = len(outputs) == 1 and not case.results_are_a_list
    returned = outputs[0] if is_single else writer.add(schema.TensorList(outputs))
    if overload:
        arguments += [returned] if case.results_are_a_list else outputs
    call = schema.Instruction(schema.KernelCall(0, [*arguments, returned]))
    method = schema.ExecutionPlan(
        name=name,
        container_meta_type=schema.ContainerMetadata("", ""),
        values=writer.values,
        inputs=list(writer.inputs),
        outputs=outputs,
        chains=[schema.Chain([], [], [call], None)],
        operators=[schema.Operator(operator, overload)],
        delegates=[],
        non_const_buffer_sizes=[0, writer.planned_bytes],
    )
    inputs = [bundled(each) for each in writer.inputs.values()]
    test = bundle.BundledMethodTestCase(inputs, [bundled(each) for each in case.results])
    return method, bundle.BundledMethodTestSuite(name, [test])


def bundle_of(cases: list[Case]) -> bytes:
    constants = [schema.Buffer(b"")]
    names = [f"{number}_{case.operator.split('::')[1]}" for number, case in enumerate(cases)]
    pairs = [method_and_suite(*named, constants) for named in zip(names, cases, strict=True)]
    methods = [method for method, _ in pairs]
    program = schema.Program(0, methods, constants, [], [], schema.SubsegmentOffsets(0, []))
    pte = bytes(serialize_pte_binary(PTEFile(program)))
    suites = [suite for _, suite in pairs]
    whole = bundle.BundledProgram(BUNDLED_PROGRAM_SCHEMA_VERSION, suites, pte)
    text = serialize.serialize_from_bundled_program_to_json(whole)
    return bytes(serialize.convert_to_flatbuffer(text))


def main() -> None:
    for family, cases in FAMILIES.items():
        torch.manual_seed(0)
        path = Path(__file__).parent / "fixtures" / f"{family}.bpte"
        path.write_bytes(bundle_of(list(cases())))


if __name__ == "__main__":
    main()
