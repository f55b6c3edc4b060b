"""Attributes stay in the class file's bytes, and are found by name when they are wanted.

A *table* is the address of an attribute count, followed by the attributes. The parser has checked its bounds.
"""

from __future__ import annotations

from collections.abc import Iterator

from samovar.lowlevel import Address, Span, u8
from samovar.vm.classfile.constants import ConstantPool, u2_at, u4_at
from samovar.vm.classfile.symbols import Symbol, known_symbol

ANNOTATION_DEFAULT = known_symbol("AnnotationDefault")
BOOTSTRAP_METHODS = known_symbol("BootstrapMethods")
CODE = known_symbol("Code")
CONSTANT_VALUE = known_symbol("ConstantValue")
DEPRECATED = known_symbol("Deprecated")
ENCLOSING_METHOD = known_symbol("EnclosingMethod")
EXCEPTIONS = known_symbol("Exceptions")
INNER_CLASSES = known_symbol("InnerClasses")
INVISIBLE_ANNOTATIONS = known_symbol("RuntimeInvisibleAnnotations")
INVISIBLE_PARAMETER_ANNOTATIONS = known_symbol("RuntimeInvisibleParameterAnnotations")
INVISIBLE_TYPE_ANNOTATIONS = known_symbol("RuntimeInvisibleTypeAnnotations")
LINE_NUMBER_TABLE = known_symbol("LineNumberTable")
LOCAL_VARIABLE_TABLE = known_symbol("LocalVariableTable")
LOCAL_VARIABLE_TYPE_TABLE = known_symbol("LocalVariableTypeTable")
METHOD_PARAMETERS = known_symbol("MethodParameters")
NEST_HOST = known_symbol("NestHost")
NEST_MEMBERS = known_symbol("NestMembers")
PERMITTED_SUBCLASSES = known_symbol("PermittedSubclasses")
RECORD = known_symbol("Record")
SIGNATURE = known_symbol("Signature")
SOURCE_DEBUG_EXTENSION = known_symbol("SourceDebugExtension")
SOURCE_FILE = known_symbol("SourceFile")
STACK_MAP_TABLE = known_symbol("StackMapTable")
SYNTHETIC = known_symbol("Synthetic")
LOADABLE_DESCRIPTORS = known_symbol("LoadableDescriptors")
VISIBLE_ANNOTATIONS = known_symbol("RuntimeVisibleAnnotations")
VISIBLE_PARAMETER_ANNOTATIONS = known_symbol("RuntimeVisibleParameterAnnotations")
VISIBLE_TYPE_ANNOTATIONS = known_symbol("RuntimeVisibleTypeAnnotations")

ATTRIBUTE_HEADER_SIZE = 6


def attributes_in(pool: ConstantPool, table: Address) -> Iterator[tuple[Symbol, Span[u8]]]:
    """Each attribute's name and body. A null table is empty."""
    position = table + 2
    for _ in range(u2_at(table) if table else 0):
        body = Span[u8](position + ATTRIBUTE_HEADER_SIZE, u4_at(position + 2))
        name = pool.symbol_at(u2_at(position))
        position = body.start + len(body)
        yield name, body


def find_attribute(pool: ConstantPool, table: Address, wanted: Symbol) -> Span[u8]:
    """An attribute's body, whose `start` is null if there is none."""
    for name, body in attributes_in(pool, table):
        if name is wanted:
            return body
    return Span[u8](Address.null(), 0)


def end_of_attributes(table: Address) -> Address:
    position = table + 2
    for _ in range(u2_at(table)):
        position += ATTRIBUTE_HEADER_SIZE + u4_at(position + 2)
    return position
