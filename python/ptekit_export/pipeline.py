"""The export, step by step: load, lower, run the file beside PyTorch, write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module, metadata
from pathlib import Path

from executorch.version import __version__ as executorch_version

from . import audit, compare, cortex_m, host, progress, serialize
from .errors import ExportError, Failure, explained
from .lowering import LayerReport, Lowered, lower_to_portable
from .model import Model, load
from .programs import Outputs, Sample, has_state, is_quantized, run
from .request import Request
from .samples import CALLS_FOR_STATE, is_same, spread, unlike, varied
from .sources import Sources
from .variation import RUINED

_Lower = Callable[[Model, list[Sample], Request], Lowered]


@dataclass(frozen=True)
class Backend:
    """A module whose `lower` quantises and lowers. Only the one in use is imported: it is slow."""

    module: str
    takes_float: bool = False  # Else a float model gets the portable operators.
    has_firmware: bool = True  # Else ptekit has no kernels for its delegates.


# Another backend is one more entry here and in src/export/export.cpp.
BACKENDS = {
    "cortex-m": Backend("cortex_m"),
    "ethos-u": Backend("ethos_u"),
    "tosa": Backend("tosa", takes_float=True, has_firmware=False),
    "vgf": Backend("vgf", takes_float=True, has_firmware=False),
}
_MOST_COMPARED = 32
_WORST_SHOWN = 3


@dataclass(frozen=True)
class Report:
    executorch: str
    vela: str
    quantized: bool
    activation_bits: int
    calibration_samples: int
    calibrated_on_example: bool
    compared_samples: int
    ran_file: bool
    cases: int
    outputs: list[compare.OutputError]
    float_operators: dict[str, int]
    raised: dict[str, str]
    on_core: dict[str, str]
    layers: list[LayerReport]
    warnings: list[str]


def _lower(model: Model, samples: list[Sample], request: Request) -> Lowered:
    backend = BACKENDS[request.backend]
    chooses = backend.has_firmware and not is_quantized(model.program)
    if (request.int4 or request.int16 or request.keep_float or request.explain) and not chooses:
        raise ExportError(
            Failure.UNSUPPORTED,
            "--int16, --keep-float, --weights and --explain are for a model that is not quantised "
            "yet, and for a Cortex-M or an Ethos-U; leave them out",
        )
    way_out = "`ptekit export --setup` creates an environment that can."
    with explained(Failure.TOOL, f"this Python cannot load the {request.backend} flow", way_out):
        lower: _Lower = import_module(f".{backend.module}", __package__).lower
    if request.quantize or is_quantized(model.program):
        way_out = "--float exports without quantising; --export-log shows the whole trace."
        with explained(Failure.UNSUPPORTED, "ExecuTorch cannot lower the model to int8", way_out):
            lowered = lower(model, samples, request)
        audit.refuse_raw_arithmetic(lowered.edge.exported_program())
        return lowered
    progress.step("lowering to float operators")
    with explained(Failure.UNSUPPORTED, "ExecuTorch cannot lower the model"):
        if backend.takes_float:
            return lower(model, samples, request)
        return lower_to_portable(cortex_m.with_loops(model))


def _calibration(model: Model, request: Request) -> list[Sample]:
    """The samples that set the int8 ranges; none if there are no ranges to set."""
    has_integers = "INT" in (request.tosa_spec.upper() or "INT")
    if not request.quantize or not has_integers or is_quantized(model.program):
        return []
    if not model.calibration and not request.calibrate_on_example:
        raise ExportError(
            Failure.BAD_INPUT,
            "int8 needs samples of real inputs, since values outside their range saturate. Define "
            "CalibrationInputs or give --calibration; --float needs none, and "
            "--calibrate-on-example takes the example input's range for all",
        )
    return model.calibration or _example_calls(model)


def _example_calls(model: Model) -> list[Sample]:
    return [model.example] * (CALLS_FOR_STATE if has_state(model.program) else 1)


def _compared_runs(model: Model, quantized: bool) -> list[list[Sample]]:
    """Each is calls in a row from the initial state. The first call is the example."""
    example, samples = model.example, model.calibration
    if not samples:  # Other inputs would be outside an int8 model's ranges.
        return [_example_calls(model) if quantized else [example, *varied(example)]]
    if not has_state(model.program):
        samples = [samples[index] for index in spread(len(samples), _MOST_COMPARED)]
    samples = samples[:_MOST_COMPARED]
    return [samples] if is_same(samples[0], example) else [[example], samples]


class _Runner:
    """Runs the written file or, where ptekit cannot, ExecuTorch's reference of what it holds."""

    def __init__(self, pte: bytes, lowered: Lowered, request: Request) -> None:
        self.pte, self.lowered, self.request = pte, lowered, request
        self.runs_file = BACKENDS[request.backend].has_firmware

    def __call__(self, samples: list[Sample]) -> list[Outputs]:
        if self.runs_file:
            try:
                return host.run_file(self.pte, samples, self.request)
            except host.CannotRunError as error:
                self.runs_file = False
                self.lowered.warnings.append(
                    f"ptekit cannot run the file, so ExecuTorch's reference was compared: {error}"
                )
        with explained(Failure.MISMATCH, "the lowered program fails where the model runs"):
            return self.lowered.simulate(samples)

    def float_operators(self, example: Sample) -> dict[str, int]:
        """Which those are is for ptekit's passes to say."""
        if self.runs_file:
            return host.float_operators(self.pte, example, self.request)
        return audit.float_operators(self.lowered.edge.exported_program())


