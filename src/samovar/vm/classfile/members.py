"""Fields and methods. They point into their class file for code and attributes, and copy only what is hot."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntFlag
from typing import TYPE_CHECKING, NamedTuple

from samovar.lowlevel import Address, Inline, Span, Struct, i32, u8, u16
from samovar.spec.layout import Kind
from samovar.spec.modifiers import (
    ACC_ABSTRACT,
    ACC_FINAL,
    ACC_NATIVE,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    ACC_STRICT,
    ACC_SYNCHRONIZED,
    ACC_VOLATILE,
)
from samovar.spec.questions import Linker
from samovar.vm.classfile.attributes import LINE_NUMBER_TABLE, attributes_in
from samovar.vm.classfile.constants import ConstantPool, u2_at
from samovar.vm.classfile.descriptors import signature_of
from samovar.vm.classfile.symbols import CLINIT, INIT, Symbol
from samovar.vm.code.compilations import Compilations
from samovar.vm.interpreter.execution import Execution
from samovar.vm.natives.binding import NativeBinding

if TYPE_CHECKING:
    from samovar.vm.linking.classes import Class
    from samovar.vm.value_classes.forms import Flat


NO_INDEX = -1
UNKNOWN_LINE = -1
NATIVE_LINE = -2
HANDLER_SIZE = 8


class Trait(IntFlag):
    """What annotations say about a class or a member. The JDK's own count only in privileged classes."""

    NONE = 0
    CALLER_SENSITIVE = 1 << 0
    FORCE_INLINE = 1 << 1
    DONT_INLINE = 1 << 2
    HIDDEN = 1 << 3  # Left out of stack traces. Every method of a hidden class has it.
    LAMBDA_FORM = 1 << 4
    INTRINSIC_CANDIDATE = 1 << 5
    SCOPED = 1 << 6
    STABLE = 1 << 7
    CONTENDED = 1 << 8
    RESERVED_STACK_ACCESS = 1 << 9
    # These count in any class.
    VALUE_CLASS = 1 << 10
    LOOSELY_CONSISTENT = 1 << 11
    NULL_RESTRICTED = 1 << 12


VALUE_TRAITS = Trait.VALUE_CLASS | Trait.LOOSELY_CONSISTENT | Trait.NULL_RESTRICTED


class Handler(NamedTuple):
    start: int
    end: int
    target: int
    catch_index: int  # A CLASS entry, or 0 to catch everything.


class Member(Struct):
    holder: Class  # Set when the class is defined.
    name: Symbol
    descriptor: Symbol
    attributes: Address  # Its attribute table, which refers to the holder's pool. Null for a member that the VM made.
    flags: u16
    index: u16  # Its position among the holder's fields or methods.
    traits: Trait

    def has(self, trait: Trait) -> bool:
        return self.traits & trait != 0

    @property
    def is_public(self) -> bool:
        return self.flags & ACC_PUBLIC != 0

    @property
    def is_private(self) -> bool:
        return self.flags & ACC_PRIVATE != 0

    @property
    def is_protected(self) -> bool:
        return self.flags & ACC_PROTECTED != 0

    @property
    def is_static(self) -> bool:
        return self.flags & ACC_STATIC != 0

    @property
    def is_final(self) -> bool:
        return self.flags & ACC_FINAL != 0


class Field(Member):
    kind: Kind
    offset: i32  # In an instance, or in the mirror for a static. Set by layout.
    was_set: bool  # These two follow a strict static while its class is initialized.
    was_read: bool
    flat: Flat | None  # If its value lies in the holder. Set by layout.
    constant_index: u16  # A static's ConstantValue entry, or 0.

    @property
    def is_strict(self) -> bool:
        return self.flags & ACC_STRICT != 0

    @property
    def is_volatile(self) -> bool:
        return self.flags & ACC_VOLATILE != 0


class Method(Member):
    execution: Inline[Execution]
    pool: ConstantPool  # The one that its code refers to, which is the holder's until that is redefined.
    replacement: Method | None  # What runs in its place, since its class was redefined.
    code: Address  # Null for a native or abstract method. The exception table follows it, as in the class file.
    code_length: u16
    max_stack: u16
    max_locals: u16
    argument_count: u8  # In words, with the receiver: a long is one.
    argument_slots: u8  # In local variables, with the receiver: a long is two.
    result_kind: Kind
    polymorphic: Linker
    vtable_index: i32  # NO_INDEX until linking gives it one.
    native: Inline[NativeBinding]
    compilations: Inline[Compilations]

    def declare(self, name: Symbol, descriptor: Symbol, flags: int) -> None:
        """Set the name and flags, and all that follows from the descriptor."""
        signature = signature_of(descriptor)
        receivers = 0 if flags & ACC_STATIC else 1
        self.name = name
        self.descriptor = descriptor
        self.flags = flags
        self.argument_count = signature.parameter_count + receivers
        self.argument_slots = signature.slot_count + receivers
        self.result_kind = signature.result_kind
        self.vtable_index = NO_INDEX

    @property
    def current(self) -> Method:
        """The version that a call runs now."""
        method = self
        while method.replacement is not None:
            method = method.replacement
        return method

    @property
    def argument_kinds(self) -> Span[Kind]:
        """One for each word, starting with the receiver."""
        return signature_of(self.descriptor).argument_kinds(not self.is_static)

    @property
    def is_native(self) -> bool:
        return self.flags & ACC_NATIVE != 0

    @property
    def is_abstract(self) -> bool:
        return self.flags & ACC_ABSTRACT != 0

    @property
    def is_deleted(self) -> bool:
        """It stands for a method that a redefinition has removed. No class file can declare these flags together."""
        return self.is_abstract and self.is_private

    @property
    def is_synchronized(self) -> bool:
        return self.flags & ACC_SYNCHRONIZED != 0

    @property
    def is_constructor(self) -> bool:
        return self.name is INIT

    @property
    def is_object_constructor(self) -> bool:
        return self.is_constructor and self.holder.superclass is None

    @property
    def is_class_initializer(self) -> bool:
        return self.name is CLINIT

    @property
    def handler_count(self) -> int:
        return u2_at(self.code + self.code_length) if self.code else 0

    def handler(self, position: int) -> Handler:
        entry = self.code + self.code_length + 2 + HANDLER_SIZE * position
        return Handler(u2_at(entry), u2_at(entry + 2), u2_at(entry + 4), u2_at(entry + 6))

    def handlers(self) -> Iterator[Handler]:
        for position in range(self.handler_count):
            yield self.handler(position)

    @property
    def code_attributes(self) -> Address:
        """The Code attribute's own attribute table."""
        return self.code + self.code_length + 2 + HANDLER_SIZE * self.handler_count if self.code else Address.null()

    def line_number(self, bci: int) -> int:
        if self.is_native:
            return NATIVE_LINE
        best_start = 0
        best_line = UNKNOWN_LINE
        for name, body in attributes_in(self.pool, self.code_attributes):
            if name is LINE_NUMBER_TABLE:
                for offset in range(2, len(body) - 3, 4):
                    start = u2_at(body.start + offset)
                    if start == bci:
                        return u2_at(body.start + offset + 2)
                    if best_start <= start < bci:
                        best_start = start
                        best_line = u2_at(body.start + offset + 2)
        return best_line
