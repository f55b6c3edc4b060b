"""The emitted code against each memory model, since qemu on another ISA hides weak ordering and stale instructions.

Each expectation is the ISA's published mapping of the C11 ordering that the access needs.
"""

import functools
import re
from pathlib import Path
from typing import NamedTuple

import capstone
import pytest
from elftools.elf.elffile import ELFFile

from benchmarks.compiling import compile_java
from samovar.targets import MACHINE_NAMES, machine_named
from tests.support.foreign import vm_or_skip
from tests.support.vms import hotspot_vm

METHODS = ("volatileLoad", "volatileStore", "plainStore", "publish", "locked", "referenceStore")
ANY = r"(?:[^;]*; )*?"  # Any run of instructions.
FEW = r"(?:[^;]*; ){0,4}?"


class Model(NamedTuple):
    """Patterns over instructions, each of which ends with a semicolon and a space."""

    any_fence: str
    volatile_load: str
    volatile_store: str
    store_fence: str  # Between earlier stores and later ones. Empty if the machine keeps them in order.
    lock: str
    unlock: str
    flush: str
    store: str


MODELS = {
    "x86_64": Model(
        any_fence=r"[lms]fence|lock|xchg",
        volatile_load=r"mov(sxd)? \w+, dword ptr",
        volatile_store=r"xchg dword ptr",
        store_fence="",
        lock=r"lock cmpxchg byte",
        unlock=r"(mov|and) byte ptr",
        flush=r"^ret",
        store=r"mov [dq]word ptr",
    ),
    "aarch64": Model(
        any_fence=r"dmb|dsb|ldar|stlr",
        volatile_load=r"ldar w",
        volatile_store=r"stlr w",
        store_fence=r"dmb ish; ",
        lock=rf"ldaxrb [^;]*; {FEW}stlxrb|casalb",
        unlock=r"stlrb",
        flush=rf"dc cvau, x0; {FEW}dsb ish; {FEW}ic ivau, x0; {FEW}dsb ish; isb",
        store=r"st[rp] ",
    ),
    "riscv64": Model(
        any_fence=r"fence|\.aq|\.rl",
        volatile_load=rf"fence rw, rw; {FEW}(c\.)?lwu? [^;]*; {FEW}fence r, rw",
        volatile_store=rf"fence rw, w; {FEW}(c\.)?sw [^;]*; {FEW}fence rw, rw",
        store_fence=r"fence rw, w; ",
        lock=rf"lr\.w\.aqrl {ANY}sc\.w\.rl",
        unlock=rf"fence rw, w; {FEW}sb ",
        flush=r"a7, zero, 0x103; ecall",
        store=r"(c\.)?s[dw] ",
    ),
    "ppc64le": Model(
        any_fence=r"sync",
        volatile_load=rf"\bsync; {FEW}lw[za]x? [^;]*; cmp[dw] [^;]*; {FEW}bne- [^;]*; isync",
        volatile_store=rf"\bsync; {FEW}stwx? ",
        store_fence=r"lwsync; ",
        lock=rf"\bsync; {ANY}stbcx\. {ANY}lwsync",
        unlock=rf"lwsync; {FEW}stbx? ",
        flush=rf"dcbst {FEW}sync; {FEW}icbi {FEW}sync; isync",
        store=r"st[dw]x? ",
    ),
    "s390x": Model(
        any_fence=r"bnor|bcr|\bcs ",
        volatile_load=r"(llgf|lgf|l) %r",
        volatile_store=rf"(st|mvhi) [^;]*; {FEW}bnor %r0",  # bcr 14, 0
        store_fence="",
        lock=r"\bcs ",
        unlock=r"\b(ni|stc) ",
        flush=r"^br %r14",
        store=r"stg? ",
    ),
}
each_target = pytest.mark.parametrize("name", MACHINE_NAMES)


def joined(instructions):
    return "".join(f"{instruction.strip()}; " for instruction in instructions)


@functools.cache
def compiled(name):
    """The instructions of each method of Ordered.java."""
    classes = compile_java(hotspot_vm().home, [Path(__file__).with_name("Ordered.java")])
    only = ",".join(f"Ordered.{method}" for method in METHODS)
    done = vm_or_skip(name).run("-Xbatch", f"-XX:CompileOnly={only}", "-XX:+PrintAssembly", "-cp", classes, "Ordered")
    listings = re.findall(r"^Ordered\.(\w+).*\n((?: .*\n)+)", done.stdout, re.MULTILINE)
    assert {method for method, _ in listings} == set(METHODS), done.stdout + done.stderr
    return {method: joined(re.findall(r"^ +\w+ +([^;\n]*)", text, re.MULTILINE)) for method, text in listings}


@functools.cache
def library(name):
    with (vm_or_skip(name).home / "lib/server/libjvm.so").open("rb") as file:
        elf = ELFFile(file)
        text = elf.get_section_by_name(".text")
        symbols = {each.name: each.entry for each in elf.get_section_by_name(".symtab").iter_symbols()}
        return symbols, text["sh_addr"], text.data()


def in_library(name, function):
    """The instructions of one of the VM's functions."""
    symbols, start, code = library(name)
    architecture, modes = machine_named(name).code_generation.disassembler
    disassembler = capstone.Cs(
        getattr(capstone, architecture), sum(getattr(capstone, mode) for mode in modes.split("|"))
    )
    disassembler.skipdata = True
    symbol = symbols[f"samovar.{function}"]
    body = code[symbol.st_value - start :][: symbol.st_size]
    return joined(f"{mnemonic} {operands}" for _, _, mnemonic, operands in disassembler.disasm_lite(body, 0))


def assert_has(pattern, instructions):
    assert re.search(pattern, instructions), f"{pattern} is not in {instructions}"


@each_target
def test_compiled_volatile_accesses_are_sequentially_consistent(name):
    assert_has(MODELS[name].volatile_load, compiled(name)["volatileLoad"])
    assert_has(MODELS[name].volatile_store, compiled(name)["volatileStore"])


@each_target
def test_interpreted_volatile_accesses_are_sequentially_consistent(name):
    assert_has(MODELS[name].volatile_load, in_library(name, "vm.interpreter.handlers.getfield_volatile_int"))
    assert_has(MODELS[name].volatile_store, in_library(name, "vm.interpreter.handlers.putfield_volatile_int"))


@each_target
def test_an_object_is_published_after_its_header_and_final_fields(name):
    model = MODELS[name]
    stored_then_fenced = f"{model.store}{ANY}{model.store_fence}{ANY}"
    assert_has(stored_then_fenced * 2 + model.store, compiled(name)["publish"])
    assert_has(model.store_fence, in_library(name, "vm.interpreter.invokes.return_void"))


@each_target
def test_locking_acquires_and_unlocking_releases(name):
    assert_has(MODELS[name].lock, compiled(name)["locked"])
    assert_has(MODELS[name].unlock, compiled(name)["locked"])


@each_target
@pytest.mark.parametrize("method", ["plainStore", "referenceStore"])
def test_plain_stores_and_their_barriers_have_no_fence(name, method):
    """The collector reads cards and logs only after a handshake or at a safepoint, which order them."""
    assert_has(MODELS[name].store, compiled(name)[method])
    assert not re.search(MODELS[name].any_fence, compiled(name)[method])


@each_target
def test_installed_code_reaches_the_instruction_cache_before_its_entry_is_stored(name):
    model = MODELS[name]
    assert_has(model.flush, in_library(name, f"targets.{name}.flush_instructions"))
    assert_has(f"{model.store_fence}{ANY}{model.store}", in_library(name, "vm.code.entrance.publish"))
