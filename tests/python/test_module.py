"""The ptekit module, which starts the real program."""

import pickle
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import ptekit
from support import PTEKIT, ROOT

DS_CNN = ROOT / "examples/ds_cnn"
X, Y = np.load(DS_CNN / "in.npy"), np.load(DS_CNN / "out.npy")


@pytest.fixture(autouse=True)
def with_the_built_program(monkeypatch):
    monkeypatch.setenv("PTEKIT", str(PTEKIT))


def test_a_loaded_model_gives_the_firmwares_bits():
    model = ptekit.load(shutil.copy(DS_CNN / "ds_cnn.pte", "copy.pte"), target="cortex-m4")
    Path("copy.pte").unlink()
    assert np.array_equal(model(X), Y)
    assert np.array_equal(model(torch.from_numpy(X)[0]), Y)
    assert np.array_equal(model(np.concatenate([X, X, X])), np.concatenate([Y, Y, Y]))
    assert np.array_equal(pickle.loads(pickle.dumps(model))(X), Y)
    with ThreadPoolExecutor(2) as threads:
        assert all(np.array_equal(y, Y) for y in threads.map(model, [X] * 4))

    integers = ptekit.load(DS_CNN / "ds_cnn.pte", io="int8")
    assert integers(X).dtype == np.int8
    assert np.allclose(integers.outputs[0].real_values(integers(X)), Y)


def test_reports_are_the_commands():
    model = ptekit.load(DS_CNN / "ds_cnn.pte", board="nrf52840")
    samples, labels = np.concatenate([X, X]), [Y.argmax(), Y.argmin()]
    evaluation = model.evaluate(samples, labels, min_accuracy=0.6, reference=model)
    assert (evaluation.correct, evaluation.accuracy, evaluation.passed) == (1, 0.5, False)
    assert evaluation.confusion[Y.argmin(), Y.argmax()] == 1
    assert "top-1 50.00%" in repr(evaluation)
    on_target = model.evaluate(samples, labels, on_target=True)
    assert (on_target["target"], on_target.correct) == ("cortex-m4", 1)

    profile = model.profile()
    assert profile.milliseconds == pytest.approx(profile.cycles / 64e3, rel=1e-3)
    assert profile._repr_html_().count("<tr>") == len(profile.steps) + 1
    model.generate("library", name="kws")
    assert Path("library/kws.h").exists()


def test_errors_have_the_commands_words_and_leave_the_model_usable():
    model = ptekit.load(DS_CNN / "ds_cnn.pte")
    with pytest.raises(ptekit.Error, match=r"input 0: holds float64 \[3\], but") as caught:
        model([1.0, 2.0, 3.0])
    assert caught.value.exit_code == 2
    assert np.array_equal(model(X), Y)
    with pytest.raises(ptekit.Error, match="2 label"):
        model.evaluate(X, [1, 2])
    for options, words in (({"target": "cortex-m5"}, "cortex-m5"), ({"colour": 1}, "--colour")):
        with pytest.raises(ptekit.Error, match=words):
            ptekit.load(DS_CNN / "ds_cnn.pte", **options)
    Path("junk.pte").write_bytes(bytes(64))
    with pytest.raises(ptekit.Error, match=r"^junk\.pte: "):
        ptekit.load("junk.pte")


class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x, y):
        self.total += x
        return self.total * 1, x - y


def test_a_module_in_memory_keeps_its_state_and_is_left_alone():
    net, x = Counter(), torch.tensor([1.0, 2.0])
    model = ptekit.export(net, (x, x + 1), quantize=False)
    assert net.training
    assert not net.total.any()
    model(x, x)
    assert [each.tolist() for each in model(x, 2 * x)] == [[2, 4], [-1, -2]]
    model.reset()
    assert model(x, x)[0].tolist() == [1, 2]
    with pytest.raises(ptekit.Error, match="state or recurrent"):
        ptekit.prepare_qat(net, (x, x + 1))
    with pytest.raises(ptekit.Error, match="int8 needs samples"):
        ptekit.export(nn.Linear(2, 2), x)


def test_pictures_calibrate_as_they_are_run():
    Path("pictures").mkdir()
    for level in (0, 60, 255):
        Image.new("L", (9, 7), level).save(f"pictures/{level}.png")
    net, example = nn.Conv2d(1, 2, 3), torch.ones(1, 1, 4, 4)
    model = ptekit.export(net, example, calibration="pictures", resize=True, mean=0.25, std=0.5)
    assert model.export_report["calibration_samples"] == 3
    assert (model.inputs[0].scale, model.inputs[0].zero_point) == (pytest.approx(2 / 255), -64)


@pytest.mark.parametrize("weights", ["int8", "int4"])
def test_the_firmware_computes_what_was_trained(weights):
    torch.manual_seed(0)
    layers = nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    net, images = nn.Sequential(*layers, nn.Linear(16, 3)), torch.randn(32, 2, 6, 6)
    prepared = ptekit.prepare_qat(net, images[:1], weights=weights)
    before = [parameter.clone() for parameter in prepared.parameters()]
    optimizer = torch.optim.SGD(prepared.parameters(), lr=0.01)
    for _ in range(3):
        optimizer.zero_grad()
        prepared(images).square().mean().backward()
        optimizer.step()
    assert not any(map(torch.equal, before, prepared.parameters()))

    model = ptekit.export(prepared, images[:1])
    assert not model.export_report["float_operators"]
    trained = prepared.eval()(images).detach().numpy()
    assert np.linalg.norm(model(images) - trained) < 0.03 * np.linalg.norm(trained)


def test_training_wins_back_what_rounding_loses():
    example = runpy.run_path(str(ROOT / "examples/spirals/qat.py"))
    in_float, rounded, retrained = example["accuracies"].values()
    assert rounded < in_float - 0.03
    assert retrained > rounded + (in_float - rounded) / 4
    report = example["retrained"].export_report
    assert (report["float_operators"], report["raised"]) == ({}, {})
