"""What ptekit asks for. src/export/export.cpp writes these fields as JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Request:
    model: str  # A file, or the name of a built-in model.
    output: str
    method: str = "forward"
    ptekit: str = "ptekit"  # The program, which runs the written file.
    backend: str = "cortex-m"
    npu: str = ""  # Such as "ethos-u55-128". The next three are Vela's, and empty for its usual.
    system_config: str = ""
    memory_mode: str = ""
    config: str | None = None
    sram: int | None = None  # The bytes that the board or the budget leaves Vela.
    check_npu: bool = True
    tosa_spec: str = ""  # Such as "TOSA-1.0+INT".
    quantize: bool = True
    example_input: str | None = None
    calibration: str | None = None
    picture_flags: list[str] = field(default_factory=list)  # With which ptekit reads those samples.
    calibrate_on_example: bool = False  # If there are no samples.
    cases: int = 0  # The most cases to bundle; 0 writes a plain .pte.
    max_error: float | None = None
    int4: list[str] = field(default_factory=list)  # These three are patterns of module names.
    int16: list[str] = field(default_factory=list)
    keep_float: list[str] = field(default_factory=list)
    explain: bool = False
    verbose: bool = False
