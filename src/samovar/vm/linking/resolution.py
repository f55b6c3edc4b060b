"""Resolving references to classes and fields (JVMS 5.4.3.1 and 5.4.3.2).

Each pool entry has a word that is zero until it is resolved, and then never changes: the address of the result, or,
with its low bit set, that of a root which holds the error.
"""

from __future__ import annotations

from samovar.lowlevel import Error, cold, inline, likely, reinterpret, scratch_scope, u64
from samovar.spec.opcodes import Op
from samovar.vm.classfile.constants import ConstantPool
from samovar.vm.classfile.descriptors import source_type
from samovar.vm.classfile.members import Field, Method
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.exceptions import Thrown, exception_is, take_exception, throw
from samovar.vm.heap.roots import Root
from samovar.vm.linking.access import check_class_access, check_field_access
from samovar.vm.linking.classes import Class
from samovar.vm.linking.constraints import constrain_type
from samovar.vm.linking.failures import (
    ILLEGAL_ACCESS,
    INCOMPATIBLE_CHANGE,
    LINKAGE,
    NO_SUCH_FIELD,
    Unresolved,
    peeking,
    refusal,
    repeated,
)
from samovar.vm.linking.loading import load_class
from samovar.vm.linking.lookup import find_field
from samovar.vm.linking.messages import category_text, dotted, lineages_text, loader_text

FAILED = 1
STRICT_FINALS_VERSION = 53  # From here on, only initializers may write final fields.


@inline
def resolved_word(pool: ConstantPool, index: int) -> u64:
    return (pool.resolved + index).load_acquire()


@inline
def is_success(word: u64) -> bool:
    return word != 0 and word & FAILED == 0


def settle(pool: ConstantPool, index: int, word: u64) -> u64:
    """Record an outcome unless there is one, and give the one that stands. Raises if that is a failure."""
    earlier = (pool.resolved + index).compare_exchange(u64(0), word)
    raise_if_failed(earlier)
    return earlier if earlier != 0 else word


def raise_if_failed(word: u64) -> None:
    if word & FAILED != 0:
        raise repeated(reinterpret(Root, word - FAILED).get(), with_cause=True)


@cold
def settle_failure(pool: ConstantPool, index: int) -> u64:
    """Record the exception in flight if it is a LinkageError, and raise it, unless another thread has succeeded."""
    if not exception_is(LINKAGE):
        raise Thrown()
    error = take_exception()
    word = settle(pool, index, reinterpret(u64, pool.holder.home.roots.add(error)) | FAILED)
    if not is_success(word):
        raise throw(error)
    return word


@inline
def resolve_class(pool: ConstantPool, index: int) -> Class:
    word = resolved_word(pool, index)
    return reinterpret(Class, word if likely(is_success(word)) else resolve_class_slowly(pool, index))


@cold
def resolve_class_slowly(pool: ConstantPool, index: int) -> u64:
    raise_if_failed(resolved_word(pool, index))
    with scratch_scope():
        try:
            klass = load_class(pool.class_name_at(index), pool.holder.loader)
            check_class_access(pool.holder, klass)
        except Thrown:
            return settle_failure(pool, index)
    return settle(pool, index, u64(klass.address))


def peek_class(pool: ConstantPool, index: int) -> Class | None:
    try:
        with peeking():
            return resolve_class(pool, index)
    except Unresolved:
        return None


def resolve_field(caller: Method, index: int, opcode: int) -> Field:
    """This does not initialize the field's class."""
    pool = caller.pool
    word = resolved_word(pool, index)
    if word == 0:
        word = resolve_field_slowly(pool, index)
    field = reinterpret(Field, word)
    if field.is_static != (opcode == Op.GETSTATIC or opcode == Op.PUTSTATIC):
        raise wrong_field_kind_error(pool, index, field)
    if field.is_final and (opcode == Op.PUTFIELD or opcode == Op.PUTSTATIC):
        check_final_update(caller, index, field)
    return field


def peek_field(caller: Method, index: int, opcode: int) -> Field | None:
    try:
        with peeking():
            return resolve_field(caller, index, opcode)
    except Unresolved:
        return None


def referenced_class(pool: ConstantPool, index: int) -> Class:
    """The class that a reference to a member names."""
    return resolve_class(pool, pool.member_class_index(index))


@cold
def resolve_field_slowly(pool: ConstantPool, index: int) -> u64:
    referenced = referenced_class(pool, index)
    with scratch_scope():
        field = required_field(referenced, pool.member_name_at(index), pool.member_descriptor_at(index))
        check_field_access(pool.holder, referenced, field)
        constrain_field(pool.holder, field)
    return settle(pool, index, reinterpret(u64, field))


def required_field(referenced: Class, name: Symbol, descriptor: Symbol) -> Field:
    field = find_field(referenced, name, descriptor)
    if field is None:
        message = f"Class {referenced} does not have member field '{source_type(descriptor.text)} {name}'"
        raise refusal(NO_SUCH_FIELD, message)
    return field


def constrain_field(accessor: Class, field: Field) -> None:
    holder = field.holder
    name = constrain_type(field.descriptor.text, accessor.loader, holder.loader)
    if name is not None:
        raise refusal(
            LINKAGE,
            f'loader constraint violation: when resolving field "{field.name}" of type {dotted(name)}, '
            f"the class loader {loader_text(accessor.loader)} of the current class, {accessor}, and the class loader "
            f"{loader_text(holder.loader)} for the field's defining {category_text(holder)}, {holder}, have different "
            f"Class objects for type {dotted(name)} {lineages_text(accessor, holder)}",
        )


def field_text(pool: ConstantPool, index: int, field: Field) -> str:
    return f"field {referenced_class(pool, index)}.{field.name}"


@cold
def wrong_field_kind_error(pool: ConstantPool, index: int, field: Field) -> Error:
    with scratch_scope():
        expected = "non-static" if field.is_static else "static"
        return refusal(INCOMPATIBLE_CHANGE, f"Expected {expected} {field_text(pool, index, field)}")


def check_final_update(caller: Method, index: int, field: Field) -> None:
    holder = caller.holder
    is_initializer = caller.is_class_initializer if field.is_static else caller.is_constructor
    if holder is field.holder and (is_initializer or holder.file.major_version < STRICT_FINALS_VERSION):
        return
    with scratch_scope():
        place = f"class ({holder}) than the field's declaring class"
        if holder is field.holder:
            place = f"method ({caller.name}) than the initializer method {'<clinit>' if field.is_static else '<init>'} "
        kind = "static" if field.is_static else "non-static"
        target = field_text(caller.pool, index, field)
        raise refusal(ILLEGAL_ACCESS, f"Update to {kind} final {target} attempted from a different {place}")
