"""Installing a blob in the code cache, and withdrawing it when what it assumed stops being true."""

from __future__ import annotations

from typing import TypeVar

from samovar.lowlevel import (
    Address,
    Inline,
    Ptr,
    Span,
    Struct,
    address_of,
    align_up,
    copy_bytes,
    libc,
    local,
    new,
    new_array,
    offset_of,
    panic,
    reinterpret,
    scratch_scope,
    size_of,
    static,
    text_of,
    u8,
    u16,
    u32,
    u64,
    write_text,
)
from samovar.spec.blob import Header, Referent, Relocation, Routine, Scope, Site, VirtualObject
from samovar.targets.nops import Patching
from samovar.vm.classfile.members import Method
from samovar.vm.code.cache import UNIT, cache, memory, object_roots, reserved
from samovar.vm.code.compilations import WHOLE_METHOD, CompiledCode, DirectCall, Tenancy
from samovar.vm.code.deoptimize import deoptimize_at_trap, deoptimize_on_return
from samovar.vm.code.entrance import call_directly, make_not_entrant, publish
from samovar.vm.code.frames import GENERATION, NOP
from samovar.vm.code.routines import open_selector, routine_address
from samovar.vm.code.unloading import track
from samovar.vm.heap.roots import Root
from samovar.vm.interpreter.execution import Execution
from samovar.vm.launch.flags import flag
from samovar.vm.launch.statistics import counter
from samovar.vm.threads.fences import fence_all_threads
from samovar.vm.threads.safepoints import stopped_world
from samovar.vm.threads.thread import this_thread

T = TypeVar("T")

USE_POST_CALL_NOPS = flag(
    "UsePostCallNops", True, "Find a frame's oop map from the NOP after its call, with no search."
)
PRINT_ASSEMBLY = flag("PrintAssembly", False, "Print the machine code of each compiled method, with its oop maps.")
PERF_MAP = flag("DumpPerfMapAtExit", False, "Name compiled methods for perf, in /tmp/perf-PID.map.")
PERF_MAP_MODE = 0o600

PATCH_SUCCESS = counter("post_call_nop", "patch_success")
PATCH_OFFSET_FAILURE = counter("post_call_nop", "patch_cb_offset_failure")
PATCH_SLOT_FAILURE = counter("post_call_nop", "patch_oopmap_slot_failure")
CODE_BYTES = counter("compiler", "code_bytes")
TABLE_BYTES = counter("compiler", "table_bytes")
INVALIDATIONS = counter("compiler", "invalidations")


class Installer(Struct):
    library: Address  # Where it is loaded.
    thread_offset: int
    trap_stub: Address
    perf_map: int  # A descriptor, or negative.


installer = static(Installer)


class Parts(Struct):
    """A cursor over a blob's tables."""

    next: Address

    def take(self, kind: type[T], count: int) -> Ptr[T]:
        start = self.next
        self.next = start + count * size_of(kind)
        return reinterpret(Ptr[kind], start)  # type: ignore[valid-type]


def install(blob: Span[u8], names: Span[u64], method: Method, entry_bci: int) -> CompiledCode | None:
    """Make the code live, with no safepoint. A name is a Class, a Method or a Root. None means there is no room."""
    header = reinterpret(Header, blob.start)
    with cache.lock, scratch_scope():
        code = cache.new_blob(header.image_size, len(names)) if cache.start or open_cache() else None
        if code is None:
            return None
        code.method = method
        code.entry_bci = entry_bci
        parts = local(Parts, next=blob.start + size_of(Header))
        keep_tables(code, header, parts)
        keep_names(code, header, names)
        track(code)
        relocations = Span[Inline[Relocation]](
            reinterpret(Ptr[Inline[Relocation]], parts.take(Relocation, header.relocation_count)),
            header.relocation_count,
        )
        copy_bytes(code.image, parts.take(u8, header.image_size), header.image_size)
        for relocation in relocations:
            relocate(code, relocation)
        fill_holes(code)
        make_executable(code.image, code.image + header.code_size)
        publish(code)
        announce(code, text_of(parts.next, header.listing_size))
        return code


def make_executable(start: Address, end: Address) -> None:
    """Have every processor see new instructions. On a weakly ordered one, only an interrupt discards stale ones."""
    GENERATION.flush_instructions(start, end)
    if GENERATION.reorders_stores:
        fence_all_threads()


def open_cache() -> bool:
    stub_size = len(GENERATION.save_registers) + GENERATION.call_size
    if reserved() < align_up(stub_size, UNIT) or not cache.open():
        cache.is_full = True
        return False
    library = local(libc.DlInfo)
    libc.dladdr(memory, library)
    installer.library = library.file_base
    installer.thread_offset = reinterpret(Address, address_of(this_thread.value)) - GENERATION.thread_pointer()
    installer.perf_map = -1
    if PERF_MAP.value:
        manner = libc.O_WRONLY | libc.O_CREAT | libc.O_EXCL | libc.O_CLOEXEC
        installer.perf_map = libc.open(f"/tmp/perf-{libc.getpid()}.map", manner, PERF_MAP_MODE)
    stub = cache.allocate(stub_size)
    for position in range(len(GENERATION.save_registers)):
        stub[position] = GENERATION.save_registers[position]
    write_call(stub + len(GENERATION.save_registers), reinterpret(Address, deoptimize_at_trap))
    make_executable(stub, stub + stub_size)
    installer.trap_stub = stub
    open_selector()
    return True


