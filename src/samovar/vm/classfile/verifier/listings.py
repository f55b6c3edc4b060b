"""The end of a VerifyError's message: the method's bytes, handlers and stack maps. None of them can be trusted."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, local
from samovar.spec.opcodes import Op
from samovar.vm.classfile.attributes import STACK_MAP_TABLE, find_attribute
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.verifier.forms import OBJECT_ITEM, UNINITIALIZED_ITEM, Form

MNEMONICS = tuple(op.name.lower() for op in Op)
ITEM_NAMES = ("Top", "Integer", "Float", "Double", "Long", "Null", "UninitializedThis", "Object", "Uninitialized")
BYTES_IN_ROW, ROW_WIDTH = 16, 40
LONGEST_LISTING = 1 << 14  # Characters. Each piece that is added copies those before it.


def mnemonic_at(method: Method, bci: int) -> str:
    is_known = 0 <= bci < method.code_length and method.code[bci] < len(MNEMONICS)
    return MNEMONICS[method.code[bci]] if is_known else "<invalid>"


def listings_of(method: Method) -> str:
    return _bytecode(method) + _handlers(method) + _stack_maps(method)


def _bytecode(method: Method) -> str:
    text = "  Bytecode:\n"
    for start in range(0, method.code_length, BYTES_IN_ROW):
        row = ""
        for bci in range(start, min(start + BYTES_IN_ROW, method.code_length)):
            row += f"{' ' if bci % 2 == 0 else ''}{method.code[bci]:02x}"
        text += f"    {start:07x}:{row.ljust(ROW_WIDTH)}\n"
        if len(text) > LONGEST_LISTING:
            break
    return text


def _handlers(method: Method) -> str:
    text = "  Exception Handler Table:\n" if method.handler_count else ""
    for handler in method.handlers():
        text += f"    bci [{handler.start}, {handler.end}] => handler: {handler.target}\n"
        if len(text) > LONGEST_LISTING:
            break
    return text


def _stack_maps(method: Method) -> str:
    body = find_attribute(method.pool, method.code_attributes, STACK_MAP_TABLE)
    table = local(Lister, position=body.start, end=body.start + len(body), bci=-1)
    text = "  Stackmap Table:\n" if body.start else ""
    for _ in range(table.number(2)):
        if table.position == table.end or len(text) > LONGEST_LISTING:
            break
        text += f"    {table.frame()}\n"
    return text


class Lister(Struct):
    position: Address
    end: Address
    bci: int

    def number(self, size: int) -> int:
        """Past the end, zero."""
        value = 0
        for _ in range(min(size, self.end - self.position)):
            value = value << 8 | self.position[0]
            self.position += 1
        return value

    def frame(self) -> str:
        form = self.number(1)
        if Form.RESERVED <= form < Form.ONE_OPERAND_EXTENDED:
            self.position = self.end
            return f"BAD:{form}"
        self.bci += 1 + (form % Form.ONE_OPERAND if form < Form.RESERVED else self.number(2))
        if form < Form.ONE_OPERAND or form == Form.SAME_EXTENDED:
            return f"same_frame{'_extended' if form == Form.SAME_EXTENDED else ''}(@{self.bci})"
        if form < Form.CHOP:
            ending = "frame" if form < Form.RESERVED else "extended"
            return f"same_locals_1_stack_item_{ending}(@{self.bci},{self.items(1)})"
        if form < Form.SAME_EXTENDED:
            return f"chop_frame(@{self.bci},{Form.SAME_EXTENDED - form})"
        if form < Form.FULL:
            return f"append_frame(@{self.bci},{self.items(form - Form.SAME_EXTENDED)})"
        variables = self.items(self.number(2))
        return f"full_frame(@{self.bci},{{{variables}}},{{{self.items(self.number(2))}}})"

    def items(self, count: int) -> str:
        text = ""
        for _ in range(count):
            if self.position == self.end or len(text) > LONGEST_LISTING:
                self.position = self.end
                break
            item = self.number(1)
            name = ITEM_NAMES[item] if item <= UNINITIALIZED_ITEM else f"BAD:{item}"
            text += f",{name}[#{self.number(2)}]" if OBJECT_ITEM <= item <= UNINITIALIZED_ITEM else f",{name}"
        return text.removeprefix(",")
