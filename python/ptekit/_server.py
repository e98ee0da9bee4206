"""A ptekit process that holds a compiled model. src/driver/evaluate/for_python.h has its words."""

import io
import json
import os
import struct
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._program import BAD_INPUT, TOOL_FAILED, Error, program

_HEAD = struct.Struct("<qq")


@lru_cache
def _npy_header(dtype: str, shape: tuple[int, ...]) -> bytes:
    """Writing it takes longer than a small model's call."""
    file, fields = io.BytesIO(), {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, fields)  # type: ignore[no-untyped-call,unused-ignore]
    return file.getvalue()


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # A forked worker must leave its parent's alone.
        process.kill()
        process.communicate()


class Server:
    def __init__(self, model: str, flags: list[str]) -> None:
        self.owner = os.getpid()
        with tempfile.TemporaryFile() as errors:
            self._process = subprocess.Popen(
                [program(), "evaluate", model, *flags, "--serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # Interrupting a notebook's cell must not end it.
            )
            self.stop = weakref.finalize(self, _stop, self._process, self.owner)
            try:
                self.description: dict[str, Any] = json.loads(self._exchange(b"")[1])
            except Error as error:
                self.stop()
                errors.seek(0)
                said = errors.read().decode(errors="replace").rpartition("ptekit: error: ")
                raise (Error(said[2].strip(), BAD_INPUT) if said[1] else error) from None

    def ask(self, inputs: Sequence[NDArray[Any]]) -> tuple[int, bytes]:
        """How many calls the inputs held, and their outputs. No inputs reset the state."""
        parts = [_HEAD.pack(len(inputs), 0)]
        for array in inputs:
            header = _npy_header(array.dtype.str, array.shape)
            parts += [_HEAD.pack(0, len(header) + array.nbytes), header, array.tobytes()]
        return self._exchange(b"".join(parts))

    def _exchange(self, request: bytes) -> tuple[int, bytes]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        try:
            requests.write(request)
            requests.flush()
            code, size = _HEAD.unpack(replies.read(_HEAD.size))
            reply = replies.read(size)
        except BaseException as error:
            self.stop()  # Its next reply would be taken for that of another request.
            if isinstance(error, OSError | struct.error):
                raise Error("the ptekit process has ended", TOOL_FAILED) from None
            raise
        if code < 0:
            raise Error(reply.decode(errors="replace"), -code)
        return code, reply
