"""The functions that need PyTorch, which is imported only when one of them is called."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Literal

from ._program import TOOL_FAILED, Error, flags, program
from .model import Model
from .reports import Report

if TYPE_CHECKING:
    from torch.nn import Module

_OF_PICTURES = ("mean", "std", "resize", "crop")


@contextmanager
def _exporter() -> Iterator[None]:
    from ptekit_export.errors import ExportError  # noqa: PLC0415
    from ptekit_export.progress import quiet_libraries  # noqa: PLC0415

    try:
        with quiet_libraries():
            yield
    except ExportError as error:
        raise Error(str(error), int(error.failure)) from error.__cause__
    except ModuleNotFoundError as error:
        message = f"exporting needs {error.name}; install it with: pip install 'ptekit[export]'"
        raise Error(message, TOOL_FAILED) from None


def _patterns(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def export(
    module: "Module",
    example: object,
    *,
    calibration: object = None,
    target: str | None = None,
    quantize: bool = True,
    weights: Literal["int8", "int4"] = "int8",
    int16: str | Sequence[str] = (),
    keep_float: str | Sequence[str] = (),
    max_error: float | None = None,
    explain: bool = False,
    **options: object,
) -> Model:
    """Quantises and lowers a copy of the module in this process, and checks it against PyTorch.

    `example` is a tensor, or a tuple or dict of them. `calibration` is a stack of samples, an
    iterable of samples or batches, or a file or folder. Further options are as for `load`.
    """
    if weights not in ("int8", "int4"):
        raise Error(f"weights is 'int8' or 'int4', not {weights!r}")
    for_pictures = {name: options.pop(name, None) for name in _OF_PICTURES}
    is_path = isinstance(calibration, str | os.PathLike)
    npu = re.search(r"ethos-u\d+-\d+", target or "")
    with _exporter():
        from ptekit_export.in_memory import export_module  # noqa: PLC0415

        content, report = export_module(
            module,
            example,
            None if is_path else calibration,
            ptekit=program(),
            method=options.get("method", "forward"),
            backend="ethos-u" if npu else "cortex-m",
            npu=npu.group() if npu else "",
            system_config=options.get("system_config", ""),
            memory_mode=options.get("memory_mode", ""),
            config=options.get("config"),
            quantize=quantize,
            calibration=str(calibration) if is_path else None,
            picture_flags=flags(for_pictures),
            calibrate_on_example=options.pop("calibrate_on_example", False),
            max_error=max_error,
            int4=["*"] * (weights == "int4"),
            int16=_patterns(int16),
            keep_float=_patterns(keep_float),
            explain=explain,
        )
    for message in report.warnings:
        warnings.warn(message, stacklevel=2)
    return Model(content, "model.pte", {"target": target, **options}, Report(asdict(report)))


def prepare_qat(
    module: "Module", example: object, *, weights: Literal["int8", "int4"] = "int8"
) -> "Module":
    """A copy of a trained module that rounds as the firmware will. Train it, then `export` it."""
    if weights not in ("int8", "int4"):
        raise Error(f"weights is 'int8' or 'int4', not {weights!r}")
    with _exporter():
        from ptekit_export.in_memory import prepare_for_training  # noqa: PLC0415

        return prepare_for_training(module, example, 4 if weights == "int4" else 8)
