"""A model that is compiled for a target."""

import os
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._program import Error, ask, flags
from ._server import Server
from .reports import Evaluation, Profile, Report

PathLike = str | os.PathLike[str]
Data = ArrayLike | os.PathLike[str]  # Values, or a file or folder as the command takes them.


@dataclass(frozen=True)
class Tensor:
    """An input or an output. An integer q stands for (q - zero_point) * scale."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    scale: float | None = None
    zero_point: int = 0

    def real_values(self, values: ArrayLike) -> NDArray[np.float32]:
        floats = np.asarray(values, np.float32)
        if self.scale is None or self.dtype.kind == "f":
            return floats
        return np.asarray((floats - self.zero_point) * self.scale, np.float32)


def _tensor(port: Mapping[str, Any]) -> Tensor:
    quantization = port["quantization"] or {}
    return Tensor(port["name"], np.dtype(port["dtype"]), tuple(port["shape"]), **quantization)


def _array(values: Any) -> NDArray[Any]:  # noqa: ANN401
    array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    if array.dtype.hasobject:
        raise Error(f"expected an array of numbers, not a {type(values).__name__}")
    return array


@contextmanager
def _as_files(data: Mapping[str, object]) -> Iterator[dict[str, object]]:
    """Saves arrays for the time of a command. A tuple has something for each input."""
    with tempfile.TemporaryDirectory(prefix="ptekit-") as folder:

        def saved(name: str, values: object) -> str:
            if isinstance(values, str | os.PathLike):
                return os.fspath(values)
            array = _array(values)
            path = Path(folder, name + (".txt" if array.dtype.kind == "U" else ".npy"))
            if array.dtype.kind == "U":
                quoted = (text.replace('"', '""') for text in array.ravel())
                path.write_text("".join(f'"{text}"\n' for text in quoted), encoding="utf-8")
            else:
                np.save(path, array)
            return str(path)

        yield {
            name: [saved(f"{name}{i}", each) for i, each in enumerate(given)]
            if isinstance(given, tuple)
            else saved(name, given)
            for name, given in data.items()
            if given is not None
        }


class Model:
    """`load` and `export` make one. Keyword options are the command's flags, as in `io="int8"`."""

    def __init__(
        self, content: bytes, name: str, options: Mapping[str, object], exported: Report | None
    ) -> None:
        self.export_report = exported
        self._content, self._name, self._options = content, name, dict(options)
        # A copy, so that the model stays the same when its file is written again.
        self._folder = tempfile.TemporaryDirectory(prefix="ptekit-")
        self._file = os.path.join(self._folder.name, name)
        Path(self._file).write_bytes(content)
        self._lock = threading.Lock()
        self._server = self._start()
        description = self._server.description
        self.inputs = tuple(map(_tensor, description["inputs"]))
        self.outputs = tuple(map(_tensor, description["outputs"]))
        self._record = np.dtype([("", each.dtype, each.shape) for each in self.outputs])
        for message in description["warnings"]:
            warnings.warn(message, stacklevel=3)

    def _native_options(self) -> dict[str, object]:
        """A board changes no result, and the host has no use for one."""
        return self._options | {"board": None, "sim": "host"}

    @contextmanager
    def _own_name(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise Error(str(error).replace(self._file, self._name), error.exit_code) from None

    def _start(self) -> Server:
        with self._own_name():
            return Server(self._file, flags(self._native_options()))

    def _exchange(self, inputs: list[NDArray[Any]]) -> tuple[int, bytes]:
        with self._lock:
            if not self._server.stop.alive or self._server.owner != os.getpid():
                self._server = self._start()
            return self._server.ask(inputs)

    def _ask(self, subcommand: str, options: Mapping[str, object]) -> dict[str, Any]:
        with self._own_name():
            return ask(subcommand, self._file, options)

    def __call__(self, *inputs: ArrayLike) -> Any:  # noqa: ANN401
        """Runs the firmware's kernels natively, and returns an array or a tuple of them.

        A stack of samples makes calls in a row. State stays from call to call, until `reset`.
        """
        if not inputs or len(inputs) != len(self.inputs):
            raise Error(f"the model takes {len(self.inputs)} input(s), not {len(inputs)}")
        calls, data = self._exchange([_array(values) for values in inputs])
        records = np.frombuffer(data, self._record, calls)
        outputs = []
        for field, tensor in zip(self._record.names or (), self.outputs, strict=True):
            rest = tensor.shape[1:] if tensor.shape[:1] == (1,) else tensor.shape
            outputs.append(records[field].reshape((calls, *rest) if calls > 1 else tensor.shape))
        return outputs[0].copy() if len(outputs) == 1 else tuple(each.copy() for each in outputs)

    def reset(self) -> None:
        """Gives the state its initial value."""
        self._exchange([])

    def evaluate(
        self,
        samples: Data | tuple[Data, ...],
        labels: Data | None = None,
        *,
        reference: "Model | Data | None" = None,
        on_target: bool = False,
        **options: object,
    ) -> Evaluation:
        """`ptekit evaluate`: natively, or with `on_target` as firmware on the simulated chip."""
        data = {
            "samples": samples,
            "labels": list(labels) if isinstance(labels, tuple) else labels,
            "reference": reference._file if isinstance(reference, Model) else reference,
        }
        if isinstance(classes := options.get("classes"), list):
            options["classes"] = tuple(classes)
        own = {"sim": "qemu", **self._options} if on_target else self._native_options()
        with _as_files(data) as files:
            return Evaluation(self._ask("evaluate", own | files | options))

    def profile(self, *inputs: Data, **options: object) -> Profile:
        """`ptekit profile`: builds the firmware, and estimates what each step costs."""
        with _as_files({"input": inputs}) as files:
            return Profile(self._ask("profile", self._options | files | options))

    def generate(self, folder: PathLike, **options: object) -> Report:
        """`ptekit generate`: writes the model as a C library."""
        return Report(self._ask("generate", self._options | {"output": folder} | options))

    def save(self, path: PathLike) -> None:
        """Writes the .pte or .tflite, which the command takes."""
        suffix = Path(self._name).suffix
        if Path(path).suffix != suffix:
            raise Error(f"{os.fspath(path)}: name a file that ends in {suffix}")
        draft = Path(path).with_name(f".ptekit-{os.getpid()}.tmp")
        draft.write_bytes(self._content)
        draft.replace(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._content, self._name, self._options, self.export_report)

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{each.dtype} {list(each.shape)}" for each in side)
            for side in (self.inputs, self.outputs)
        )
        return f"<ptekit.Model {self._name}: {inputs} -> {outputs}>"


def load(path: PathLike, *, target: str | None = None, **options: object) -> Model:
    """Compiles a .pte, .bpte or .tflite. Further options are flags, such as `board="rp2040"`."""
    file = Path(path)
    if file.suffix in (".py", ".pt2", ".pt", ".pth"):
        raise Error(f"{file}: is not exported yet; give its module to ptekit.export")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise Error(f"{file}: cannot open: {error.strerror}") from None
    return Model(content, file.name, {"target": target, **options}, None)
