"""The geometry of a small chart, for a template to draw as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

WIDTH = 300
HEIGHT = 90


@dataclass(frozen=True)
class Series:
    name: str
    # A CSS class.
    colour: str
    # None where there is nothing to say, which is not 0.
    values: Sequence[float | None]


@dataclass(frozen=True)
class Column:
    x: float
    width: float
    caption: str
    # The colour, top and height of each part.
    parts: list[tuple[str, float, float]]


@dataclass
class Plot:
    title: str
    headline: str
    labels: Sequence[str]
    series: Sequence[Series]
    is_line: bool = False
    unit: str = ""
    limit: float | None = None
    least_top: float = 2
    has_legend: bool = False

    @cached_property
    def top(self) -> float:
        """A round number above everything drawn."""
        highest = max(self.least_top, 1.2 * (self.limit or 0), *map(self._height, range(len(self.labels))))
        power = 10.0 ** math.floor(math.log10(highest))
        return next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= highest)

    @property
    def top_label(self) -> str:
        return self._with_unit(self.top)

    @property
    def limit_y(self) -> float:
        return self._y(self.limit or 0)

    @property
    def columns(self) -> list[Column]:
        step = WIDTH / len(self.labels)
        return [
            Column(round((place + 0.1) * step, 1), round(0.8 * step, 1), self._caption(place), self._parts(place))
            for place in range(len(self.labels))
        ]

    @property
    def path(self) -> str:
        """The SVG path of the line, broken where a value is missing. A point alone is drawn as a dot."""
        step = WIDTH / len(self.labels)
        values = self.series[0].values
        return "".join(
            f"{'L' if place and values[place - 1] is not None else 'M'}{(place + 0.5) * step:.1f} {self._y(value)}h0"
            for place, value in enumerate(values)
            if value is not None
        )

    def _parts(self, place: int) -> list[tuple[str, float, float]]:
        parts = []
        bottom = float(HEIGHT)
        for series in () if self.is_line else self.series:
            if value := series.values[place]:
                # One failure among thousands must still show.
                height = round(max(HEIGHT * value / self.top, 1), 1)
                bottom = round(bottom - height, 1)
                parts.append((series.colour, bottom, height))
        return parts

    def _caption(self, place: int) -> str:
        known = [(series.name, value) for series in self.series if (value := series.values[place]) is not None]
        shown = [f"{self._with_unit(value)} {name}" for name, value in known if value or len(self.series) == 1]
        return f"{self.labels[place]}: {', '.join(shown) or 'none'}"

    def _height(self, place: int) -> float:
        return sum(series.values[place] or 0 for series in self.series)

    def _y(self, value: float) -> float:
        return round(HEIGHT * (1 - value / self.top), 1)

    def _with_unit(self, value: float) -> str:
        return f"{round(value, 2):,.10g}{self.unit}"
