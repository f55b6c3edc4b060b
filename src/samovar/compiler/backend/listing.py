"""A blob's machine code as text, with its holes filled as the installer fills them."""

from typing import Any

from samovar.compiler.backend.blobs import Blob
from samovar.compiler.backend.function import FunctionWriter
from samovar.compiler.backend.tables import Row
from samovar.spec.blob import CODE_HEADER_SIZE, SLOT_BIAS, SLOT_UNIT, Handling, Referent, Routine
from samovar.spec.traps import Reason

NAMED = (Referent.METADATA, Referent.PINNED, Referent.OBJECT_SLOT)


def listing(blob: Blob, writer: FunctionWriter) -> str:
    import capstone

    graph = writer.graph
    code = bytearray(blob.image[: blob.code_size])
    entities = list(graph.names)
    notes = {offset: describe_referent(referent, index, entities) for offset, _, index, _, referent in blob.relocations}
    for slot, site in enumerate(blob.tables.sites):
        notes.update(fill_hole(blob, writer, code, slot, site))
    architecture, modes = writer.symbols.generation.disassembler
    disassembler = capstone.Cs(
        getattr(capstone, architecture), sum(getattr(capstone, mode) for mode in modes.split("|"))
    )
    disassembler.skipdata = True
    loop = f" at bci {graph.entry_bci}" if graph.entry_bci >= 0 else ""
    lines = [f"{graph.method}{loop}: {blob.code_size} bytes of code, a frame of {blob.frame_size}"]
    for start, size, mnemonic, operands in disassembler.disasm_lite(bytes(code), 0):
        line = f"  {start:5x}  {mnemonic} {operands}"
        note = " ".join(notes[offset] for offset in range(start, start + size) if notes.get(offset))
        lines.append(f"{line:60}; {note}" if note else line.rstrip())
    return "\n".join(lines) + "\n\n"


def describe_referent(referent: int, index: int, entities: list[Any]) -> str:
    if referent in NAMED:
        return repr(entities[index])
    return Routine(index).name.lower() if referent == Referent.ROUTINE else Referent(referent).name.lower()


def fill_hole(blob: Blob, writer: FunctionWriter, code: bytearray, slot: int, site: Row) -> dict[int, str]:
    """Give notes on the call and on its NOP, by offset."""
    return_offset, references, scope, _, _, subject, routine, handling, _, _ = site
    generation, tables = writer.symbols.generation, blob.tables
    view: Any = memoryview(code)
    if routine == Routine.JAVA:
        generation.write_method_call(view[return_offset - generation.method_call_size :], 0)
    else:
        generation.write_call(view[return_offset - generation.call_size :], 0)
    nop = view[return_offset : return_offset + generation.nop.size]
    nop[:] = bytes(generation.nop.blank)
    generation.nop.patch(nop, slot, CODE_HEADER_SIZE + return_offset)
    decoded_slot, decoded_offset = generation.nop.decode(nop)
    fields = f"slot {decoded_slot}, offset {decoded_offset:#x}" if decoded_offset else "unpatched"
    slots = tables.cells[references + 1 : references + 1 + tables.cells[references]]
    oop_map = ", ".join(f"sp{index * SLOT_UNIT - SLOT_BIAS:+d}" for index in slots)
    *_, method, bci, _ = list(tables.scopes)[scope]
    purpose = Reason(subject).name if routine == Routine.TRAP else Handling(handling).name
    return {
        return_offset
        - 1: f"{Routine(routine).name.lower()} ({purpose.lower()}) at {list(writer.graph.names)[method]}@{bci}",
        return_offset: f"post-call nop: {fields}, oop map {{{oop_map}}}",
    }
