"""Checking fields, methods and their code's layout (JVMS 4.5 to 4.7). The verifier checks the bytecode itself."""

from __future__ import annotations

from samovar.lowlevel import Address, Dict, Inline, List, Struct, local
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.modifiers import ACC_ABSTRACT, ACC_NATIVE, ACC_STATIC, ACC_STRICT
from samovar.vm.classfile import attributes
from samovar.vm.classfile.constants import Tag, u2_at, u4_at
from samovar.vm.classfile.descriptors import kind_of
from samovar.vm.classfile.format import modifiers
from samovar.vm.classfile.format.checker import Attribute, Checker
from samovar.vm.classfile.reader import format_error
from samovar.vm.classfile.symbols import Symbol
from samovar.vm.classfile.versions import JAVA_5, JAVA_6, JAVA_7

MOST_ARGUMENT_SLOTS = 255
LONGEST_CODE = 0xFFFF
VARIABLE_SIZE = 10

METHOD_ANNOTATION_ATTRIBUTES = (
    attributes.VISIBLE_PARAMETER_ANNOTATIONS,
    attributes.INVISIBLE_PARAMETER_ANNOTATIONS,
    attributes.ANNOTATION_DEFAULT,
)


class Code(Struct):
    length: int
    max_locals: int
    variables: Inline[List[Address]]  # The entries of all its LocalVariableTables.
    generic_variables: Inline[List[Address]]  # And of its LocalVariableTypeTables.


def check_fields(checker: Checker) -> None:
    with local(List[Symbol]) as seen:
        for _ in range(checker.u2()):
            seen.clear()
            _check_field(checker, seen)


def check_methods(checker: Checker) -> None:
    code = local(Code)
    with local(List[Symbol]) as seen, code.variables, code.generic_variables:
        for _ in range(checker.u2()):
            seen.clear()
            _check_method(checker, seen, code)


def _check_field(checker: Checker, seen: List[Symbol]) -> None:
    flags = modifiers.field_flags(checker.u2(), checker.has_value_encoding)
    if not modifiers.is_legal_field(flags, checker.is_interface, checker.major_version):
        raise format_error(f"Illegal field modifiers in class {checker.class_name}: 0x{flags:X}")
    name_index = checker.index_of(Tag.UTF8, "field name")
    descriptor_index = checker.index_of(Tag.UTF8, "field signature")
    checker.check_field(name_index, descriptor_index)
    if checker.is_value_class and flags & (ACC_STATIC | ACC_STRICT) == 0:
        field = f"has the field {checker.pool.text_at(name_index)} without ACC_STRICT"
        raise format_error(f"Value class {checker.class_name} {field}, but its instance fields must be strict")
    for attribute in checker.each_attribute():
        if attribute.name is attributes.CONSTANT_VALUE and flags & ACC_STATIC:
            checker.check_unique(attribute, seen)
            tag = _constant_tag(checker.pool.text_at(descriptor_index))
            suits = tag != Tag.UNUSABLE and checker.pool.has(checker.u2(), tag)
            checker.require(suits, "Inconsistent constant value type")
            checker.check_consumed(attribute)
        else:
            checker.check_declaration_attribute(attribute, seen)


def _constant_tag(descriptor: str) -> Tag:
    match kind_of(descriptor):
        case Kind.LONG:
            return Tag.LONG
        case Kind.FLOAT:
            return Tag.FLOAT
        case Kind.DOUBLE:
            return Tag.DOUBLE
        case Kind.REFERENCE:
            return Tag.STRING if descriptor == "Ljava/lang/String;" else Tag.UNUSABLE
        case _:
            return Tag.INTEGER


def _check_method(checker: Checker, seen: List[Symbol], code: Code) -> None:
    written_flags = checker.u2()
    name_index = checker.index_of(Tag.UTF8, "method name")
    checker.check_method_name(name_index)
    name = checker.pool.text_at(name_index)
    descriptor_index = checker.index_of(Tag.UTF8, "method signature")
    _check_method_flags(checker, name, written_flags)
    flags = modifiers.method_flags(written_flags, name == "<clinit>", checker.major_version)
    slots = _check_own_descriptor(checker, name, descriptor_index) + (0 if flags & ACC_STATIC else 1)
    checker.require(slots <= MOST_ARGUMENT_SLOTS, "Too many arguments in method signature")
    needs_code = flags & (ACC_NATIVE | ACC_ABSTRACT) == 0
    for attribute in checker.each_attribute():
        if attribute.name is attributes.CODE:
            checker.require(needs_code, "Code attribute in native or abstract methods")
            checker.check_unique(attribute, seen)
            _check_code(checker, code, slots, seen)
            checker.require(checker.position - attribute.start == attribute.length, "Code segment has wrong length")
        else:
            _check_method_attribute(checker, attribute, seen)
    if needs_code and attributes.CODE not in seen:
        raise checker.error("Absent Code attribute in method that is not native or abstract")


