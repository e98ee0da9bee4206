"""Progress on standard error: a line for each step, and a counter where there is a terminal."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """PyTorch and ExecuTorch warn of much that concerns only their own developers."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


def step(text: str) -> None:
    print(f"export: {text}", file=sys.stderr, flush=True)


def counted(text: str, items: Sequence[T]) -> Iterator[T]:
    step(text)
    live = sys.stderr.isatty()
    for done, item in enumerate(items):
        if live:
            print(f"\r  {done} of {len(items)}", end="", file=sys.stderr, flush=True)
        yield item
    if live:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
