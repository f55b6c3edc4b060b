"""Field, Method and Constructor objects. Each names its member by its class and its `slot`, the member's index."""

from __future__ import annotations

from samovar.lowlevel import NULL, Const, List, Ref, local
from samovar.spec.modifiers import ACC_STRICT
from samovar.vm.classfile import attributes
from samovar.vm.classfile.attributes import find_attribute
from samovar.vm.classfile.constants import Tag, u2_at, u2_list
from samovar.vm.classfile.descriptors import parameters, result_of, signature_of
from samovar.vm.classfile.members import Field, Member, Method
from samovar.vm.exceptions import java_error
from samovar.vm.heap.access import store_element
from samovar.vm.heap.allocation import new_object
from samovar.vm.heap.strings import intern_text, new_string
from samovar.vm.interpreter.calls import construct
from samovar.vm.linking.classes import Class, class_of, class_of_mirror
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.initialization import link_class
from samovar.vm.linking.known import KnownClass
from samovar.vm.linking.loading import class_for_descriptor, load_class
from samovar.vm.natives.entry import native
from samovar.vm.natives.reflection.results import (
    CLASS_TYPE,
    STRING_TYPE,
    annotation_bytes,
    generic_signature,
    mirrors_of,
    new_array_of,
)

FIELD = KnownClass("java/lang/reflect/Field")
METHOD = KnownClass("java/lang/reflect/Method")
CONSTRUCTOR = KnownClass("java/lang/reflect/Constructor")
PARAMETER = KnownClass("java/lang/reflect/Parameter")
EXECUTABLE = "java/lang/reflect/Executable"
PARAMETER_CONSTRUCTOR = f"({STRING_TYPE}IL{EXECUTABLE};I)V"


class MemberLayout:
    """The fields that Field, Method and Constructor each declare for themselves."""

    def __init__(self, known: KnownClass) -> None:
        self.known = known
        self.holder = known.field("clazz", CLASS_TYPE)
        self.slot = known.field("slot", "I")
        self.modifiers = known.field("modifiers", "I")
        self.signature = known.field("signature", STRING_TYPE)
        self.annotations = known.field("annotations", "[B")


class ExecutableLayout(MemberLayout):
    def __init__(self, known: KnownClass) -> None:
        super().__init__(known)
        self.parameter_types = known.field("parameterTypes", f"[{CLASS_TYPE}")
        self.exception_types = known.field("exceptionTypes", f"[{CLASS_TYPE}")
        self.parameter_annotations = known.field("parameterAnnotations", "[B")


FIELD_LAYOUT = MemberLayout(FIELD)
FIELD_NAME = FIELD.field("name", STRING_TYPE)
FIELD_TYPE = FIELD.field("type", CLASS_TYPE)
TRUSTED_FINAL = FIELD.field("trustedFinal", "Z")
METHOD_LAYOUT = ExecutableLayout(METHOD)
METHOD_NAME = METHOD.field("name", STRING_TYPE)
RETURN_TYPE = METHOD.field("returnType", CLASS_TYPE)
ANNOTATION_DEFAULT = METHOD.field("annotationDefault", "[B")
CONSTRUCTOR_LAYOUT = ExecutableLayout(CONSTRUCTOR)


def is_record(klass: Class) -> bool:
    if not klass.has_file or not klass.file.record_components or not klass.is_final:
        return False
    superclass = klass.superclass
    return superclass is not None and superclass.name.text == "java/lang/Record" and superclass.loader.is_boot


def is_trusted_final(field: Field) -> bool:
    """Whether not even reflection may change the field."""
    return field.is_final and (
        field.is_static
        or field.is_strict
        or field.holder.is_hidden
        or field.holder.value is not None
        or is_record(field.holder)
    )


def reflect_field(field: Field) -> Ref:
    field_type = class_for_descriptor(field.descriptor.text, field.holder.loader)
    reflected = _new_member(FIELD_LAYOUT, field)
    FIELD_LAYOUT.modifiers.set(reflected, field.flags & ~ACC_STRICT)  # This JDK would take it for strictfp.
    FIELD_NAME.set(reflected, intern_text(field.name.text))
    FIELD_TYPE.set(reflected, field_type.mirror)
    TRUSTED_FINAL.set(reflected, is_trusted_final(field))
    return reflected


def reflect_method(method: Method) -> Ref:
    """A Method object, or a Constructor."""
    if method.is_constructor:
        return _new_executable(CONSTRUCTOR_LAYOUT, method)
    reflected = _new_executable(METHOD_LAYOUT, method)
    RETURN_TYPE.set(reflected, class_for_descriptor(result_of(method.descriptor), method.holder.loader).mirror)
    METHOD_NAME.set(reflected, intern_text(method.name.text))
    ANNOTATION_DEFAULT.set(reflected, annotation_bytes(method.holder, method.attributes, attributes.ANNOTATION_DEFAULT))
    return reflected


def field_of_reflected(reflected: Ref) -> Field:
    return class_of_mirror(FIELD_LAYOUT.holder.get(reflected)).file.fields[FIELD_LAYOUT.slot.get(reflected)]


def method_of_reflected(reflected: Ref) -> Method:
    """The method behind a Method object or a Constructor."""
    if class_of(reflected) is CONSTRUCTOR.peek():
        return _method_in(CONSTRUCTOR_LAYOUT, reflected)
    return _method_in(METHOD_LAYOUT, reflected)


