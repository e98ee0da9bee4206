"""The forms that a model and its samples come in, and the errors for bad ones."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from ptekit_export import shapes
from ptekit_export.builtin_models import BUILTIN_MODELS
from ptekit_export.errors import ExportError, Failure
from ptekit_export.request import Request
from ptekit_export.samples import read_calibration
from ptekit_export.sources import Sources
from support import (
    PTEKIT,
    export,
    export_and_run,
    ptekit,
    write_linear,
    write_model,
    written_cases,
    written_operators,
    written_plan,
)

IMAGE = (torch.zeros(1, 3, 2, 4),)


@pytest.mark.parametrize("name", BUILTIN_MODELS)
def test_builtin_models(name):
    assert all(0 < output.relative < 0.03 for output in export_and_run(name).outputs)


def test_float_is_exact_and_takes_keyword_inputs():
    write_model("return {'y': x * n}", "", "{'x': randn(2, 3), 'n': 3}", "x, n")
    assert export_and_run(quantize=False).outputs[0].largest == 0
    assert not any("quantize" in name for name in written_operators())


def test_a_pt2_keeps_its_dynamic_shapes_in_float_and_quantises():
    rows = {0: torch.export.Dim("rows", max=16)}
    program = torch.export.export(
        torch.nn.Linear(8, 4), (torch.randn(3, 8),), dynamic_shapes=[rows]
    )
    torch.export.save(program, "model.pt2")
    export("model.pt2", quantize=False)
    assert written_plan().values[written_plan().inputs[0]].val.sizes == [16, 8]
    report = export("model.pt2")
    assert (report.quantized, report.float_operators) == (True, {})


def test_a_pt2_takes_only_the_shapes_that_it_was_captured_for():
    class Joined(torch.nn.Module):
        def forward(self, x, y):
            return torch.cat([x, y])

    length = torch.export.Dim("length", min=5, max=16)
    derived = torch.export.export(
        Joined(),
        (torch.randn(6), torch.randn(13)),
        dynamic_shapes=[{0: length}, {0: 2 * length + 1}],
    )
    rows = np.frombuffer(shapes.dynamic_axes(derived), np.int32).reshape(2, 6)
    assert rows[:, :5].tolist() == [[0, 0, 0, 1, 0], [1, 0, 0, 2, 1]]

    example = torch.randn(6), torch.randn(6)
    equal = torch.export.export(Joined(), example, dynamic_shapes=[{0: length}] * 2)
    torch.export.save(equal, "model.pt2")
    export("model.pt2", quantize=False)
    run = ("run", "out", "--target=host", "--input-shape")
    ptekit(*run, "5:5")
    assert "at least 5" in ptekit(*run, "4:4", exit_code=2)["error"]["message"]
    assert "makes it 6" in ptekit(*run, "6:7", exit_code=2)["error"]["message"]


ENCODER = """
Net.encode = lambda self, x: self.a(x).relu()
Net.decode = lambda self, code: self.b(code)
MethodInputs = {"decode": [torch.rand(1, 4) for _ in range(8)]}
"""


@pytest.mark.parametrize(("method", "shape"), [("encode", (1, 4)), ("decode", (1, 8))])
def test_another_method_keeps_its_name_and_may_have_its_own_inputs(method, shape):
    parts = "a=nn.Linear(8, 4), b=nn.Linear(4, 8)"
    write_model("return self.decode(self.encode(x))", parts, "(randn(1, 8),)", extra=ENCODER)
    report = ptekit("run", "model.py", "--method", method, "--target=host", "--output=got")
    assert report["status"] == "pass"
    assert np.load(min(Path("got").glob("*out0.npy"))).shape == shape
    export(method=method)
    assert written_plan().name == method


def test_an_unknown_method_is_refused_with_those_that_there_are():
    write_linear(ENCODER)
    with pytest.raises(ExportError, match="no method 'step'; it has forward, encode, decode"):
        export(method="step")


def test_a_pickled_model_needs_an_example_input():
    torch.save(torch.nn.Linear(8, 4), "model.pt")
    with pytest.raises(ExportError, match="--example-input"):
        export("model.pt")
    torch.save((torch.randn(5, 8),), "input.pt")
    export("model.pt", example_input="input.pt", quantize=False, cases=1)
    assert written_cases()[0].expected_outputs[0].val.sizes == [5, 4]


def test_calibration_sets_the_range_and_supplies_the_cases():
    write_model("return x + x", inputs="(torch.ones(1, 8),)")
    Path("samples").mkdir()
    for index in range(6):
        np.save(f"samples/{index}.npy", np.linspace(-50, 50, 8) + index)
    report = export(calibration="samples", cases=3)
    assert (report.calibration_samples, report.cases, report.warnings) == (6, 3, [])
    last = written_cases()[2]
    given, expected = (
        np.frombuffer(bytes(values[0].val.data), np.float32)
        for values in (last.inputs, last.expected_outputs)
    )
    np.testing.assert_allclose(given, np.linspace(-50, 50, 8) + 3, rtol=1e-6)
    np.testing.assert_allclose(expected, 2 * given, atol=1)


def test_a_bundle_stores_images_in_the_methods_dim_order():
    ramp = "(torch.arange(48.0).reshape(1, 3, 4, 4),)"
    extra = "CalibrationInputs = ModelInputs"
    write_model("return self.a(x)", "a=nn.Conv2d(3, 4, 3)", ramp, extra=extra)
    assert export(cases=2).cases == 2
    for case in written_cases():
        assert list(np.frombuffer(case.inputs[0].val.data, np.float32)[:4]) == [0, 16, 32, 1]
        assert list(case.inputs[0].val.dim_order) == [0, 2, 3, 1]
        assert list(case.expected_outputs[0].val.dim_order) == [0, 2, 3, 1]


def test_samples_as_people_save_them():
    clean = np.arange(24, dtype=np.float32).reshape(1, 3, 2, 4)
    np.save("a.npy", np.asfortranarray(clean.astype(">f8")))
    np.save("b.npy", clean[0])
    np.save("c.npy", np.concatenate([clean] * 2))
    np.save("d.npy", np.stack([clean] * 2))
    np.savez("e.npz", clean)
    torch.save(torch.from_numpy(clean), "f.pt")
    samples = read_calibration(Path(), IMAGE, Request("", "", ptekit=str(PTEKIT)), Sources())
    assert len(samples) == 8
    assert all(torch.equal(sample[0], torch.from_numpy(clean)) for sample in samples)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 4, 3)), r"\[2, 4, 3\], but the model takes \[1, 3, 2, 4\]; its channels"),
        (np.zeros((3, 2, 4), np.uint8), "uint8, but the model takes torch.float32"),
        (np.full((3, 2, 4), np.nan), "NaN"),
        (np.zeros((0, 3, 2, 4)), "at least one"),
    ],
)
def test_a_bad_sample_is_named(array, message):
    np.save("bad.npy", array)
    with pytest.raises(ExportError, match=f"bad.npy.*{message}"):
        read_calibration(Path(), IMAGE, Request("", "", ptekit=str(PTEKIT)), Sources())


@pytest.mark.parametrize(
    ("extra", "failure", "message"),
    [
        ("del ModelUnderTest", Failure.BAD_INPUT, "ModelUnderTest is not defined"),
        ("ModelUnderTest = Net", Failure.BAD_INPUT, "an instance of torch.nn.Module"),
        ("del ModelInputs", Failure.BAD_INPUT, "no example input"),
        ("ModelInputs = ('text',)", Failure.BAD_INPUT, "ModelInputs holds a str"),
        ("1 / 0", Failure.BAD_INPUT, r"ZeroDivisionError.*model.py:\d+"),
        ("torch.ones(1 << 50)", Failure.TOOL, "ran out of memory"),
        ("raise SystemExit(0)", Failure.BAD_INPUT, "the script failed"),
        ("ModelInputs = randn(1, 9)", Failure.BAD_INPUT, "fails on its example input"),
        ("Net.forward = lambda _, x: x if x.sum() > 0 else -x", Failure.UNSUPPORTED, "torch.cond"),
    ],
)
def test_a_bad_script_is_explained(extra, failure, message):
    write_linear(extra)
    with pytest.raises(ExportError, match=message) as raised:
        export()
    assert raised.value.failure == failure


def test_records_what_the_script_reads(tmp_path):
    Path("neighbour.py").write_text("WIDTH = 8")
    Path("native.safetensors").touch()
    Path("unrelated.txt").touch()
    Path("data").mkdir()
    np.save("data/w1.npy", np.zeros(1))
    write_linear("""
        import glob, os, numpy, neighbour
        [numpy.load(name) for name in glob.glob("data/*.npy")]
        os.environ.get("GAIN"), "native.safetensors"
    """)
    sources = Sources()
    export(sources=sources, quantize=False)
    del sys.modules["neighbour"]
    names = {"model.py", "neighbour.py", "native.safetensors", "data", "data/w1.npy"}
    found = {path for path in sources.paths if os.path.exists(path) and str(tmp_path) in path}
    assert found == {str(tmp_path / name) for name in names}
    assert sources.variables == {"GAIN"}


def test_records_what_the_script_looks_for_in_vain(tmp_path):
    write_linear("""
        import contextlib, glob, os, pathlib
        os.path.exists("a" + ".npy"), pathlib.Path("b").is_dir(), glob.glob("c/*.pt")
        with contextlib.suppress(OSError):
            torch.load("d.pt")
        with contextlib.suppress(ImportError):
            import local_settings
    """)
    sources = Sources()
    export(sources=sources, quantize=False)
    names = {"a.npy", "b", "c", "d.pt", "local_settings.py"}
    assert sources.paths >= {str(tmp_path / name) for name in names}
