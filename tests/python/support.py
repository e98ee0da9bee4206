"""Writes small model scripts and exports them with the real ExecuTorch."""

import textwrap
from pathlib import Path

from executorch.devtools.bundled_program.serialize import (
    deserialize_from_flatbuffer_to_bundled_program,
)
from executorch.exir._serialize._program import deserialize_pte_binary

from ptekit_export import pipeline
from ptekit_export.request import Request
from ptekit_export.sources import Sources

SCRIPT = """
import torch
from torch import nn, randn
from torch.nn import functional as F

class Net(nn.Module):
    def __init__(self, **parts):
        super().__init__()
        for name, part in parts.items():
            if isinstance(part, torch.Tensor):
                self.register_buffer(name, part)
            else:
                self.add_module(name, part)

    def forward(self, {arguments}):
{forward}

ModelUnderTest = Net({parts})
ModelInputs = {inputs}
"""


def write_model(forward, parts="", inputs="(randn(1, 3, 8, 8),)", arguments="x", extra=""):
    body = textwrap.indent(textwrap.dedent(forward), " " * 8)
    text = SCRIPT.format(forward=body, parts=parts, inputs=inputs, arguments=arguments)
    Path("model.py").write_text(text + textwrap.dedent(extra), encoding="utf-8")


def write_linear(extra=""):
    write_model("return self.a(x)", "a=nn.Linear(8, 4)", "(randn(1, 8),)", extra=extra)


def export(model="model.py", sources=None, **options):
    return pipeline.export(Request(model, "out", **options), sources or Sources())


def written_plan():
    return deserialize_pte_binary(Path("out").read_bytes()).program.execution_plan[0]


def written_operators():
    return {operator.name for operator in written_plan().operators}


def written_cases():
    bundle = deserialize_from_flatbuffer_to_bundled_program(Path("out").read_bytes())
    return bundle.method_test_suites[0].test_cases
