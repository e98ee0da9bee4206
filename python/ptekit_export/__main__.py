"""`python -m ptekit_export REQUEST.json RESULT.json`: the interface to ptekit.

The result holds a report and what the model was made from, or an error and its exit code.
"""

import gc
import json
import sys
import traceback
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from . import progress
from .errors import ExportError, Failure, explained
from .request import Request
from .sources import Sources


def answer(request: Request) -> dict[str, object]:
    progress.step("starting PyTorch")
    with explained(
        Failure.TOOL,
        f"{sys.executable} cannot load ExecuTorch's Cortex-M flow",
        "`ptekit export --setup` creates an environment that can.",
    ):
        from .pipeline import export  # noqa: PLC0415 - takes seconds, and may fail

    gc.freeze()  # The collector would walk PyTorch's million objects again and again.
    sources = Sources()
    sources.add_exporter()
    report = export(request, sources)
    return {
        "report": asdict(report),
        "paths": sorted(sources.paths),
        "variables": sorted(sources.variables),
    }


def main(request_file: str, result_file: str) -> None:
    request = Request(**json.loads(Path(request_file).read_text(encoding="utf-8")))
    sys.stdout = sys.stderr  # Standard output is ptekit's.
    try:
        with nullcontext() if request.verbose else progress.quiet_libraries():
            result = answer(request)
    except ExportError as error:
        if request.verbose:
            traceback.print_exc()
        result = {"error": {"message": str(error), "exit_code": int(error.failure)}}
    Path(result_file).write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
