"""Run OpenJDK's tests on samovar. Those that fail are run on HotSpot, and count only if they pass there."""

import argparse
import random
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.foreign import UnavailableError
from samovar.toolchain.errors import SetupError
from tests.jtreg.suite import AREAS, fetched_suite, file_of, read_results, root_of, run_tests, tests_under
from tests.support.vms import hotspot_vm, samovar_vm

KNOWN_FAILURES = Path(__file__).with_name("known_failures.txt")
DEFAULT_WORK = Path(__file__).parents[2] / "build/jtreg"


def known_cause(test):
    """The file has a cause on a line of its own, and then indented patterns of the tests that fail because of it."""
    cause = None
    for line in KNOWN_FAILURES.read_text().splitlines():
        if not line.startswith(" "):
            cause = line
        elif fnmatch(file_of(test), line.strip()):
            return cause
    return None


def area_of(test):
    return max((area for area in AREAS if test.startswith(f"{area}/")), key=len, default="other")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.jtreg", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a folder or a test; by default {', '.join(AREAS)}")
    parser.add_argument("--sample", type=int, metavar="N", help="only this many tests, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--flag", action="append", default=[], help="an option for samovar, as in --flag=-Xint")
    parser.add_argument("--timeout-factor", type=float, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="how many tests run at once")
    parser.add_argument(
        "--keep",
        choices=("none", "passed", "all"),
        default="none",
        help="which earlier results stand: `passed` runs the failures again, and `all` resumes a run that was stopped",
    )
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, metavar="DIR", help="where the logs go")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    suite = fetched_suite()
    if absent := [name for name in arguments.names if root_of(suite, name) is None]:
        return f"no such test or folder: {' '.join(absent)}"
    tests = tests_under(suite, arguments.names or AREAS)
    if arguments.sample:
        tests = sorted(random.Random(arguments.seed).sample(tests, min(arguments.sample, len(tests))))
    work = arguments.work.resolve()
    options = [f"-timeoutFactor:{arguments.timeout_factor}", f"-concurrency:{arguments.jobs}"]

    def results_on(vm, folder, chosen, flags, keep):
        earlier = {} if keep == "none" else read_results(folder, chosen)
        settled = {test for test, result in earlier.items() if result.passed or keep == "all"}
        if pending := [test for test in chosen if test not in settled]:
            print(f"Running {len(pending)} tests, with logs in {folder}", flush=True)
            run_tests(suite, pending, vm, folder, flags, options)
        return read_results(folder, chosen)

    results = results_on(samovar_vm(), work / "samovar", tests, arguments.flag, arguments.keep)
    failed = [test for test, result in results.items() if not result.passed]
    oracle = results_on(hotspot_vm(), work / "hotspot", failed, (), "none" if arguments.keep == "none" else "all")
    failures = [test for test, result in oracle.items() if result.passed]

    for test in failures:
        print(f"{test}: {known_cause(test) or f'UNEXPECTED {results[test].reason[:200]} ({results[test].log})'}")
    passed = Counter(area_of(test) for test, result in results.items() if result.passed)
    counted = passed + Counter(map(area_of, failures))
    for area in sorted(counted):
        print(f"{area:28}{passed[area]:5} of {counted[area]:4}")
    uncounted = len(results) - counted.total()
    print(f"{'all':28}{passed.total():5} of {counted.total():4}; {uncounted} do not pass on HotSpot either")
    return 0 if all(map(known_cause, failures)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, UnavailableError, RuntimeError) as error:
        sys.exit(str(error))
