"""Time plain runs of one job from an empty cache, letting the compiler finish between them, and chart the times."""

import argparse
import math
import resource
import sys
from pathlib import Path

from benchmarks import caches
from benchmarks.workloads import Prepared, find_workloads
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library

TIMEOUT = 300
MIB = 1 << 20
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 320, 56, 470, 40, 272
COLOURS = {"samovar": "#c2410c", "HotSpot": "#2563eb", "HotSpot, AOT cache": "#15803d"}
LABEL_HEIGHT = 15


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_runs(prepared: Prepared, jdk: Path, count: int, flags: list[str]) -> dict[str, list[float]]:
    samovar = java_home(jdk, find_library(), lasting=True) / "bin/java"
    trained = caches.train_aot(prepared, jdk, [], TIMEOUT)
    times: dict[str, list[float]] = {name: [] for name in COLOURS}
    print("run  samovar  HotSpot  with AOT   samovar's CPU and helpers' memory, with all compiling")
    for number in range(1, count + 1):
        hotspot, ahead = (prepared.run(jdk / "bin/java", given, TIMEOUT) for given in ([], trained))
        before = children_seconds()
        own = [f"-XX:CodeCacheDirectory={prepared.path('code')}", *flags]
        run = prepared.run(samovar, own, TIMEOUT, caches.LONGEST_WARMING_SECONDS)
        if run.failure or run.digest != hotspot.digest:
            raise SetupError(f"run {number} {run.failure or 'did not give the output that HotSpot gave'}")
        seconds = [each.measurement.seconds for each in (run, hotspot, ahead)]
        for series, value in zip(times.values(), seconds, strict=True):
            series.append(value)
        costs = f"{children_seconds() - before:7.1f} s {run.measurement.helper_bytes / MIB:5.0f} MiB"
        print(f"{number:3}", *(f"{value:6.2f} s" for value in seconds), costs, flush=True)
    return times


def chart(title: str, times: dict[str, list[float]]) -> str:
    count = len(times["samovar"])
    highest = max(map(max, times.values()))
    step = next(step for step in (0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 60) if highest / step <= 6)
    ticks = math.ceil(highest / step)

    def x(number: int) -> float:
        return LEFT + (RIGHT - LEFT) * number / max(count - 1, 1)

    def y(seconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * seconds / (ticks * step)

    def text(left: float, top: float, words: str, anchor: str = "start", colour: str = "#444") -> str:
        return f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>', text(LEFT, TOP - 18, title)]
    for tick in range(ticks + 1):
        parts.append(f'<path d="M{LEFT} {y(tick * step):.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(tick * step) + 4, f"{tick * step:g} s", "end"))
    parts += [text(x(number), BOTTOM + 22, f"run {number + 1}", "middle") for number in range(count)]
    label_top = -math.inf
    for name, series in sorted(times.items(), key=lambda item: -item[1][-1]):
        points = " ".join(f"{x(number):.0f},{y(seconds):.0f}" for number, seconds in enumerate(series))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[name]}" stroke-width="2.5"/>')
        label_top = max(y(series[-1]) + 4, label_top + LABEL_HEIGHT)
        parts.append(text(RIGHT + 8, label_top, f"{name} {series[-1]:.2f}", colour=COLOURS[name]))
    style = f'viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {style}>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning", description=__doc__)
    parser.add_argument("job")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--samovar-flag", action="append", default=[], metavar="FLAG")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write an SVG here")
    arguments = parser.parse_args()
    jdk = find_jdk()
    with Prepared(find_workloads(arguments.job)[0], jdk) as prepared:
        times = measure_runs(prepared, jdk, arguments.runs, arguments.samovar_flag)
    if arguments.chart:
        arguments.chart.write_text(chart(f"The {arguments.job} job: whole-process time, from an empty cache", times))


if __name__ == "__main__":
    try:
        main()
    except (SetupError, OSError) as error:
        sys.exit(f"benchmarks: {error}")
