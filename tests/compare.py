"""Run Java programs on HotSpot and on samovar, and show where they differ.

python -m tests.compare tests/java/heap                 Every program of an area, in each of its modes.
python -m tests.compare Some.java -Xbatch -Xmn1m        One program, with only these options.
python -m tests.compare --target=s390x tests/java/heap  On another machine, under qemu.
"""

import subprocess
import sys
import time
from pathlib import Path

from samovar.toolchain.errors import SetupError
from tests.support.foreign import foreign_vm
from tests.support.programs import Program, has_main


def main(arguments):
    vm = None
    if arguments and arguments[0].startswith("--target="):
        vm, arguments = foreign_vm(arguments[0].removeprefix("--target=")), arguments[1:]
    flags = [argument for argument in arguments if argument.startswith("-")]
    paths = [Path(argument).resolve() for argument in arguments if argument not in flags]
    sources = [source for path in paths for source in (sorted(path.rglob("*.java")) if path.is_dir() else [path])]
    if not sources:
        return __doc__
    failures = 0
    for program in (Program(source) for source in sources if has_main(source)):
        for mode in [" ".join(flags)] if flags else program.modes:
            start = time.monotonic()
            try:
                complaint = program.complaint(mode, vm)
            except subprocess.TimeoutExpired as error:
                complaint = f"timed out after {error.timeout:.0f} s"
            print(
                f"{'FAIL' if complaint else 'ok  '} {program.name} {mode} ({time.monotonic() - start:.1f} s)",
                flush=True,
            )
            if complaint:
                print(complaint)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (SetupError, OSError) as error:
        sys.exit(str(error))
