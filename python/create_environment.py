"""`python3 create_environment.py FOLDER` creates the pinned export environment there.

It needs only the standard library. Python and CPU PyTorch come from conda-forge, through
micromamba where that is installed, and else through py-rattler, conda's library on PyPI.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHANNEL = "conda-forge"
RATTLER = "py-rattler==0.30.0"


def conda_packages() -> list[str]:
    lines = (HERE / "conda-packages.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def run(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit(f"this step failed: {' '.join(map(str, command))}")


def pip_install(environment: Path, *arguments: str | Path) -> None:
    quiet = ("--quiet", "--disable-pip-version-check", "--no-warn-script-location")
    run(environment / "bin/python", "-I", "-m", "pip", "install", *quiet, *arguments)


async def install_with_rattler(folder: Path) -> None:
    import rattler  # noqa: PLC0415 - only the temporary environment has it

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([CHANNEL], conda_packages(), virtual_packages=machine)
    await rattler.install(records, folder, execute_link_scripts=False)


def install_conda_packages(folder: Path) -> None:
    if micromamba := shutil.which("micromamba"):
        options = ("--yes", "--quiet", "--override-channels", "--channel", CHANNEL)
        run(micromamba, "create", *options, "--prefix", folder, *conda_packages())
        return
    with tempfile.TemporaryDirectory() as temporary:
        run(sys.executable, "-m", "venv", temporary)
        pip_install(Path(temporary), RATTLER)
        run(Path(temporary) / "bin/python", "-I", __file__, "--with-rattler", folder)


def create(folder: Path) -> None:
    print("setup: installing Python and CPU PyTorch (1 of 2)", file=sys.stderr)
    install_conda_packages(folder)
    print("setup: installing ExecuTorch (2 of 2)", file=sys.stderr)
    options = ("--no-deps", "--root-user-action=ignore")
    pip_install(folder, *options, "--requirement", HERE / "requirements.txt")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--with-rattler", prefix]:
            asyncio.run(install_with_rattler(Path(prefix)))
        case [prefix] if not prefix.startswith("-"):
            create(Path(prefix).absolute())
        case _:
            sys.exit(__doc__)
