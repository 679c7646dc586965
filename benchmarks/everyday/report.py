"""The results, as Markdown: the worst gaps first, and then the tables of docs/benchmarks.md."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

PEER = "memorytalk 5.2.0"
BARE_PYTHON = "a bare Python start"
BARE_REQUEST = "a bare request"
_GAPS_SHOWN = 20


@dataclass(frozen=True)
class Row:
    """One figure, beside a floor or a peer that was measured in the same run."""

    operation: str
    # Empty for a scenario, which is no single call.
    interface: str
    home: str
    milliseconds: float
    reference: str
    reference_milliseconds: float
    # The ratio that would satisfy us. It only orders the gaps.
    aim: float
    remark: str = ""

    @property
    def ratio(self) -> float:
        return self.milliseconds / self.reference_milliseconds

    @property
    def gap(self) -> float:
        return self.ratio / self.aim

    @property
    def name(self) -> str:
        return self.operation[0].upper() + self.operation[1:]

    @property
    def against(self) -> str:
        return f"{self.reference}, {_duration(self.reference_milliseconds)}"

    def in_words(self, ratio: float) -> str:
        return f"{_number(1 / ratio)}× as fast" if self.reference == PEER else f"{_number(ratio)}×"

    def __str__(self) -> str:
        figures = f"{_duration(self.milliseconds)} against {self.against}: {self.in_words(self.ratio)}"
        return " | ".join(filter(None, [self.name, self.interface, self.home, figures, self.remark]))


def report(rows: Sequence[Row]) -> Iterator[str]:
    worst = sorted(rows, key=lambda row: -row.gap)[:_GAPS_SHOWN]
    yield _table(
        "The worst gaps",
        ["Gap", "Operation", "Through", "Home", "Takes", "Against", "Ratio", "Aim"],
        ([f"{row.gap:.1f}", row.name, row.interface, row.home, *_figures(row), row.in_words(row.aim)] for row in worst),
    )
    if peers := [row for row in rows if row.reference == PEER]:
        yield _by_home(f"Beside {PEER}", peers)
    for reference in (BARE_PYTHON, BARE_REQUEST):
        if calls := [row for row in rows if row.reference == reference and row.interface]:
            floor = sorted(row.reference_milliseconds for row in calls)[len(calls) // 2]
            yield _by_home(f"Against {reference}, {_duration(floor)}", calls)
    if others := [row for row in rows if not row.interface or row.reference not in (PEER, BARE_PYTHON, BARE_REQUEST)]:
        yield _table(
            "Against other floors",
            ["Operation", "Home", "Takes", "Against", "Ratio", "Also"],
            ([", ".join(filter(None, [r.name, r.interface])), r.home, *_figures(r), r.remark] for r in others),
        )


def _figures(row: Row) -> list[str]:
    return [_duration(row.milliseconds), row.against, row.in_words(row.ratio)]


def _by_home(title: str, rows: Sequence[Row]) -> str:
    homes = list(dict.fromkeys(row.home for row in rows))
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for row in sorted(rows, key=lambda row: row.interface.lower()):
        cells = lines.setdefault((row.name, row.interface), dict.fromkeys(homes, ""))
        cells[row.home] = f"{_duration(row.milliseconds)}, {row.in_words(row.ratio)}"
    return _table(title, ["Operation", "Through", *homes], ([*key, *cells.values()] for key, cells in lines.items()))


def _table(title: str, head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(cells)} |" for cells in (head, *lines))
    return "\n".join([f"### {title}\n", header, "|---" * len(head) + "|", *body, ""])


def _duration(milliseconds: float) -> str:
    return f"{milliseconds / 1000:.1f} s" if milliseconds >= 1000 else f"{_number(milliseconds)} ms"


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1 if value >= 0.1 else 3}f}"
