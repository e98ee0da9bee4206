"""Example and calibration inputs: read from files, and fitted to the model's own inputs."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from torch.utils import _pytree as pytree

from .errors import ExportError, Failure, explained
from .programs import Sample, Value
from .request import Request
from .sources import Sources

MOST_SAMPLES = 1000
CALLS_FOR_STATE = 4  # State shows only over several calls.
_SUFFIXES = (".npy", ".npz", ".pt", ".pth")


def _from_numpy(array: npt.NDArray[np.generic]) -> torch.Tensor:
    native = np.float32 if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
    return torch.from_numpy(np.array(array, dtype=native, order="C"))


def flattened(inputs: object, origin: str) -> Sample:
    values: list[Value] = []
    for leaf in pytree.tree_leaves(inputs):
        if isinstance(leaf, np.ndarray):
            values.append(_from_numpy(leaf))
        elif isinstance(leaf, torch.Tensor):
            # A slice of a data set would bring the whole set, and its strides, along.
            values.append(leaf.detach().cpu().clone(memory_format=torch.contiguous_format))
        elif isinstance(leaf, int | float):
            values.append(leaf)
        else:
            raise ExportError(
                Failure.BAD_INPUT,
                f"{origin} holds a {type(leaf).__name__}; only tensors and numbers can be inputs",
            )
    return tuple(values)


def read_sample(path: Path) -> Sample:
    with explained(Failure.BAD_INPUT, f"cannot read {path}"):
        if path.suffix.lower() in (".pt", ".pth"):
            return flattened(torch.load(path, map_location="cpu", weights_only=True), str(path))
        loaded = np.load(path, allow_pickle=False)
        arrays = loaded if isinstance(loaded, np.ndarray) else list(loaded.values())
        return flattened(arrays, str(path))


def _check_type(given: torch.Tensor, wanted: torch.Tensor, origin: str) -> None:
    if given.is_floating_point() and not given.isfinite().all():
        raise ExportError(Failure.BAD_INPUT, f"{origin} holds NaN or infinity; remove that sample")
    # Bytes for a float input are nearly always pixels that were not normalised.
    if given.is_floating_point() != wanted.is_floating_point():
        raise ExportError(
            Failure.BAD_INPUT,
            f"{origin} is {given.dtype}, but the model takes {wanted.dtype}; "
            "save the values as the model sees them, after any normalisation",
        )


def _split(given: Value, wanted: Value, origin: str) -> list[Value]:
    """One value, or several that are stacked along the first axis."""
    if not isinstance(wanted, torch.Tensor):
        return [wanted]  # Export has fixed its value.
    tensor = torch.as_tensor(given)
    _check_type(tensor, wanted, origin)
    shape, have = list(wanted.shape), list(tensor.shape)
    batched = bool(shape and have) and have[1:] == shape[1:] and have[0] % shape[0] == 0
    if not (have == shape or [1, *have] == shape or have[1:] == shape or batched):
        advice = "save one sample in each file, or stack samples along the first axis"
        if len(shape) == 4 and have[-3:] == [*shape[2:], shape[1]]:
            advice = "its channels come last: save np.moveaxis(x, -1, -3)"
        raise ExportError(
            Failure.BAD_INPUT, f"{origin} has shape {have}, but the model takes {shape}; {advice}"
        )
    return [part.clone() for part in tensor.to(wanted.dtype).reshape(-1, *shape)]


def split_into_samples(values: Sample, example: Sample, origin: str) -> list[Sample]:
    if len(values) != len(example):
        raise ExportError(
            Failure.BAD_INPUT,
            f"{origin} holds {len(values)} tensors, but the model takes {len(example)}; "
            "give one for each input, in a tuple or with np.savez",
        )
    columns = [_split(v, wanted, origin) for v, wanted in zip(values, example, strict=True)]
    counts = {len(c) for c in columns if not c or isinstance(c[0], torch.Tensor)}
    if len(counts) != 1 or 0 in counts:
        raise ExportError(
            Failure.BAD_INPUT,
            f"the tensors of {origin} hold {sorted(counts)} samples; "
            "each needs the same number, and at least one",
        )
    return [tuple(c[index % len(c)] for c in columns) for index in range(counts.pop())]


def _read_by_ptekit(path: Path, example: Sample, request: Request) -> list[Sample]:
    """Pictures, sound and tables become just what they will when the model is run on them."""
    tensors = [value for value in example if isinstance(value, torch.Tensor)]
    with tempfile.TemporaryDirectory() as folder:
        like = Path(folder, "example.npz")
        np.savez(like, *((t.float() if t.is_floating_point() else t).numpy() for t in tensors))
        command = [request.ptekit, "evaluate", str(like), f"--samples={path}", "--json"]
        command += [f"--convert-to={folder}", *request.picture_flags]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        if done.returncode != 0:
            said = json.loads(done.stdout)["error"]["message"] if done.stdout else "ptekit failed"
            raise ExportError(Failure.BAD_INPUT, f"no calibration samples: {said}")
        stacks = (read_sample(Path(folder, f"{index}.npy"))[0] for index in range(len(tensors)))
        values = tuple(next(stacks) if isinstance(v, torch.Tensor) else v for v in example)
    return split_into_samples(values, example, str(path))


def read_calibration(
    path: Path, example: Sample, request: Request, sources: Sources
) -> list[Sample]:
    """Samples from a file or a folder tree. Of too many, an even spread is kept."""
    # A name such as data.csv:x,y stands for some of the file.
    entries = [path if path.exists() else Path(str(path).rpartition(":")[0] or path)]
    if path.is_dir():
        entries += sorted(entry for entry in path.rglob("*") if not entry.name.startswith("."))
    files = [e for e in entries if e.suffix.lower() in _SUFFIXES and e.is_file() and path.exists()]
    for entry in entries:
        if entry.is_dir() or not files:
            sources.add(entry)
    if not files:
        return _read_by_ptekit(path, example, request)
    samples: list[Sample] = []
    for index in spread(len(files), MOST_SAMPLES):
        sources.add(files[index])
        samples += split_into_samples(read_sample(files[index]), example, str(files[index]))
    return [samples[index] for index in spread(len(samples), MOST_SAMPLES)]


def varied(example: Sample) -> list[Sample]:
    """Calls to follow the example where there are no samples. Equal ones would hide lost state."""
    generator = torch.Generator().manual_seed(0)

    def moved(value: Value, places: int) -> Value:
        if not isinstance(value, torch.Tensor) or not value.is_floating_point():
            return value  # It may be an index.
        noise = torch.rand(value.shape, generator=generator).to(value.dtype)
        return value.roll(places) * (1 - noise / 2) if value.any() else noise

    return [tuple(moved(value, call) for value in example) for call in range(1, CALLS_FOR_STATE)]


def is_same(one: Sample, other: Sample) -> bool:
    pairs = zip(one, other, strict=True)
    return all(torch.equal(torch.as_tensor(a), torch.as_tensor(b)) for a, b in pairs)


@dataclass(frozen=True)
class Unlike:
    how: str
    is_smaller: bool


def unlike(example: Sample, samples: list[Sample]) -> Unlike | None:
    """Whether the example's values are on another scale than those of the samples."""
    for index, value in enumerate(example):
        if not (isinstance(value, torch.Tensor) and value.is_floating_point() and value.numel()):
            continue
        low, high = map(float, value.aminmax())
        ranges = [tuple(map(float, torch.as_tensor(s[index]).aminmax())) for s in samples]
        lowest, highest = min(r[0] for r in ranges), max(r[1] for r in ranges)
        margin = (highest - lowest) / 4  # Any one sample may be the most extreme by a little.
        is_outside = low < min(lowest, 0) - margin or high > max(highest, 0) + margin
        if is_outside or 0 < high - low < min(r[1] - r[0] for r in ranges) / 16:
            how = (
                f"its input {index} spans {low:.3g} to {high:.3g}, "
                f"and the calibration samples {lowest:.3g} to {highest:.3g}"
            )
            return Unlike(how, not is_outside)
    return None


def spread(count: int, most: int) -> list[int]:
    """Evenly spaced indices: data is often sorted by class, so the first few would not do."""
    kept = min(count, most)
    return [index * count // kept for index in range(kept)]
