"""Turns the VM's descriptions into entities, and finds an entity by its handle."""

import re
from functools import cache
from typing import Any

from samovar.compiler.channel import Fact
from samovar.compiler.graph.entities import JavaClass, JavaMethod, JavaObject
from samovar.spec.layout import KIND_LETTERS, Kind
from samovar.spec.modifiers import ACC_FINAL, ACC_INTERFACE, ACC_STATIC
from samovar.spec.questions import ClassTrait, Linker, Question

KINDS = {int(kind): kind for kind in Kind}
KINDS_BY_LETTER = {KIND_LETTERS[kind]: kind for kind in Kind} | {"[": Kind.REFERENCE}
STACK_KINDS = {kind: kind for kind in Kind} | dict.fromkeys((Kind.BOOLEAN, Kind.BYTE, Kind.CHAR, Kind.SHORT), Kind.INT)
FIELD_DESCRIPTOR = re.compile(r"\[*(?:L[^;]*;|[A-Z])")
FINALIZER, HIDDEN, BOOT, PRIMITIVE, WEAK, VALUE, FLAT = (int(trait) for trait in ClassTrait)


@cache
def signature_of(descriptor: str) -> tuple[tuple[Kind, ...], Kind]:
    """Give the parameters' kinds on the stack, and the result's declared kind."""
    *parameters, result = (KINDS_BY_LETTER[text[0]] for text in FIELD_DESCRIPTOR.findall(descriptor))
    return tuple(STACK_KINDS[kind] for kind in parameters), result


def text_of(fact: Fact) -> str:
    return fact.text.decode(errors="backslashreplace")


class Directory:
    def __init__(self) -> None:
        self.descriptions: dict[int, Fact] = {}
        self.class_class: JavaClass | None = None
        self._entities: dict[int, Any] = {0: None}
        self._object_handles: list[int] = []

    def __getitem__(self, handle: int) -> Any:
        """The question says which type of entity each of its handles is."""
        try:
            return self._entities[handle]
        except KeyError:
            assert self.class_class is not None
            mirror = JavaObject(handle, self.class_class, pinned=True, mirrored=self._entities[handle - 1])
            self._entities[handle] = mirror
            return mirror

    def forget_objects(self) -> None:
        for handle in self._object_handles:
            del self._entities[handle], self.descriptions[handle]
        self._object_handles.clear()

    def learn(self, fact: Fact) -> None:
        """Take in a description. Those that it mentions have come before it."""
        self.descriptions[fact.subject] = fact
        if fact.question == Question.DESCRIBE_METHOD:
            self._entities[fact.subject] = self._method(fact)
        elif fact.question == Question.DESCRIBE_CLASS:
            self._entities[fact.subject] = self._class(fact)
        else:
            self._entities[fact.subject] = JavaObject(fact.subject, self[fact.handles[0]], length=fact.numbers[0])
            self._object_handles.append(fact.subject)

    def _class(self, fact: Fact) -> JavaClass:
        superclass, component, *interfaces = (self[handle] for handle in fact.handles)
        flags, traits, instance_size, element_kind, depth, _ = fact.numbers
        ancestors = (superclass, *superclass.supertypes) if superclass else ()
        return JavaClass(
            fact.subject,
            text_of(fact),
            flags,
            superclass,
            instance_size,
            KINDS[element_kind],
            component,
            depth,
            is_interface=bool(flags & ACC_INTERFACE) and not element_kind,
            is_leaf=component.is_leaf if component else bool(flags & ACC_FINAL),
            has_finalizer=bool(traits & FINALIZER),
            is_hidden=bool(traits & HIDDEN),
            is_boot=bool(traits & BOOT),
            is_primitive=bool(traits & PRIMITIVE),
            is_reference=bool(traits & WEAK),
            is_value=bool(traits & VALUE),
            is_flat=bool(traits & FLAT),
            supertypes=frozenset((*ancestors, *interfaces)),
        )

    def _method(self, fact: Fact) -> JavaMethod:
        holder = self[fact.handles[0]]
        flags, traits, linker, vtable_index, size = fact.numbers
        name, _, descriptor = text_of(fact).partition(".")
        parameters, result_kind = signature_of(descriptor)
        return JavaMethod(
            fact.subject,
            holder,
            name,
            descriptor,
            flags,
            parameters if flags & ACC_STATIC else (Kind.REFERENCE, *parameters),
            result_kind,
            vtable_index,
            size=size,
            traits=traits,
            linker=Linker(linker),
            key=f"{holder.name}.{name}{descriptor}" if holder.is_boot else "",
        )
