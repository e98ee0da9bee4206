"""The RP2040's own boot ROM starts the .uf2 file, on an emulator."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.rp2040 import RP2040

FLASH = 0x10000000
HARD_FAULT = 3


def flash_of(uf2: bytes) -> bytearray:
    flash = bytearray(b"\xff" * (2 << 20))
    for block in range(0, len(uf2), 512):
        address, size = struct.unpack_from("<II", uf2, block + 12)
        flash[address - FLASH : address - FLASH + size] = uf2[block + 32 : block + 32 + size]
    return flash


def console_after_reset(flash: bytearray, instructions: int) -> str:
    chip = RP2040()
    chip.load_bootrom(BOOTROM_B1)
    chip.flash[: len(flash)] = flash
    chip.qspi[1].set_input_value(True)  # BOOTSEL is not pressed
    console = bytearray()
    chip.uart[0].on_byte = console.append
    breaks: list[int] = []
    chip.on_break = breaks.append
    chip.core.reset()
    for _ in range(instructions):
        chip.step()
        if breaks:  # Without a debugger, the chip faults at a BKPT.
            breaks.clear()
            chip.core.pc -= 2
            chip.core.exception_entry(HARD_FAULT)
        if chip.core.waiting:
            break
    return console.decode()


def test_the_rom_boots_it_and_it_prints_its_verdict(build_bundle: Callable[[str], Any]) -> None:
    flash = flash_of(Path(build_bundle("rp2040")["uf2"]).read_bytes())
    verdict = "".join(f"TEST: BundleIO index[{k}] Test_result: PASS\r\n" for k in range(3))
    assert console_after_reset(flash, 20_000_000) == verdict

    flash[200] ^= 1  # in the second stage's padding, which only the ROM's check reads
    assert console_after_reset(flash, 2_000_000) == ""
