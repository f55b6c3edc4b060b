"""Run workloads on samovar and on HotSpot in alternation, check that their outputs agree, and compare their costs."""

import argparse
import json
import shlex
import shutil
import sys
from pathlib import Path

from benchmarks import caches, report
from benchmarks.foreign import PORTS, emulated, foreign_jdk
from benchmarks.jobs import MissingInputError
from benchmarks.other_inputs import OTHER_INPUTS
from benchmarks.workloads import ALL_JOBS, GROUPS, Prepared, Run, Workload, find_workloads
from samovar.toolchain.errors import SetupError
from samovar.toolchain.home import java_home
from samovar.toolchain.jdk import find_jdk
from samovar.toolchain.library import find_library


class ComparisonError(Exception):
    """A run failed, or its output is not HotSpot's."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a program, job, group or .java file (general)")
    parser.add_argument("--list", action="store_true", help="list the groups, programs and jobs")
    parser.add_argument(
        "--packages", action="store_true", help="list the Debian packages that the named jobs, or all, need"
    )
    parser.add_argument("--java", metavar="'ARGS'", help="any arguments of java, with absolute paths, as a workload")
    parser.add_argument("--runs", type=int, default=3, help="runs on each VM; figures are medians (3)")
    parser.add_argument("--seconds", type=float, default=3, help="how long a program repeats its round (3)")
    parser.add_argument("--timeout", type=float, default=300, help="the most seconds that a run may take (300)")
    parser.add_argument("--flag", action="append", default=[], help="an option for both VMs, as in --flag=-Xint")
    parser.add_argument("--samovar-flag", action="append", default=[], metavar="FLAG", help="one for samovar")
    parser.add_argument("--hotspot-flag", action="append", default=[], metavar="FLAG", help="one for HotSpot")
    parser.add_argument("--warm", action="store_true", help="fill samovar's cache first, rather than empty it each run")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="with --warm, keep the cache here, for the next time")
    parser.add_argument("--other-input", action="store_true", help="like --warm, but from other work than is timed")
    parser.add_argument("--aot", action="store_true", help="train an AOT cache for HotSpot first")
    parser.add_argument("--jdk", type=Path, metavar="DIR", help="the JDK that both VMs use")
    parser.add_argument("--target", choices=PORTS, help="run both VMs for this machine, under qemu")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_intermixed_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    arguments.warm |= arguments.other_input
    return arguments


def other_work(workload: Workload) -> Workload:
    if workload.name not in OTHER_INPUTS:
        raise MissingInputError(f"only these have another input: {' '.join(OTHER_INPUTS)}")
    return Workload(workload.name, OTHER_INPUTS[workload.name])


def compare(workload: Workload, jdk: Path, home: Path, arguments: argparse.Namespace) -> list[report.Figure]:
    shared_flags = [f"-Dseconds={arguments.seconds}", *arguments.flag]
    hotspot: list[Run] = []
    samovar: list[Run] = []
    emulator, peer = (emulated(arguments.target), foreign_jdk(arguments.target)) if arguments.target else ([], jdk)
    with Prepared(workload, jdk, emulator) as prepared:
        trained = caches.train_aot(prepared, peer, shared_flags, arguments.timeout) if arguments.aot else []
        hotspot_flags = [*trained, *arguments.hotspot_flag]
        filled = (arguments.cache or prepared.path("code")).resolve()
        samovar_flags = ["-XX:-CompileAfterExit", *arguments.samovar_flag]
        filling = [*shared_flags, *samovar_flags, f"-XX:CodeCacheDirectory={filled}"]
        if arguments.other_input:
            with Prepared(other_work(workload), jdk, emulator) as other:
                caches.fill(other, home, filling, arguments.timeout)
        elif arguments.warm:
            caches.fill(prepared, home, filling, arguments.timeout)
        for number in range(arguments.runs):
            folder = prepared.path(f"code{number}")  # No run learns from the one before.
            if arguments.warm and filled.exists():
                shutil.copytree(filled, folder)
            own_flags = [f"-XX:CodeCacheDirectory={folder}", *samovar_flags]
            turns = (("HotSpot", peer, hotspot_flags, hotspot), ("samovar", home, own_flags, samovar))
            for vm, vm_home, flags, runs in turns:
                run = prepared.run(vm_home / "bin/java", [*shared_flags, *flags], arguments.timeout)
                runs.append(run)
                if run.failure:
                    raise ComparisonError(f"{vm} {run.failure}")
                if run.digest != hotspot[0].digest:
                    raise ComparisonError(f"{vm}'s output differs from that of HotSpot's first run")
    return report.figures_of(workload.name, samovar, hotspot, arguments.warm)


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        for group, members in GROUPS.items():
            print(f"{group:14}{' '.join(members)}")
        return 0
    if arguments.packages:
        jobs = [job for name, job in ALL_JOBS.items() if name in arguments.names or not arguments.names]
        print(*sorted({package for job in jobs for package in job.packages}))
        return 0
    workloads = [workload for name in arguments.names for workload in find_workloads(name)]
    if arguments.java:
        workloads.append(Workload("java", lambda _work, _jdk: shlex.split(arguments.java)))
    jdk = find_jdk(arguments.jdk)
    home = java_home(
        foreign_jdk(arguments.target) if arguments.target else jdk, find_library(arguments.target), lasting=True
    )

    figures: list[report.Figure] = []
    status = 0
    report.print_heading()
    for workload in workloads or find_workloads("general"):
        try:
            measured = compare(workload, jdk, home, arguments)
        except (ComparisonError, MissingInputError) as error:
            print(f"{workload.name:16}FAILED: {error}", flush=True)
            status = 1
            continue
        report.print_figures(measured)
        figures += measured
    report.print_means(figures)
    if arguments.json:
        rows = [{**figure._asdict(), "ratio": figure.ratio} for figure in figures]
        arguments.json.write_text(json.dumps(rows, indent=2) + "\n")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, OSError) as error:
        sys.exit(f"benchmarks: {error}")
