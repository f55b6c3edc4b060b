"""The five encodings of the post-call NOP. The functions that the VM runs are run here as ordinary Python."""

import importlib
import re

import capstone
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samovar.lowlevel import i16, i32
from samovar.targets.nops import Patching

# How to disassemble each, and how every instruction of its NOP must begin.
ENCODINGS = {
    "x86_64": (capstone.CS_ARCH_X86, capstone.CS_MODE_64, ["nop dword ptr [rax + rax"]),
    "aarch64": (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM, ["movk xzr,", "movk xzr,"]),
    "riscv64": (capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV64, ["lui zero,", ("addiw zero, zero,", "sext.w zero,")]),
    "ppc64le": (capstone.CS_ARCH_PPC, capstone.CS_MODE_64, ["cmplwi r0,", "cmplwi r0,"]),
    "s390x": (capstone.CS_ARCH_SYSZ, capstone.CS_MODE_BIG_ENDIAN, [("brcl 0,", "jgnop")]),
}
each_target = pytest.mark.parametrize("name", ENCODINGS)
quickly = settings(max_examples=60, derandomize=True, deadline=None)


def nop_of(name):
    return importlib.import_module(f"samovar.targets.{name}").POST_CALL_NOP


@each_target
@quickly
@given(data=st.data())
def test_a_patched_nop_decodes_to_its_fields_and_does_nothing(name, data):
    nop = nop_of(name)
    slot, offset = data.draw(st.integers(0, nop.slot_limit - 1)), data.draw(st.integers(1, nop.offset_limit - 1))
    code = bytearray(nop.blank)

    assert nop.patch(code, slot, offset) is Patching.DONE
    assert nop.is_at(code)
    assert nop.decode(code) == (slot, offset)

    architecture, mode, beginnings = ENCODINGS[name]
    instructions = list(capstone.Cs(architecture, mode).disasm_lite(bytes(code), 0))
    assert sum(size for _, size, _, _ in instructions) == nop.size
    for (_, _, mnemonic, operands), beginning in zip(instructions, beginnings, strict=True):
        assert f"{mnemonic} {operands}".startswith(beginning)


@each_target
def test_the_largest_fields_fit_and_larger_ones_write_nothing(name):
    nop = nop_of(name)
    code = bytearray(nop.blank)

    assert nop.patch(code, nop.slot_limit, 1) is Patching.SLOT_TOO_LARGE
    assert nop.patch(code, 0, nop.offset_limit) is Patching.OFFSET_TOO_LARGE
    assert code == bytes(nop.blank)
    assert nop.decode(code) == (0, 0)

    assert nop.patch(code, nop.slot_limit - 1, nop.offset_limit - 1) is Patching.DONE
    assert nop.decode(code) == (nop.slot_limit - 1, nop.offset_limit - 1)


def destination_of(name, instructions):
    """Where a call goes, by its ISA's own arithmetic."""
    numbers = [
        [int(number, 0) for number in re.findall(r"-?\b(?:0x[0-9a-f]+|\d+)\b", text)] for *_, text in instructions
    ]
    if name == "riscv64":  # auipc, jalr
        return instructions[0][0] + i32(numbers[0][0] << 12) + sum(numbers[1])
    if name == "ppc64le":  # bcl, mflr, addis, addi, mtctr, bctrl
        return instructions[1][0] + (i16(numbers[2][-1]) << 16) + i16(numbers[3][-1])
    return numbers[-1][-1]


@each_target
@quickly
@given(distance=st.integers(-(1 << 24), 1 << 24))
def test_the_deoptimization_patch_fits_its_hole_and_is_not_taken_for_a_nop(name, distance):
    generation = importlib.import_module(f"samovar.targets.{name}").CODE_GENERATION
    call = bytearray(generation.call_size)
    generation.write_call(call, 4 * distance)
    patch = bytes(generation.pass_result) + call

    assert len(patch) == generation.nop.size or len(patch) == generation.nop.size + generation.patchpoints.after_size
    assert not generation.nop.is_at(patch)
    start = 1 << 32
    instructions = list(capstone.Cs(*ENCODINGS[name][:2]).disasm_lite(patch, start))
    assert instructions[-1][2] in ("call", "bl", "jalr", "bctrl", "brasl")
    assert destination_of(name, instructions) == start + len(generation.pass_result) + 4 * distance
