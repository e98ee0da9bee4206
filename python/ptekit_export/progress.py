"""Progress on standard error: a line for each step, and a counter where there is a terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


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
