"""The figures of a comparison, and their table. Every ratio is HotSpot's figure over samovar's: above 1 is better."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import geometric_mean, median
from typing import NamedTuple

from benchmarks.workloads import Run

MIB = 1 << 20
ROW = "{:30}{:14}{:6}{:>13}{:>13}{:>8}  {}"


class Figure(NamedTuple):
    """The medians over the runs. It is cold if it includes compiling, and warm if it does not."""

    workload: str
    name: str
    state: str
    unit: str
    samovar: float
    hotspot: float
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.hotspot / self.samovar


def figures_of(workload: str, samovar: Sequence[Run], hotspot: Sequence[Run], is_cached: bool) -> list[Figure]:
    start = "warm" if is_cached else "cold"

    def figure(name: str, state: str, unit: str, read: Callable[[Run], float], note: str = "") -> Figure:
        return Figure(workload, name, state, unit, median(map(read, samovar)), median(map(read, hotspot)), note)

    def round_millis(which: str) -> Callable[[Run], float]:
        return lambda run: 1000 * (run.round_seconds(which) or 0)

    def case_figure(name: str) -> Figure:
        best = figure("best round", "warm", "us", lambda run: 1e6 * run.case_seconds[name])
        return best._replace(workload=f"{workload}: {name}")

    if cases := hotspot[0].case_seconds:
        return [case_figure(name) for name in cases]
    if hotspot[0].round_seconds("best"):  # It runs for a fixed time, so only its rounds mean anything.
        times = [
            figure("first round", start, "ms", round_millis("first")),
            figure("mean round", start, "ms", round_millis("mean")),
            figure("best round", "warm", "ms", round_millis("best")),
        ]
    else:
        times = [figure("whole run", start, "ms", lambda run: 1000 * run.measurement.seconds)]
    compiler = median(run.measurement.helper_bytes for run in samovar) / MIB
    note = f"with {compiler:.0f} MiB in the compiler's process" if compiler else ""
    return [*times, figure("peak memory", start, "MiB", peak_mebibytes, note)]


def peak_mebibytes(run: Run) -> float:
    return (run.measurement.own_bytes + run.measurement.helper_bytes) / MIB


def print_heading() -> None:
    print(ROW.format("workload", "figure", "state", "samovar", "HotSpot", "ratio", "(HotSpot / samovar)"))


def print_figures(figures: Sequence[Figure]) -> None:
    for figure in figures:
        amounts = (f"{amount:.1f} {figure.unit:3}" for amount in (figure.samovar, figure.hotspot))
        row = ROW.format(figure.workload, figure.name, figure.state, *amounts, f"{figure.ratio:.2f}x", figure.note)
        print(row.rstrip(), flush=True)


def print_means(figures: Sequence[Figure]) -> None:
    ratios = defaultdict(list)
    for figure in figures:
        ratios[figure.name, figure.state].append(figure.ratio)
    for (name, state), alike in ratios.items():
        if len(alike) > 1:
            note = f"of {len(alike)}; the lowest is {min(alike):.2f}x"
            print(ROW.format("geometric mean", name, state, "", "", f"{geometric_mean(alike):.2f}x", note))
