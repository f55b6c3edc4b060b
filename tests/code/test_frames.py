"""How a running VM finds its frames: from NOPs where it can, by searching where it cannot, and what it prints."""

import re

from samovar.targets import code_generation

SLOTS = code_generation().nop.slot_limit
CALLS = SLOTS + 60
OPTIONS = ("-Xbatch", "-XX:CompileThreshold=20", "-XX:CompileOnly=Sites.many", "-XX:CompileExclude=Sites.step")


def program(calls):
    """The last call of the last round collects, while `many` holds a young object."""
    return f"""
        public class Sites {{
            static int steps;
            static void step() {{ if (++steps == 40 * {calls}) System.gc(); }}
            static String many(String kept) {{ {"step();" * calls} return kept; }}
            public static void main(String[] args) {{
                String last = null;
                for (int round = 0; round < 40; round++) last = many("round " + round);
                System.out.println(last);
            }}
        }}"""


def counters_of(outcome):
    assert outcome.stdout.endswith("round 39\n"), outcome.stderr
    assert outcome.statistics["compiler"]["failed"] == 0
    return outcome.statistics["post_call_nop"]


def test_a_frame_is_found_from_its_nop(samovar, javac):
    counters = counters_of(samovar.run(*OPTIONS, "-cp", javac("Sites", program(3)), "Sites"))

    assert counters["patch_success"] >= 3
    assert counters["lookup_success"] == counters["decode_success"] > 0
    assert counters["lookup_failure"] == counters["decode_failure"] == 0


def test_a_site_past_the_last_slot_is_found_by_searching(samovar, javac):
    counters = counters_of(samovar.run(*OPTIONS, "-cp", javac("Sites", program(CALLS)), "Sites"))

    assert counters["patch_success"] == SLOTS
    assert counters["patch_oopmap_slot_failure"] >= CALLS - SLOTS
    assert counters["decode_failure"] > 0


def test_without_nops_every_frame_is_found_by_searching(samovar, javac):
    counters = counters_of(samovar.run(*OPTIONS, "-XX:-UsePostCallNops", "-cp", javac("Sites", program(3)), "Sites"))

    assert counters["patch_success"] == counters["decode_success"] == 0
    assert counters["decode_failure"] > 0


def test_assembly_shows_each_nop_with_its_fields_and_oop_map(samovar, javac):
    outcome = samovar.run(*OPTIONS, "-XX:+PrintAssembly", "-cp", javac("Sites", program(3)), "Sites")

    notes = re.findall(r"post-call nop: slot (\d+), offset 0x[0-9a-f]+, oop map \{(.*)\}", outcome.stdout)
    assert [int(slot) for slot, _ in notes] == list(range(counters_of(outcome)["patch_success"]))
    assert all(re.fullmatch(r"sp\+\d+", oop_map) for _, oop_map in notes[:3])
