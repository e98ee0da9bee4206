"""Runs the shell commands of the tutorial, as a reader would from a checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import PTEKIT, ROOT


def test_the_tutorial_works_as_written():
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    Path("examples").symlink_to(ROOT / "examples")
    path = f"{Path(PTEKIT).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-e", "-c", commands],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "PATH": path},
    )
    print(done.stdout)
    assert done.returncode == 0

    # The float form that `evaluate` exports reads as many digits as PyTorch itself.
    in_pytorch = re.search(r"reads (\d+) of 360", done.stdout)[1]
    assert re.search(rf"float top-1 .*, {in_pytorch} of 360", done.stdout)
    for words in ("PASS on host", "error alone", "ms at 64 MHz", "self-test: ok", "run: ok"):
        assert words in page
        assert words in done.stdout
