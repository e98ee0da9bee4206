"""Runs a flash image on an emulated RP2040, and shows the first two lines from its UART."""

import sys
import time
from pathlib import Path

from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.simulator import Simulator

FLASH = 0x10000000
SECONDS = 200


def main() -> None:
    simulator = Simulator()
    chip = simulator.rp2040
    chip.load_bootrom(BOOTROM_B1)
    image = Path(sys.argv[1]).read_bytes()
    chip.flash[: len(image)] = image
    chip.core.pc = FLASH
    sent = bytearray()
    chip.uart[0].on_byte = sent.append

    deadline = time.monotonic() + SECONDS
    while sent.count(b"\n") < 2 and time.monotonic() < deadline:
        simulator.clock.tick(8 * chip.core.execute_instruction())  # nanoseconds, at 125 MHz
    print(sent.decode(errors="replace").replace("\r", ""), end="")


if __name__ == "__main__":
    main()
