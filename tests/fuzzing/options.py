"""Start the VM with random and damaged options. It must run the program, or refuse with a message.

python -m tests.fuzzing.options FIRST_SEED COUNT
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import samovar.vm.launch.missing  # noqa: F401  It imports every module that declares a flag.
from samovar.vm.launch.flags import DECLARATIONS
from tests.support.programs import Program, expected_outcome
from tests.support.vms import samovar_vm

SMALL = Program(Path(__file__).with_name("Small.java"))
# These run a command, write outside the working folder, crash on request, or take minutes.
UNTRIED = """
    CompilerProcessCommand CompileProgressFile CompileAfterExit CompileDumpDirectory DumpPerfMapAtExit StatsFile
    CrashOnOutOfMemoryError CompileTheWorld CollectEvery CompileThreshold
""".split()
PREFIXES = """
    -Xmx -Xms -Xmn -Xss -Xlog: -Xlog:gc: -Xlog:gc:file= -Xlog:class+load= -Xloggc: -Xverify: -verbose: -ea: -da: -D
    -Dk= -Xbootclasspath/a: --add-opens= --add-exports= --add-reads= --add-modules= --limit-modules= --patch-module=
    --module-path= --enable-native-access= --finalization= --illegal-native-access= -XX: -XX:+ -XX:CompileCommand=
    -XX:CompileCommand=exclude, -XX:CompileCommand=compileonly, -Xint -Xbatch -Xrs --enable-preview
""".split()
NUMBERS = """
    0 1 2 3 -1 -2 7 64 100 101 1000 65536 1k 160k 1m 3m 8m 1g 27g 29g 1t 0x10 2147483647 2147483648 4294967296
    -2147483649 4611686018427387904 9223372036854775807 -9223372036854775807 8388607t
""".split()
TEXTS = [
    *"0x 1.5 nan - , : = * %p %s%n ... a.B::c all gc* java.base java.base=x ALL-UNNAMED é".split(),
    "",
    "x" * 70_000,
]


def random_option(draw):
    name, declared = draw.choice([each for each in sorted(DECLARATIONS.items()) if each[0] not in UNTRIED])
    text = "".join(draw.choices(TEXTS, k=draw.randint(1, 3)))[:100_000]
    if draw.random() < 0.35:
        option = draw.choice(PREFIXES) + draw.choice(["", text, draw.choice(NUMBERS)])
    elif isinstance(declared.default, bool):
        option = f"-XX:{draw.choice('+-')}{name}"
    else:
        option = f"-XX:{name}={draw.choice(NUMBERS) if isinstance(declared.default, int) else text}"
    if draw.random() < 0.1:
        at = draw.randrange(2, len(option) + 1)
        option = option[:at] + draw.choice(["", *"=:,+-9k \t\x01"]) + option[at + draw.randrange(3) :]
    return option


def verdict(seed):
    draw = Random(seed)
    options = [random_option(draw) for _ in range(draw.randint(1, 3))]
    in_environment = {"JAVA_TOOL_OPTIONS": options.pop() + draw.choice(["", " ", "'"])} if draw.random() < 0.1 else {}
    shown = [option[:80] for option in (*options, *in_environment.values())]
    try:
        outcome = samovar_vm().run(*SMALL.arguments(*options), env=in_environment, timeout=60)
    except subprocess.TimeoutExpired:
        return f"FAILED: seed {seed} hung: {shown}"
    said = outcome.stdout + outcome.stderr
    if outcome.status == 0 and expected_outcome(SMALL).stdout in outcome.stdout:
        return "ran"
    if outcome.status in (1, 3) and said.strip():
        return "refused, or out of memory"
    return f"FAILED: seed {seed} had status {outcome.status}: {shown}\n{said[:600]}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = Counter(map(verdict, range(first, first + count)))
    print(*(f"{number:,} {what}" for what, number in tally.most_common()), sep="\n")
    sys.exit(any(what.startswith("FAILED") for what in tally))
