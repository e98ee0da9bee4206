"""Runs Vela, which compiles a TOSA graph to an Ethos-U command stream.

Vela reads a system config and a memory mode from .ini files. Both are resolved here and handed over
in a file of their own, so that a vendor's file may lie anywhere, may build on Arm's sections, and
gets a clear error for a wrong name.
"""

import configparser
import re
import sys
import tempfile
from dataclasses import dataclass
from importlib import util
from pathlib import Path

from executorch.backends.arm.arm_vela import vela_compile

from .errors import ExportError, Failure, explained
from .native_output import output_to

Section = dict[str, str]

# The system config and the memory mode of each family, unless the user names others.
_DEFAULTS = {
    "ethos-u55": ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "ethos-u65": ("Ethos_U65_High_End", "Dedicated_Sram_384KB"),
    "ethos-u85": ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB"),
}
_USUAL_CACHE = 384 << 10


@dataclass(frozen=True)
class Settings:
    npu: str
    system_config: str
    memory_mode: str
    ini: str  # Those two sections, with all that they inherit.


def _arm_config() -> Path:
    spec = util.find_spec("ethosu")
    for folder in (spec and spec.submodule_search_locations) or ():
        if (path := Path(folder, "config_files/Arm/vela.ini")).is_file():
            return path
    raise ExportError(
        Failure.TOOL,
        f"{sys.executable} lacks Vela, which compiles for the Ethos-U; install ethos-u-vela "
        "there, or use --setup for a pinned environment",
    )


def _read_sections(path: Path) -> dict[str, Section]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    parser.optionxform = str  # type: ignore[assignment,method-assign]  # Vela minds the case.
    with explained(Failure.BAD_INPUT, f"{path} is not a readable .ini file"):
        parser.read_string(path.read_text(encoding="utf-8-sig"), str(path))
    return {name: dict(parser[name]) for name in parser.sections()}


def _flattened(sections: dict[str, Section], name: str, heirs: tuple[str, ...] = ()) -> Section:
    if name in heirs:
        raise ExportError(Failure.BAD_INPUT, f"Vela's [{name}] inherits from itself")
    if name not in sections:
        kind = name.partition(".")[0] + "."
        known = ", ".join(other.removeprefix(kind) for other in sections if other.startswith(kind))
        raise ExportError(
            Failure.BAD_INPUT,
            f"Vela has no [{name}]; choose among {known}, or name its file with --config",
        )
    own = dict(sections[name])
    parent = own.pop("inherit", None)
    return {**_flattened(sections, parent, (*heirs, name)), **own} if parent else own


def resolve(
    npu: str,
    system_config: str = "",
    memory_mode: str = "",
    config: str | None = None,
    sram: int | None = None,
) -> Settings:
    usual_system, usual_mode = _DEFAULTS[npu.rpartition("-")[0]]
    if usual_mode.startswith("Dedicated") and sram is not None and sram < _USUAL_CACHE:
        usual_mode = f"Dedicated_Sram_{max(sram >> 10, 1)}KB"
    system_config, memory_mode = system_config or usual_system, memory_mode or usual_mode
    sections = _read_sections(_arm_config())
    if sized := re.fullmatch(r"Dedicated_Sram_(\d+)(KB|MB)", memory_mode):
        size = int(sized[1]) << (10 if sized[2] == "KB" else 20)
        sections[f"Memory_Mode.{memory_mode}"] = {
            "inherit": "Memory_Mode.Dedicated_Sram",
            "arena_cache_size": str(size),
        }
    if config is not None:
        sections.update(_read_sections(Path(config)))

    names = f"System_Config.{system_config}", f"Memory_Mode.{memory_mode}"
    chosen = {name: _flattened(sections, name) for name in names}
    if any(character.isspace() for character in system_config + memory_mode):
        raise ExportError(Failure.BAD_INPUT, "ExecuTorch cannot pass a name with a space to Vela")
    if npu.startswith("ethos-u55") and chosen[names[1]].get("arena_mem_area") == "Axi1":
        raise ExportError(
            Failure.BAD_INPUT,
            f"{memory_mode} puts the scratch in external memory, which an Ethos-U55 can only "
            "read; choose Shared_Sram or Sram_Only",
        )
    mode = chosen[names[1]]
    # A cache of a named size stays, since the firmware reads its size from that name.
    if sram is not None and mode.get("arena_mem_area") == mode.get("cache_mem_area"):
        mode["arena_cache_size"] = str(min(sram, int(mode.get("arena_cache_size", sram))))
    ini = "".join(
        f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in section.items())
        for name, section in chosen.items()
    )
    return Settings(npu, system_config, memory_mode, ini)


def compile_graph(tosa: bytes, settings: Settings, verbose: bool = False) -> bytes:
    """The blob of an Ethos-U delegate."""
    with tempfile.TemporaryDirectory() as folder:
        ini, log = Path(folder, "settings.ini"), Path(folder, "log")
        ini.write_text(settings.ini, encoding="utf-8")
        flags = [
            f"--accelerator-config={settings.npu}",
            f"--config={ini}",
            f"--system-config={settings.system_config}",
            f"--memory-mode={settings.memory_mode}",
            "--output-format=raw",
            "--verbose-cycle-estimate",
        ]
        try:
            with output_to(log):
                result = vela_compile(tosa, flags)
        except (Exception, SystemExit) as error:
            said = log.read_text(errors="replace").strip().splitlines()
            complaints = [line for line in said if re.match(r"\s*(error|warning)", line, re.I)]
            cause = "\n".join(complaints[-5:]) or f"{type(error).__name__}: {error}"
            raise ExportError(
                Failure.UNSUPPORTED,
                f"Vela cannot compile the model for {settings.npu}: {cause}\n"
                "--export-log shows all that it said.",
            ) from error
        finally:
            if verbose:
                sys.stderr.write(log.read_text(errors="replace"))
    return bytes(result.processed_bytes)
