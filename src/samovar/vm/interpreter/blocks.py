"""The order of translation, and the jumps between basic blocks.

Each reachable block is translated once, after some block that jumps or falls to it, so its operand stack is known. At
a block's start every operand is settled.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Inline, List, Ptr, Struct, i32, reinterpret, scratch, scratch_array, u32
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import jump_targets, load_at, local_operand, next_bci, operation_at, store_at
from samovar.vm.interpreter.emitter import Emitter


class Block(Struct):
    bci: int
    offset: int  # Of its first instruction, once it is translated.
    depth: int
    references: Ptr[bool]  # For each operand at its start.
    is_loop: bool  # Something jumps back to it.
    is_reached: bool
    is_translated: bool


class Link(Struct):
    """A 32-bit field that is to hold the distance from `origin` to a block."""

    field: u32
    origin: u32
    target: Block


class Flow(Emitter):
    blocks: Ptr[Block | None]  # By bci.
    is_covered: Ptr[bool]  # By bci: the bytecode there has been translated.
    pending: Inline[List[Block]]
    links: Inline[List[Inline[Link]]]

    def block_at(self, bci: int) -> Block:
        block = self.blocks[bci]
        if block is None:
            block = scratch(Block, bci=bci)
            self.blocks[bci] = block
        return block

    def survey(self) -> None:
        """Find the blocks, and the locals that are really used."""
        method = self.method
        code = method.code
        self.blocks = scratch_array(Block | None, method.code_length + 1)
        self.is_covered = scratch_array(bool, method.code_length)
        local_count: int = method.argument_slots
        has_subroutines = False
        bci = 0
        while bci < method.code_length:
            op = operation_at(code, bci)
            access = load_at(code, bci) if op < Op.ISTORE else store_at(code, bci)
            if access.kind != Kind.VOID:
                local_count = max(local_count, access.local + KIND_SLOTS[access.kind])
            elif op == Op.IINC or op == Op.RET:
                local_count = max(local_count, local_operand(code, bci) + 1)
            for target in jump_targets(code, bci):
                self.block_at(target).is_loop |= target <= bci
            bci = next_bci(code, bci)
            if op == Op.JSR or op == Op.JSR_W:
                has_subroutines = True
                self.block_at(bci)
        for handler in method.handlers():
            self.block_at(handler.target).is_loop |= handler.target < handler.end
        self.lay_out_frame(local_count, has_subroutines)

    def reach(self, bci: int) -> Block:
        """Note that control comes here with the present operands, all settled."""
        block = self.block_at(bci)
        if not block.is_reached:
            block.is_reached = True
            block.depth = self.depth
            if self.depth:
                block.references = scratch_array(bool, self.depth)
            for position in range(self.depth):
                block.references[position] = self.stack[position].is_reference
            self.pending.append(block)
        return block

    def link(self, field: Ptr[i32], origin: int, bci: int) -> None:
        link = self.links.append_zeroed()
        link.field = reinterpret(Address, field) - reinterpret(Address, self.at(0))
        link.origin = origin
        link.target = self.reach(bci)

    def begin(self, block: Block) -> None:
        block.is_translated = True
        block.offset = self.offset
        self.bci = block.bci
        self.depth = 0
        for position in range(block.depth):
            self.push(self.stack_word + position, Kind.REFERENCE if block.references[position] else Kind.INT)

    def next_block(self) -> Block | None:
        while len(self.pending) or self._reach_handlers():
            block = self.pending.pop()
            if not block.is_translated:
                return block
        return None

    def _reach_handlers(self) -> bool:
        """The verifier of old classes never looks at a handler of dead code, so neither does this."""
        for handler in self.method.handlers():
            if self.block_at(handler.target).is_reached:
                continue
            if any(self.is_covered[bci] for bci in range(handler.start, handler.end)):
                self.depth = 0
                self.push(self.stack_word, Kind.REFERENCE)
                self.reach(handler.target)
        return len(self.pending) > 0

    def resolve_links(self) -> None:
        for link in self.links:
            field = reinterpret(Ptr[i32], reinterpret(Address, self.at(0)) + link.field)
            field[0] = link.target.offset - link.origin
