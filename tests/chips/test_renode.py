"""The shipped parts on Renode's models of them, or of their nearest relatives."""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest


def memory(name: str, address: int, size: int) -> str:
    return f"{name}: Memory.MappedMemory @ sysbus {address:#x} {{ size: {size:#x} }}"


def ready_at_once(name: str, address: int, followers: dict[int, tuple[int, int]]) -> str:
    """Registers in which status bits follow at once: by offset, a mask and how far to shift it."""
    return f"""{name}: Python.PythonPeripheral @ sysbus {address:#x}
    size: 0x400
    initable: true
    script: '''
if request.IsInit:
    values = {{}}
elif request.IsWrite:
    values[request.Offset] = request.Value
else:
    mask, shift = {followers}.get(request.Offset, (0, 0))
    value = values.get(request.Offset, 0)
    request.Value = value | (value & mask) << shift
'''"""


@dataclass
class Platform:
    name: str
    uart: str
    flash: int = 0x08000000
    additions: tuple[str, ...] = ()  # for what Renode's model lacks
    commands: tuple[str, ...] = ()


PLL = (1 << 24, 1)
SWITCH = (3, 2)
STM32U5 = Platform(
    "stm32l552",
    "usart1",
    additions=(ready_at_once("rcc", 0x46020C00, {0: PLL, 0x1C: SWITCH}),),
    commands=('sysbus Tag <0x4602080c 4> "PWR_VOSR" 0xc000',),
)
PLATFORMS = {
    "nrf52840": Platform("nrf52840", "uart0", flash=0),
    "stm32f407": Platform("stm32f4", "usart2", additions=(memory("ccm", 0x10000000, 0x10000),)),
    "stm32f746": Platform("stm32f746", "usart3"),
    "stm32g0b1": Platform("stm32g0", "usart2"),
    "stm32h743": Platform(
        "stm32h743", "usart3", commands=('sysbus Tag <0x58024804 4> "PWR_CSR1" 0x2000',)
    ),
    "stm32l4r5": Platform(
        "stm32l552", "lpuart1", additions=(ready_at_once("rcc", 0x40021000, {0: PLL, 8: SWITCH}),)
    ),
    "stm32u575": STM32U5,
    "stm32u585": STM32U5,
    # These have no model of their own, or no boot ROM.
    "nrf5340": Platform(
        "stm32l552",
        "uarte",
        flash=0,
        additions=(
            memory("code", 0, 0x100000),
            "clock: Miscellaneous.NRF_CLOCK @ sysbus 0x50005000",
            "uarte: UART.NRF52840_UART @ sysbus 0x50008000 { easyDMA: true }",
        ),
    ),
    "imxrt1062": Platform(
        "imxrt1064",
        "lpuart1",
        flash=0x60002000,
        additions=("flex_spi: @ none", memory("nor", 0x60000000, 0x800000)),
    ),
}


def machine_script(folder: Path, board: str, platform: Platform) -> list[str]:
    lines = [f'using "{folder}/platforms/cpus/{platform.name}.repl"', *platform.additions]
    (folder / f"{board}.repl").write_text("\n\n".join(lines) + "\n")
    return ["mach create", f"machine LoadPlatformDescription @{board}.repl", *platform.commands]


@contextmanager
def renode(folder: Path, script: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    prefix = Path(os.environ["RENODE_PREFIX"])
    for part in ("platforms", "scripts"):
        shutil.copytree(prefix / "share/renode-cli" / part, folder / part)
    for description in folder.glob("platforms/cpus/*.repl"):  # ApplySVD would download a file
        description.write_text(
            re.sub("ApplySVD .*", 'Tag <0xfffffff0 4> "none"', description.read_text())
        )
    (folder / "test.resc").write_text("\n".join(["logLevel 3", *script, ""]))
    environment = {
        "CONDA_PREFIX": str(prefix),
        "DOTNET_ROOT": str(prefix / "lib/dotnet"),
        "XDG_CONFIG_HOME": str(folder),
    }
    command = [str(prefix / "bin/renode"), "--disable-gui", "--console", "--plain", "test.resc"]
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stdin=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def consoles(
    build_bundle: Callable[[str], Any], tmp_path_factory: pytest.TempPathFactory
) -> dict[str, str]:
    """What each board prints after a reset. Renode is slow to start, so one run does them all."""
    folder = tmp_path_factory.mktemp("renode")
    script = []
    for board, platform in PLATFORMS.items():
        shutil.copy(build_bundle(board)["hex"], folder / f"{board}.hex")
        script += [
            *machine_script(folder, board, platform),
            f"{platform.uart} CreateFileBackend @{folder}/{board}.txt true",
            f"sysbus LoadHEX @{board}.hex",
            f"cpu VectorTableOffset {platform.flash:#x}",
            'emulation RunFor "0.1"',
            "Clear",
        ]
    with renode(folder, [*script, "quit"]) as process:
        process.communicate(b"quit\n", timeout=240)
    return {path.stem: path.read_text() for path in folder.glob("*.txt")}


@pytest.mark.parametrize("board", PLATFORMS)
def test_it_boots_and_prints_its_verdict(consoles: dict[str, str], board: str) -> None:
    assert re.findall(r"index\[(\d)\] Test_result: PASS", consoles[board]) == ["0", "1", "2"]


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    for _ in range(1200):
        assert process.poll() is None
        with socket.socket() as attempt:
            try:
                attempt.bind(("127.0.0.1", port))
            except OSError:
                return
        time.sleep(0.1)
    pytest.fail("Renode's GDB server did not start")


def test_ds_cnn_passes_through_its_gdb_server(ptekit: Callable[..., Any], tmp_path: Path) -> None:
    counter = "dwt: Miscellaneous.DWT @ sysbus 0xe0001000 { frequency: 64000000 }"
    platform = Platform("nrf52840", "uart0", additions=(counter,))
    script = [*machine_script(tmp_path, "nrf52840", platform), "machine StartGdbServer 3333"]
    model = "examples/ds_cnn"
    with renode(tmp_path, script) as process:
        wait_for_port(3333, process)
        for _ in range(2):  # from a blank chip, and from what a run leaves
            report = ptekit(
                *("profile", f"{model}/ds_cnn.pte", "--board", "nrf52840"),
                *("--input", f"{model}/in.npy", "--expect", f"{model}/out.npy"),
                *("--probe", "127.0.0.1:3333", "--timeout", "120"),
            )
            assert report["status"] == "pass"
            steps = [step["measured"]["cycles"] for step in report["steps"]]
            assert report["measured"]["cycles"] == sum(steps) > 0
