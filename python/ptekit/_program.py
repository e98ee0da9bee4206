"""Finds and starts the ptekit program."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any

BAD_INPUT = 2
TOOL_FAILED = 4


class Error(Exception):
    """What the command would print, with the code that it would exit with."""

    def __init__(self, message: str, exit_code: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@cache
def _installed_beside() -> str | None:
    try:
        files = metadata.files("ptekit") or []
    except metadata.PackageNotFoundError:
        return None
    paths = (str(file.locate()) for file in files if file.parts[-2:] == ("bin", "ptekit"))
    return next(map(os.path.abspath, filter(os.path.exists, paths)), None)


def program() -> str:
    name = os.environ.get("PTEKIT") or _installed_beside() or "ptekit"
    found = shutil.which(name)
    if found is None:
        raise Error(
            f"cannot find the program {name}; install ptekit with pip, or name it in PTEKIT",
            TOOL_FAILED,
        )
    return os.path.abspath(found)


def flags(options: Mapping[str, object]) -> list[str]:
    """`max_ram="16K"` is `--max-ram=16K`, True is a bare flag, and a list repeats one."""
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        values = given if isinstance(given, list) else [given]
        for value in values:
            if value is True:
                words.append(flag)
            elif isinstance(value, tuple):
                words.append(f"{flag}={','.join(map(str, value))}")
            elif value is not None and value is not False:
                words.append(f"{flag}={value}")
    return words


def ask(subcommand: str, model: str, options: Mapping[str, object]) -> dict[str, Any]:
    """The command's JSON report. Its progress and warnings go where a notebook shows them."""
    command = [program(), subcommand, model, *flags(options), "--json"]
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        assert process.stderr is not None
        try:
            for line in process.stderr:
                if line.startswith("ptekit: error:"):
                    process.stderr.read()  # The exception will tell it.
                else:
                    sys.stderr.write(line)
        except BaseException:
            process.kill()
            raise
        code = process.wait()
        output.seek(0)
        text = output.read()
    if not text:
        raise Error(f"ptekit ended with status {code} and no report", TOOL_FAILED)
    report: dict[str, Any] = json.loads(text)
    if report.get("error"):
        raise Error(report["error"]["message"], code)
    return report
