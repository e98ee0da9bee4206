"""The commands' JSON reports, with their main figures as attributes and tables for notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _cell(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class _Table:
    title: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()

    def text(self) -> str:
        lines = [list(self.headings), *([*map(_cell, row)] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ("  ".join(map(str.rjust, line, widths)) for line in lines)
        return "\n".join([self.title, *body]).rstrip()

    def html(self) -> str:
        def row(tag: str, cells: Sequence[object]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(_cell(c))}</{tag}>' for c in cells)}</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        table = f"<table><thead>{row('th', self.headings)}</thead><tbody>{body}</tbody></table>"
        return f"<p>{escape(self.title)}</p>{table}"


class Report(Mapping[str, Any]):
    """Has the keys of the command's `--json`."""

    def __init__(self, json: Mapping[str, Any]) -> None:
        self._json = dict(json)

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        return self._json[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._json)

    def __len__(self) -> int:
        return len(self._json)

    @property
    def passed(self) -> bool:
        """Whether every budget was met."""
        return self.get("status") != "fail"

    def _table(self) -> _Table:
        plain = [item for item in self.items() if isinstance(item[1], str | int | float)]
        return _Table(type(self).__name__, ("key", "value"), plain)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


class Evaluation(Report):
    def _of_classifier(self, key: str) -> Any:  # noqa: ANN401
        if self[key] is None:
            raise AttributeError(f"there is no {key} without a class for each sample")
        return self[key]

    @property
    def samples(self) -> int:
        return int(self["samples"])

    @property
    def correct(self) -> int:
        return int(self._of_classifier("correct"))

    @property
    def accuracy(self) -> float:
        """Top-1, from 0 to 1."""
        return float(self._of_classifier("accuracy"))

    @property
    def confusion(self) -> NDArray[np.int64]:
        """A row for each label, and a column for each prediction."""
        return np.array(self._of_classifier("confusion"), np.int64)

    def _table(self) -> _Table:
        if self["classes"] is None:
            errors = self["regression"] or self["reference"]["distance"]
            return _Table(f"{self.samples:,} samples", ("figure", "value"), list(errors.items()))
        title = f"top-1 {self.accuracy:.2%}, {self.correct:,} of {self.samples:,}"
        if reference := self["reference"]:
            title += f"; {reference['name']} {reference['accuracy']:.2%}"
            title += f", {reference['flipped']:,} flipped"
        rows = [
            (each["name"], each["samples"], f"{each['recall']:.1%}" if each["samples"] else None)
            for each in self["classes"]
        ]
        return _Table(title, ("class", "samples", "recall"), rows)


class Profile(Report):
    @property
    def steps(self) -> list[dict[str, Any]]:
        """`pandas.DataFrame` takes them as they are."""
        return list(self["steps"])

    @property
    def cycles(self) -> int | None:
        """An estimate; none on the host."""
        cycles: int | None = self["cycles"]
        return cycles

    @property
    def milliseconds(self) -> float | None:
        """An estimate; none without a board or a clock."""
        milliseconds: float | None = self["milliseconds"]
        return milliseconds

    def _table(self) -> _Table:
        figures = [f"{self.milliseconds:.3g} ms"] if self.milliseconds else []
        figures += [f"{self.cycles:,} cycles (estimated)"] if self.cycles else []
        figures += [f"flash {self['flash']['code'] + self['flash']['model']:,} bytes"]
        figures += [f"RAM {self['ram']['total']:,} bytes"]
        keys = ("operator", "kernel", "output_shape", "macs", "cycles")
        rows = [(index, *map(step.get, keys)) for index, step in enumerate(self.steps)]
        headings = ("step", "operator", "kernel", "output", "MACs", "cycles")
        return _Table(f"{self['target']}: {', '.join(figures)}", headings, rows)