@contextmanager
def _naming_worst_layers(lowered: Lowered) -> Iterator[None]:
    try:
        yield
    except ExportError as error:
        rows = sorted(lowered.explain(), key=lambda row: -row.error_alone)[:_WORST_SHOWN]
        lines = [
            f"\n  {row.name}: {row.error_alone:.1%} if it alone is quantised; it is "
            f"{row.precision}, and {row.clipped:.1%} of its values "
            f"from {row.lowest:.3g} to {row.highest:.3g} are clipped"
            for row in rows
        ]
        heading = "\nThese layers cost most; --explain with --max-error shows all:" * bool(rows)
        raise ExportError(error.failure, f"{error}{heading}{''.join(lines)}") from error


def _compare(
    model: Model,
    lowered: Lowered,
    runner: _Runner,
    runs: list[list[Sample]],
    max_error: float | None,
) -> list[compare.OutputError]:
    def results(program: Callable[[list[Sample]], list[Outputs]]) -> list[Outputs]:
        return [outputs for calls in runs for outputs in program(calls)]

    progress.step("comparing with PyTorch")
    assert model.eager is not None
    expected, actual = results(model.eager.run), results(runner)
    if lowered.quantized is None:
        errors = compare.measure(expected, actual, expected, [])
    else:
        with explained(Failure.MISMATCH, "the quantised program fails where the model runs"):
            ideal = results(partial(run, lowered.quantized))
        errors = compare.measure(expected, actual, ideal, compare.output_steps(lowered.quantized))
        if model.calibration and (how := unlike(model.example, model.calibration)):
            compare.judge_example(expected, actual, max_error, how)
    compare.judge(errors, max_error, lowered.quantized is not None)
    return errors


def _warnings(
    errors: list[compare.OutputError], float_operators: dict[str, int], on_example: bool
) -> list[str]:
    warnings = [
        f"output {index} is {error.relative:.1%} away from PyTorch's; check its accuracy"
        for index, error in enumerate(errors)
        if error.relative > compare.DEFAULT_MAX_ERROR
    ]
    warnings += [
        f"output {index} no longer follows the input{error.worst_part}"
        for index, error in enumerate(errors)
        if error.variation_lost > RUINED
    ]
    if on_example:
        warnings.append(
            "calibrated on the example input alone, so other inputs may saturate; "
            "give --calibration or define CalibrationInputs"
        )
    if float_operators:
        names = ", ".join(f"{name} ({count})" for name, count in float_operators.items())
        warnings.append(f"these operators stay in float, which is slower: {names}")
    return warnings


def export(request: Request, sources: Sources) -> Report:
    progress.step("loading the model")
    with sources.recording():
        model = load(request, sources)
    if request.config is not None:
        sources.add(request.config)
    return export_loaded(model, request)


def export_loaded(model: Model, request: Request) -> Report:
    if model.has_int4_weights and request.quantize:
        request = replace(request, int4=["*"])
    calibration = _calibration(model, request)
    on_example = bool(calibration) and not model.calibration

    lowered = _lower(model, calibration or _example_calls(model), request)
    quantized = lowered.quantized is not None

    progress.step("writing the program")
    with explained(Failure.UNSUPPORTED, "ExecuTorch cannot write the program"):
        program = serialize.to_program(lowered.edge, request.method)
        data = program.buffer
    runner = _Runner(data, lowered, request)
    runs = _compared_runs(model, quantized)
    with _naming_worst_layers(lowered):
        errors = _compare(model, lowered, runner, runs, request.max_error)
    float_operators = runner.float_operators(model.example) if quantized else {}

    others = spread(len(model.calibration), request.cases - 1)
    cases = [model.example, *(model.calibration[index] for index in others)][: request.cases]
    if cases:
        with explained(Failure.UNSUPPORTED, "ExecuTorch cannot write the bundle"):
            data = serialize.to_bundle(program, cases, runner(cases))
    with explained(Failure.TOOL, f"cannot write {request.output}"):
        Path(request.output).write_bytes(data)

    return Report(
        executorch=executorch_version.partition("+")[0],
        vela=metadata.version("ethos-u-vela") if request.backend == "ethos-u" else "",
        quantized=quantized,
        activation_bits=audit.activation_bits(lowered.quantized),
        calibration_samples=len(calibration),
        calibrated_on_example=on_example,
        compared_samples=sum(map(len, runs)),
        ran_file=runner.runs_file,
        cases=len(cases),
        outputs=errors,
        float_operators=float_operators,
        raised=lowered.raised,
        on_core=lowered.on_core,
        layers=lowered.explain() if request.explain else [],
        warnings=_warnings(errors, float_operators, on_example)
        + lowered.warnings
        + audit.nothing_delegated(lowered.edge.exported_program(), request),
    )