def _method_in(layout: Const[ExecutableLayout], reflected: Ref) -> Method:
    return class_of_mirror(layout.holder.get(reflected)).file.method_at(layout.slot.get(reflected))


def _new_member(layout: Const[MemberLayout], member: Member) -> Ref:
    holder = member.holder
    reflected = new_object(layout.known.initialized())
    layout.holder.set(reflected, holder.mirror)
    layout.slot.set(reflected, member.index)
    layout.modifiers.set(reflected, member.flags)
    layout.signature.set(reflected, generic_signature(holder, member.attributes))
    layout.annotations.set(reflected, annotation_bytes(holder, member.attributes, attributes.VISIBLE_ANNOTATIONS))
    return reflected


def _new_executable(layout: Const[ExecutableLayout], method: Method) -> Ref:
    reflected = _new_member(layout, method)
    layout.parameter_types.set(reflected, _parameter_types(method))
    layout.exception_types.set(reflected, _exception_types(method))
    annotations = annotation_bytes(method.holder, method.attributes, attributes.VISIBLE_PARAMETER_ANNOTATIONS)
    layout.parameter_annotations.set(reflected, annotations)
    return reflected


def _parameter_types(method: Method) -> Ref:
    types = new_array_of(CLASS.get(), signature_of(method.descriptor).parameter_count)
    for position, parameter in enumerate(parameters(method.descriptor.text)):
        store_element(types, position, class_for_descriptor(parameter, method.holder.loader).mirror)
    return types


def _exception_types(method: Method) -> Ref:
    with local(List[Class]) as classes:
        for index in u2_list(find_attribute(method.holder.pool, method.attributes, attributes.EXCEPTIONS).start):
            classes.append(load_class(method.holder.pool.class_name_at(index), method.holder.loader))
        return mirrors_of(classes.span)


@native(CLASS.name, "getDeclaredFields0", f"(Z)[L{FIELD.name};")
def declared_fields(klass: Class, public_only: bool) -> Ref:
    with local(List[Field]) as fields:
        if klass.has_file:
            link_class(klass)
            for field in klass.file.fields:
                if field.is_public or not public_only:
                    fields.append(field)
        reflected = new_array_of(FIELD.get(), len(fields))
        for position, field in enumerate(fields):
            store_element(reflected, position, reflect_field(field))
        return reflected


@native(CLASS.name, "getDeclaredMethods0", f"(Z)[L{METHOD.name};")
def declared_methods(klass: Class, public_only: bool) -> Ref:
    return _declared_executables(klass, public_only, False)


@native(CLASS.name, "getDeclaredConstructors0", f"(Z)[L{CONSTRUCTOR.name};")
def declared_constructors(klass: Class, public_only: bool) -> Ref:
    return _declared_executables(klass, public_only, True)


def _declared_executables(klass: Class, public_only: bool, constructors: bool) -> Ref:
    with local(List[Method]) as methods:
        if klass.has_file:
            link_class(klass)
            for method in klass.file.present_methods():
                wanted = method.is_constructor == constructors and not method.is_class_initializer
                if wanted and (method.is_public or not public_only):
                    methods.append(method)
        reflected = new_array_of(CONSTRUCTOR.get() if constructors else METHOD.get(), len(methods))
        for position, method in enumerate(methods):
            store_element(reflected, position, reflect_method(method))
        return reflected


@native(FIELD.name, "getTypeAnnotationBytes0", "()[B")
def field_type_annotations(reflected: Ref) -> Ref:
    field = field_of_reflected(reflected)
    return annotation_bytes(field.holder, field.attributes, attributes.VISIBLE_TYPE_ANNOTATIONS)


@native(EXECUTABLE, "getTypeAnnotationBytes0", "()[B")
def method_type_annotations(reflected: Ref) -> Ref:
    method = method_of_reflected(reflected)
    return annotation_bytes(method.holder, method.attributes, attributes.VISIBLE_TYPE_ANNOTATIONS)


@native(EXECUTABLE, "getParameters0", f"()[L{PARAMETER.name};")
def method_parameters(reflected: Ref) -> Ref:
    """From the MethodParameters attribute, whose names the parser has not checked. Null if there is none."""
    method = method_of_reflected(reflected)
    table = find_attribute(method.holder.pool, method.attributes, attributes.METHOD_PARAMETERS).start
    if not table:
        return NULL
    array = new_array_of(PARAMETER.get(), table[0])
    for position in range(table[0]):
        entry = table + 1 + 4 * position
        name_index = u2_at(entry)
        name = (
            new_string(method.holder.pool.text_at(checked_index(method.holder, name_index, Tag.UTF8)))
            if name_index
            else NULL
        )
        parameter = construct(PARAMETER.get(), PARAMETER_CONSTRUCTOR, name, u2_at(entry + 2), reflected, position)
        store_element(array, position, parameter)
    return array


def checked_tag(klass: Class, index: int) -> Tag:
    """The tag at an index that came from Java code."""
    if not 0 <= index < klass.pool.count:
        raise java_error("java/lang/IllegalArgumentException", "Constant pool index out of bounds")
    return klass.pool.tag_at(index)


def checked_index(klass: Class, index: int, tag: Tag) -> int:
    if checked_tag(klass, index) != tag:
        raise java_error("java/lang/IllegalArgumentException", "Wrong type at constant pool index")
    return index
