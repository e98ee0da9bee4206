import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def ptekit(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Any]:
    """Runs a command in the source folder, and gives its JSON report."""
    build_root = tmp_path_factory.mktemp("build")

    def report(*arguments: str) -> Any:
        command = [os.environ["PTEKIT"], *arguments, "--build-root", str(build_root), "--json"]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return report


@pytest.fixture(scope="session")
def build_bundle(ptekit: Callable[..., Any]) -> Callable[[str], Any]:
    """Builds a bundle of three cases for a board."""
    bundle = "tests/models/bundled_int8/bundled_int8.bpte"
    return lambda board: ptekit("build", bundle, "--board", board)
