"""Checking that no constructor shows an unfinished value, or an unassigned null-restricted field.

An annotated class is ordinary bytecode, so the verifier proves neither. This follows `this` through each constructor:
until every guarded field is assigned, it may only have fields read and written, and be passed to another constructor
that keeps it just as close.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Ptr, Struct, copy_bytes, scratch, scratch_array
from samovar.spec.layout import Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.bytecode import (
    falls_through,
    jump_targets,
    load_at,
    next_bci,
    operation_at,
    pool_operand,
    store_at,
)
from samovar.vm.classfile.members import Field, Method, Trait
from samovar.vm.classfile.symbols import INIT
from samovar.vm.exceptions import java_error
from samovar.vm.interpreter.bytecodes import Translator
from samovar.vm.interpreter.translator import NO_BCI, translated_up_to
from samovar.vm.linking.classes import Class
from samovar.vm.natives.reflection.members import is_record


class Checker(Struct):
    """A state has a flag for each field that may be unassigned, then one for each operand that may be `this`."""

    method: Method
    translator: Translator
    field_count: int
    size: int
    states: Ptr[Ptr[bool]]  # By bci.
    changed: Inline[List[int]]

    def flow(self, state: Ptr[bool], bci: int) -> None:
        has_changed = not self.states[bci]
        if has_changed:
            self.states[bci] = scratch_array(bool, self.size)
        for position in range(self.size):
            has_changed |= state[position] and not self.states[bci][position]
            self.states[bci][position] |= state[position]
        if has_changed:
            self.changed.append(bci)

    def require_assigned(self, state: Ptr[bool], moment: str) -> None:
        for field in self.method.holder.fields:
            if state[field.index]:
                culprit = f"Constructor {self.method.holder}.<init>{self.method.descriptor}"
                raise java_error("java/lang/VerifyError", f"{culprit} must assign field {field.name} before {moment}")

    def leak(self, state: Ptr[bool]) -> None:
        self.require_assigned(state, "it lets `this` escape")
        form = self.method.holder.value
        if form is not None:
            form.constructor_leaks = True

    def named_field(self, bci: int) -> Field | None:
        """The class's own field that the instruction names, if it is one."""
        pool = self.method.pool
        index = pool_operand(self.method.code, bci)
        if pool.class_name_at(pool.member_class_index(index)) is not self.method.holder.file.name:
            return None
        return self.method.holder.file.declared_field(pool.member_name_at(index), pool.member_descriptor_at(index))

    def call_constructor(self, state: Ptr[bool], bci: int) -> None:
        klass = self.method.holder
        pool = self.method.pool
        if pool.class_name_at(pool.member_class_index(pool_operand(self.method.code, bci))) is klass.file.name:
            for position in range(self.field_count):
                state[position] = False
        elif klass.value is None and not is_record(klass):
            self.require_assigned(state, "super()")
        elif klass.superclass is not None and (form := klass.superclass.value) is not None and form.constructor_leaks:
            self.leak(state)

    def step(self, state: Ptr[bool], bci: int) -> None:
        code = self.method.code
        op = operation_at(code, bci)
        operands = state + self.field_count
        lowest = self.translator.lowest_depths[bci]
        is_on_this = operands[lowest]
        is_constructor_call = (
            op == Op.INVOKESPECIAL and self.method.pool.member_name_at(pool_operand(code, bci)) is INIT
        )
        takes_receiver = is_constructor_call or op == Op.PUTFIELD or op == Op.GETFIELD
        for position in range(lowest, self.method.max_stack):
            if operands[position] and not (takes_receiver and position == lowest):
                self.leak(state)
            operands[position] = False
        if store_at(code, bci).kind != Kind.VOID and store_at(code, bci).local == 0:
            self.leak(state)
        if load_at(code, bci).kind == Kind.REFERENCE and load_at(code, bci).local == 0:
            operands[lowest] = True
        elif op == Op.RETURN:
            self.require_assigned(state, "it returns")
        elif is_on_this and is_constructor_call:
            self.call_constructor(state, bci)
        elif op == Op.PUTFIELD and (field := self.named_field(bci)) is not None:
            if field.holder.value is not None and not (is_on_this and state[field.index]):
                message = f"Value class {field.holder} assigns field {field.name} twice, or in another object"
                raise java_error("java/lang/VerifyError", message)
            state[field.index] &= not is_on_this

    def run(self) -> None:
        method = self.method
        state = scratch_array(bool, self.size)
        for field in method.holder.fields:
            state[field.index] = not field.is_static and (
                method.holder.value is not None or field.has(Trait.NULL_RESTRICTED)
            )
        self.flow(state, 0)
        caught = scratch_array(bool, self.size)
        while len(self.changed):
            bci = self.changed.pop()
            copy_bytes(state, self.states[bci], self.size)
            copy_bytes(caught, state, self.field_count)
            for handler in method.handlers():
                if handler.start <= bci < handler.end:
                    self.flow(caught, handler.target)
            self.step(state, bci)
            for target in jump_targets(method.code, bci):
                self.flow(state, target)
            if falls_through(operation_at(method.code, bci)):
                self.flow(state, next_bci(method.code, bci))


def check_constructors(klass: Class) -> None:
    """For a verified class that is a value class or has a null-restricted field."""
    for method in klass.methods:
        if method.is_constructor and method.code:
            with translated_up_to(method, NO_BCI, True) as translator:
                checker = scratch(Checker, method=method, translator=translator, field_count=len(klass.fields))
                checker.size = checker.field_count + method.max_stack + 1
                checker.states = scratch_array(Ptr[bool], method.code_length)
                try:
                    checker.run()
                finally:
                    checker.changed.release()
