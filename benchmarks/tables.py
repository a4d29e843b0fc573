"""Markdown tables, printed row by row, and the verdicts that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

Cell = str | float


def figure(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,.{0 if abs(cell) >= 100 else 1 if abs(cell) >= 10 else 2}f}"


class Table:
    def __init__(self, title: str, columns: Sequence[str]):
        self.columns: dict[str, dict[str, float]] = {name: {} for name in columns}
        print(f"\n### {title}\n")
        self.print_row("", columns)
        print("|---|" + "--:|" * len(columns))

    @staticmethod
    def print_row(label: str, cells: Sequence[Cell]) -> None:
        print(f"| {label} | " + " | ".join(map(figure, cells)) + " |", flush=True)

    def add(self, label: str, cells: Sequence[float]) -> None:
        for column, cell in zip(self.columns.values(), cells, strict=True):
            column[label] = cell
        self.print_row(label, cells)

    def mean(self, column: str) -> float:
        return geometric_mean(self.columns[column].values())

    def add_means(self) -> None:
        self.print_row("**geometric mean**", [self.mean(column) for column in self.columns])

    def worst(self, column: str) -> tuple[str, float]:
        return max(self.columns[column].items(), key=lambda item: item[1])


@dataclass(frozen=True)
class Verdict:
    subject: str
    measured: float
    at_most: float | None = None
    at_least: float | None = None

    def cells(self) -> list[Cell]:
        if self.at_most is not None:
            target, holds = f"at most {self.at_most:g}", self.measured <= self.at_most
        else:
            assert self.at_least is not None
            target, holds = f"at least {self.at_least:g}", self.measured >= self.at_least
        return [target, self.measured, "yes" if holds else "**no**"]


def print_verdicts(verdicts: Sequence[Verdict]) -> None:
    table = Table("Against the targets", ["target", "measured", "holds"])
    for verdict in verdicts:
        table.print_row(verdict.subject, verdict.cells())