def _check_method_flags(checker: Checker, name: str, flags: int) -> None:
    version = checker.major_version
    if name == "<clinit>":
        checker.require(version < JAVA_7 or flags & ACC_STATIC != 0, "Method <clinit> is not static")
        return
    if checker.is_interface:
        checker.require(name != "<init>", "Interface cannot have a method named <init>")
        legal = modifiers.is_legal_interface_method(flags, version)
    else:
        legal = modifiers.is_legal_class_method(flags, name == "<init>", version)
    if not legal:
        raise format_error(f"Method {name} in class {checker.class_name} has illegal modifiers: 0x{flags:X}")


def _check_own_descriptor(checker: Checker, name: str, index: int) -> int:
    descriptor = checker.pool.text_at(index)
    if name.startswith("<"):
        takes_nothing = name == "<clinit>" and checker.major_version >= JAVA_7
        if not descriptor.endswith("V") or (takes_nothing and descriptor != "()V"):
            raise checker.illegal_descriptor("Method", name, index)
    return checker.check_method_descriptor(name, index)


def _check_method_attribute(checker: Checker, attribute: Attribute, seen: List[Symbol]) -> None:
    if attribute.name is attributes.EXCEPTIONS:
        checker.check_class_list(attribute)
    elif attribute.name is attributes.METHOD_PARAMETERS:
        checker.check_unique(attribute, seen)
        checker.take(4 * checker.u1())
        checker.check_consumed(attribute)
    elif checker.major_version >= JAVA_5 and any(attribute.name is name for name in METHOD_ANNOTATION_ATTRIBUTES):
        checker.check_unique(attribute, seen)
    else:
        checker.check_declaration_attribute(attribute, seen)


def _check_code(checker: Checker, code: Code, argument_slots: int, seen: List[Symbol]) -> None:
    checker.u2()  # Any max_stack will do.
    code.max_locals = checker.u2()
    code.length = checker.u4()
    code.variables.clear()
    code.generic_variables.clear()
    checker.require(argument_slots <= code.max_locals, "Arguments can't fit into locals")
    if not 0 < code.length <= LONGEST_CODE:
        raise checker.error(f"Invalid method Code length {code.length}")
    checker.take(code.length)
    for _ in range(checker.u2()):
        start = checker.u2()
        end = checker.u2()
        checker.require(start < end <= code.length, "Illegal exception table range")
        checker.require(checker.u2() < code.length, "Illegal exception table handler")
        checker.optional_index_of(Tag.CLASS, "catch type")
    for attribute in checker.each_attribute():
        if attribute.name is attributes.LINE_NUMBER_TABLE:
            for _ in range(checker.u2()):
                checker.require(u2_at(checker.take(4)) < code.length, "Invalid pc in LineNumberTable")
            checker.check_consumed(attribute)
        elif attribute.name is attributes.LOCAL_VARIABLE_TABLE:
            _check_variables(checker, attribute, code, code.variables)
        elif attribute.name is attributes.LOCAL_VARIABLE_TYPE_TABLE and checker.major_version >= JAVA_5:
            _check_variables(checker, attribute, code, code.generic_variables)
        elif attribute.name is attributes.STACK_MAP_TABLE and checker.major_version >= JAVA_6:
            checker.check_unique(attribute, seen)
    if len(code.variables) and checker.major_version >= JAVA_5:
        _match_variables(checker, code)


def _check_variables(checker: Checker, attribute: Attribute, code: Code, entries: List[Address]) -> None:
    table = attribute.name.text
    for _ in range(checker.u2()):
        entry = checker.take(VARIABLE_SIZE)
        start, length, slot = u2_at(entry), u2_at(entry + 2), u2_at(entry + 8)
        if start >= code.length:
            raise checker.error(f"Invalid start_pc {start} in {table}")
        if start + length > code.length:
            raise checker.error(f"Invalid length {length} in {table}")
        name_index = checker.expect(u2_at(entry + 4), Tag.UTF8, table)
        type_index = checker.expect(u2_at(entry + 6), Tag.UTF8, table)
        size = 1
        if attribute.name is attributes.LOCAL_VARIABLE_TABLE:
            checker.check_field(name_index, type_index)
            size = KIND_SLOTS[kind_of(checker.pool.text_at(type_index))]
        else:
            checker.check_field_name(name_index)
        if slot + size > code.max_locals:
            raise checker.error(f"Invalid index {slot} in {table}")
        entries.append(entry)
    checker.check_consumed(attribute)


def _match_variables(checker: Checker, code: Code) -> None:
    """A variable is declared once, and given a generic type at most once."""
    with local(Dict[int, bool]) as is_generic:
        for entry in code.variables:
            checker.require(_identity(entry) not in is_generic, "Duplicated LocalVariableTable attribute entry")
            is_generic[_identity(entry)] = False
        for entry in code.generic_variables:
            checker.require(_identity(entry) in is_generic, "LVTT entry does not match any LVT entry")
            checker.require(not is_generic[_identity(entry)], "Duplicated LocalVariableTypeTable attribute entry")
            is_generic[_identity(entry)] = True


def _identity(entry: Address) -> int:
    """A variable's range, name and slot."""
    return u4_at(entry) << 32 | u2_at(entry + 4) << 16 | u2_at(entry + 8)