def keep_tables(code: CompiledCode, header: Header, parts: Parts) -> None:
    size = (
        header.constant_count * size_of(u64)
        + header.site_count * size_of(Site)
        + header.scope_count * size_of(Scope)
        + header.virtual_count * size_of(VirtualObject)
        + header.cell_count * size_of(u16)
    )
    kept = local(Parts, next=new_array(u8, size))
    copy_bytes(kept.next, parts.take(u8, size + header.cell_count % 2 * size_of(u16)), size)
    code.constants = kept.take(u64, header.constant_count)
    code.sites = Span[Inline[Site]](
        reinterpret(Ptr[Inline[Site]], kept.take(Site, header.site_count)), header.site_count
    )
    code.scopes = reinterpret(Ptr[Inline[Scope]], kept.take(Scope, header.scope_count))
    code.virtuals = reinterpret(Ptr[Inline[VirtualObject]], kept.take(VirtualObject, header.virtual_count))
    code.cells = kept.take(u16, header.cell_count)
    code.frame_size = header.frame_size
    code.code_size = header.code_size
    CODE_BYTES.add(header.image_size)
    TABLE_BYTES.add(size)


def keep_names(code: CompiledCode, header: Header, names: Span[u64]) -> None:
    code.names = new_array(u32, len(names))
    for name, entity in enumerate(names):
        code.names[name] = entity
    code.tenancy = new(Tenancy, image_size=header.image_size, objects=code.cell_list(header.objects))
    for name in code.tenancy.objects:
        code.names[name] = cache.add_object(reinterpret(Root, names[name]).get())


def relocate(code: CompiledCode, relocation: Relocation) -> None:
    at = code.image + relocation.offset
    value = referent_of(code, relocation.referent, relocation.index) + relocation.addend
    if not GENERATION.relocate(at, int(at), relocation.form, value):
        panic(f"relocation {relocation.form} in {code.method.holder}.{code.method.name.text} cannot hold {value:x}")


def referent_of(code: CompiledCode, referent: int, index: int) -> int:
    match referent:
        case Referent.IMAGE:
            return int(code.image + index)
        case Referent.LIBRARY:
            return int(installer.library + index)
        case Referent.ROUTINE:
            return int(routine_address(index))
        case Referent.METADATA:
            return code.names[index]
        case Referent.PINNED:
            return object_roots[code.names[index]].bits
        case Referent.OBJECT_SLOT:
            return int(object_roots + code.names[index])
        case _:
            return installer.thread_offset


def write_call(at: Address, function: Address) -> None:
    GENERATION.write_call(at, function - at)


def fill_holes(code: CompiledCode) -> None:
    known = 0
    for site in code.sites:
        known += 1 if site.routine == Routine.KNOWN else 0
    code.tenancy.calls = Span[Inline[DirectCall]](new_array(Inline[DirectCall], known), known)
    for slot, site in enumerate(code.sites):
        pc = code.image + site.return_offset
        is_direct = False
        if site.routine == Routine.KNOWN:
            known -= 1
            callee = reinterpret(Method, int(code.names[site.subject]))
            is_direct = call_directly(code, pc - GENERATION.call_size, callee, code.tenancy.calls[known])
        if not is_direct:
            write_site_call(site, pc)
        write_nop(code, slot, pc)


def write_site_call(site: Site, pc: Address) -> None:
    if site.routine in (Routine.JAVA, Routine.KNOWN):
        entry_offset = offset_of(Method, "execution") + offset_of(Execution, "entry")
        GENERATION.write_method_call(pc - GENERATION.method_call_size, entry_offset)
    else:
        routine = installer.trap_stub if site.routine == Routine.TRAP else routine_address(site.routine)
        write_call(pc - GENERATION.call_size, routine)


def write_nop(code: CompiledCode, slot: int, pc: Address) -> None:
    for position in range(NOP.size):
        pc[position] = NOP.blank[position]
    if USE_POST_CALL_NOPS.value:
        match NOP.patch(pc, slot, pc - reinterpret(Address, code)):
            case Patching.DONE:
                PATCH_SUCCESS.add()
            case Patching.OFFSET_TOO_LARGE:
                PATCH_OFFSET_FAILURE.add()
            case Patching.SLOT_TOO_LARGE:
                PATCH_SLOT_FAILURE.add()


def announce(code: CompiledCode, listing: str) -> None:
    write_text(libc.STDOUT, listing)
    if installer.perf_map >= 0:
        loop = "" if code.entry_bci == WHOLE_METHOD else f"@{code.entry_bci}"
        name = f"{code.method.holder}.{code.method.name.text}{loop}"
        write_text(installer.perf_map, f"{int(code.image):x} {code.code_size:x} {name}\n")


def invalidate(code: CompiledCode) -> None:
    """See that the code never runs again: each frame of it deoptimizes when it is returned to. No stack is visited."""
    make_not_entrant(code)
    if not code.is_valid:
        return
    with stopped_world():
        for site in code.sites:
            pc = code.image + site.return_offset
            for position in range(len(GENERATION.pass_result)):
                pc[position] = GENERATION.pass_result[position]
            write_call(pc + len(GENERATION.pass_result), reinterpret(Address, deoptimize_on_return))
        make_executable(code.image, code.image + code.code_size)
        code.is_valid = False
    INVALIDATIONS.add()


def invalidate_all() -> None:
    with stopped_world():
        for code in cache.blobs():
            invalidate(code)
