"""Decoding a method's StackMapTable (JVMS 4.7.4), starting from the frame that its descriptor implies."""

from __future__ import annotations

from samovar.lowlevel import Address, Struct, local, scratch, scratch_array
from samovar.spec.opcodes import Op
from samovar.vm.classfile.attributes import STACK_MAP_TABLE, find_attribute
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.descriptors import parameters
from samovar.vm.classfile.reader import format_error
from samovar.vm.classfile.symbols import JAVA_LANG_OBJECT
from samovar.vm.classfile.verifier import strict_fields, types
from samovar.vm.classfile.verifier.forms import OBJECT_ITEM, UNINITIALIZED_ITEM, Form
from samovar.vm.classfile.verifier.state import Frame, Local, State
from samovar.vm.classfile.verifier.types import UNINITIALIZED_THIS, Type, is_second_half, is_wide, second_half
from samovar.vm.exceptions import Thrown

# The tags of verification_type_info below 7, which have no operand.
PLAIN_ITEMS = (types.TOP, types.INT, types.FLOAT, types.DOUBLE, types.LONG, types.NULL_TYPE, UNINITIALIZED_THIS)


def initial_frame(state: State) -> Frame:
    frame = scratch(Frame)
    if not state.method.is_static:
        constructing = state.method.is_constructor and state.klass.name is not JAVA_LANG_OBJECT
        _add_local(frame, UNINITIALIZED_THIS if constructing else state.this_type)
        if constructing:
            frame.unset = strict_fields.strict_fields(state.file)
    for parameter in parameters(state.method.descriptor.text):
        _add_local(frame, types.type_of(parameter))
    return frame


def read_stack_maps(state: State, initial: Frame) -> None:
    """Fill in `state.frames`."""
    body = find_attribute(state.pool, state.method.code_attributes, STACK_MAP_TABLE)
    if not len(body):
        return
    table = local(Table, state=state, position=body.start, end=body.start + len(body), bci=-1)
    frame = initial
    for _ in range(table.number(2)):
        frame = table.next_frame(frame)
        state.require(state.starts_instruction(table.bci), "StackMapTable error: bad offset")
        state.frames[table.bci] = frame
    if frame is not initial and table.position != table.end:
        raise table.error("wrong attribute size")


class Table(Struct):
    state: State
    position: Address
    end: Address
    bci: int  # Of the last frame read.
    has_bad_offset: bool  # Reported after its list, since a malformed item later in it is the worse fault.

    def error(self, problem: str) -> Thrown:
        """The table itself is malformed, which not even version 50 forgives."""
        return format_error(f"StackMapTable format error: {problem}")

    def misfit(self, problem: str) -> Thrown:
        """The table does not fit the code."""
        return self.state.format_error(f"StackMapTable format error: {problem}")

    def number(self, size: int) -> int:
        if self.end - self.position < size:
            raise self.error("access beyond the end of attribute")
        value = 0
        for index in range(size):
            value = value << 8 | self.position[index]
        self.position += size
        return value

    def next_frame(self, previous: Frame) -> Frame:
        """While `this` is uninitialized, a frame that does not list its unset fields has those of the one before."""
        form = self.number(1)
        is_early_larval = form == Form.EARLY_LARVAL and self.state.file.has_value_encoding
        unset = self.read_unset() if is_early_larval else previous.unset
        frame = self.read_frame(self.number(1) if is_early_larval else form, previous)
        if frame.this_uninitialized:
            frame.unset = unset
        elif is_early_larval:
            raise self.error("an early larval frame has no uninitializedThis")
        return frame

    def read_unset(self) -> strict_fields.Unset:
        file, pool = self.state.file, self.state.pool
        unset = strict_fields.no_fields(file)
        for _ in range(self.number(2)):
            index = self.number(2)
            if not pool.has(index, Tag.NAME_AND_TYPE):
                raise self.error("bad unset field index")
            name = pool.symbol_at(pool.first_index(index))
            field = file.declared_field(name, pool.symbol_at(pool.second_index(index)))
            if field is None or field.is_static or not field.is_strict:
                raise self.state.error(f"Early larval frame lists {name}, which is not a strict instance field")
            unset[field.index] = True
        return unset

    def read_frame(self, form: int, previous: Frame) -> Frame:
        self.bci += 1 + (form % Form.ONE_OPERAND if form < Form.RESERVED else self.number(2))
        if Form.RESERVED <= form < Form.ONE_OPERAND_EXTENDED:
            raise self.error("reserved frame type")
        frame = scratch(Frame)
        if form == Form.FULL:
            self.read_locals(frame, self.number(2))
            self.read_stack(frame, self.number(2))
            return frame
        frame.last_local = previous.last_local
        frame.local_count = previous.local_count
        frame.this_uninitialized = previous.this_uninitialized
        if form >= Form.APPEND:
            self.read_locals(frame, form - Form.SAME_EXTENDED)
        elif Form.CHOP <= form < Form.SAME_EXTENDED:
            self.chop(frame, Form.SAME_EXTENDED - form)
        elif Form.ONE_OPERAND <= form <= Form.ONE_OPERAND_EXTENDED:
            self.read_stack(frame, 1)
        return frame

    def read_locals(self, frame: Frame, count: int) -> None:
        for _ in range(count):
            _add_local(frame, self.read_type())
        self.check_list(frame.local_count, self.state.method.max_locals)

    def read_stack(self, frame: Frame, count: int) -> None:
        frame.stack = scratch_array(Type, 2 * count)
        for _ in range(count):
            value = self.read_type()
            frame.stack[frame.depth] = value
            frame.depth += 1
            if is_wide(value):
                frame.stack[frame.depth] = second_half(value)
                frame.depth += 1
        self.check_list(frame.depth, self.state.method.max_stack)

    def check_list(self, words: int, most_words: int) -> None:
        if self.has_bad_offset:
            raise self.misfit("bad offset for Uninitialized")
        if words > most_words:
            raise self.misfit("bad type array size")

    def chop(self, frame: Frame, count: int) -> None:
        while count:
            last = frame.last_local
            if last is None:
                raise self.misfit("bad type array size")
            frame.last_local = last.previous
            frame.local_count -= 1
            count -= 0 if is_second_half(last.value) else 1
        if frame.this_uninitialized:
            link = frame.last_local
            while link is not None and link.value != UNINITIALIZED_THIS:
                link = link.previous
            frame.this_uninitialized = link is not None

    def read_type(self) -> Type:
        state = self.state
        item = self.number(1)
        if item < OBJECT_ITEM:
            return PLAIN_ITEMS[item]
        if item > UNINITIALIZED_ITEM:
            raise self.error("bad verification type")
        operand = self.number(2)
        if item == OBJECT_ITEM:
            if not state.pool.has(operand, Tag.CLASS):
                raise self.error("bad class index")
            return state.class_type(operand)
        if not state.starts_instruction(operand) or state.code[operand] != Op.NEW:
            self.has_bad_offset = True
        return types.uninitialized(operand)


def _add_local(frame: Frame, value: Type) -> None:
    frame.last_local = scratch(Local, value=value, previous=frame.last_local)
    frame.local_count += 1
    frame.this_uninitialized = frame.this_uninitialized or value == UNINITIALIZED_THIS
    if is_wide(value):
        _add_local(frame, second_half(value))
