"""The class under verification: its pool's types, which of them are assignable, and how it is rejected.

Classes are loaded only when names cannot settle a question, and in HotSpot's order, since programs rely on optional
classes staying unloaded.
"""

from __future__ import annotations

from samovar.lowlevel import Inline, List, Ptr, Span, Struct, cold, inline, u32, unlikely
from samovar.spec.layout import Kind
from samovar.vm.classfile.constants import ConstantPool, Tag
from samovar.vm.classfile.descriptors import kind_of, parameters, result_of, signature_of
from samovar.vm.classfile.file import ClassFile
from samovar.vm.classfile.members import Member, Method
from samovar.vm.classfile.symbols import JAVA_LANG_OBJECT, Symbol, intern, known_symbol
from samovar.vm.classfile.verifier.listings import listings_of, mnemonic_at
from samovar.vm.classfile.verifier.premises import PROTECTED, SUBTYPE, Premise, Premises
from samovar.vm.classfile.verifier.types import (
    NULL_TYPE,
    TOP,
    Type,
    component_descriptor,
    is_array,
    is_named,
    name_of,
    named,
    type_of,
)
from samovar.vm.exceptions import Thrown, java_error
from samovar.vm.launch.numbers import parse_number
from samovar.vm.linking.access import same_package
from samovar.vm.linking.classes import Class
from samovar.vm.linking.loading import load_class
from samovar.vm.linking.lookup import find_field
from samovar.vm.linking.subtypes import is_subtype

CLONE = known_symbol("clone")
CLONEABLE = known_symbol("java/lang/Cloneable")
SERIALIZABLE = known_symbol("java/io/Serializable")
THROWABLE = known_symbol("java/lang/Throwable")


class Context(Struct):
    klass: Class
    file: ClassFile  # The class's own, or one that is to replace it.
    pool: ConstantPool
    method: Method
    bci: int
    rejected: bool  # The exception in flight is the verifier's own verdict, not a class loader's.
    premises: Premises | None  # Where to record them, if anywhere.
    descriptor_types: Inline[List[Type]]
    descriptor_ends: Ptr[u32]  # For each UTF8 entry, where its types end in `descriptor_types`; 0 until decoded.

    @property
    def this_type(self) -> Type:
        return named(self.klass.name)

    @cold
    def error(self, problem: str, reason: str = "Error exists in the bytecode", frames: str = "") -> Thrown:
        self.rejected = True
        method = self.method
        location = f"{self.klass.name}.{method.name}{method.descriptor} @{self.bci}: {mnemonic_at(method, self.bci)}"
        details = f"  Location:\n    {location}\n  Reason:\n    {reason}\n{frames}{listings_of(method)}"
        return java_error("java/lang/VerifyError", f"{problem}\nException Details:\n{details}")

    @cold
    def format_error(self, problem: str) -> Thrown:
        self.rejected = True
        return java_error("java/lang/ClassFormatError", problem)

    @inline
    def require(self, condition: bool, problem: str) -> None:
        if unlikely(not condition):
            raise self.error(problem)

    @inline
    def expect(self, index: int, tag: Tag) -> None:
        if unlikely(not self.pool.has(index, tag)):
            raise self.bad_entry(index)

    @cold
    def bad_entry(self, index: int) -> Thrown:
        problem = (
            "Illegal type at constant pool entry" if 0 < index < self.pool.count else "Illegal constant pool index"
        )
        return self.error(f"{problem} {index} in class {self.klass}")

    def class_type(self, index: int) -> Type:
        self.expect(index, Tag.CLASS)
        return named(self.file.class_name_at(index))

    def member_types(self, index: int) -> Span[Type]:
        """A member's parameter types, then its own type or its result's. They last until the next call."""
        descriptor_index = self.pool.second_index(self.pool.second_index(index))
        descriptor = self.pool.symbol_at(descriptor_index)
        is_method = descriptor.text.startswith("(")
        if not self.descriptor_ends[descriptor_index]:
            if is_method:
                for parameter in parameters(descriptor.text):
                    self.descriptor_types.append(type_of(parameter))
            self.descriptor_types.append(type_of(result_of(descriptor) if is_method else descriptor.text))
            self.descriptor_ends[descriptor_index] = len(self.descriptor_types)
        end = self.descriptor_ends[descriptor_index]
        count = signature_of(descriptor).parameter_count + 1 if is_method else 1
        return self.descriptor_types.span[end - count : end]

    def load(self, name: Symbol) -> Class:
        if (premises := self.premises) is not None:
            premises.is_incomplete = True
        return self._load(name)

    def _load(self, name: Symbol) -> Class:
        return self.klass if name is self.klass.name else load_class(name, self.klass.loader)

    @inline
    def is_assignable(self, source: Type, wanted: Type) -> bool:
        return source == wanted or wanted == TOP or (is_named(wanted) and self._is_subtype(source, wanted))

    def _is_subtype(self, source: Type, wanted: Type) -> bool:
        if not is_named(source):
            return source == NULL_TYPE
        if name_of(wanted) is JAVA_LANG_OBJECT:
            return True
        if is_array(wanted):
            return is_array(source) and self._is_subarray(component_descriptor(source), component_descriptor(wanted))
        answer = self._is_subclass(name_of(source), name_of(wanted))
        if (premises := self.premises) is not None and premises.is_new(source, wanted):
            premises.add(Premise(SUBTYPE, answer, name_of(source).text, name_of(wanted).text))
        return answer

    def _is_subclass(self, source: Symbol, wanted: Symbol) -> bool:
        wanted_class = self._load(wanted)
        if is_array(named(source)):
            return wanted is CLONEABLE or wanted is SERIALIZABLE
        return wanted_class.is_interface or is_subtype(self._load(source), wanted_class)

    def _is_subarray(self, source: str, wanted: str) -> bool:
        if kind_of(source) != Kind.REFERENCE or kind_of(wanted) != Kind.REFERENCE:
            return False
        return self.is_assignable(type_of(source), type_of(wanted))

    def may_use(self, owner: Type, index: int, receiver: Type) -> bool:
        """A protected member of a superclass in another package is used only through this class (JVMS 4.10.1.8)."""
        if receiver == self.this_type or not self._is_foreign_protected(name_of(owner), index):
            return True
        if is_array(receiver) and name_of(owner) is JAVA_LANG_OBJECT and self.pool.member_name_at(index) is CLONE:
            return True  # An array's is public.
        # An interface's only superclass is Object, and an Object is not assumed to implement it.
        is_object = self.klass.is_interface and receiver == named(JAVA_LANG_OBJECT)
        return not is_object and self.is_assignable(receiver, self.this_type)

    def _is_foreign_protected(self, owner_name: Symbol, index: int) -> bool:
        if owner_name is self.klass.name or not any(klass.name is owner_name for klass in self.klass.lineage()):
            return False
        answer = self._is_protected_in(owner_name, index)
        if (premises := self.premises) is not None and premises.is_new(named(owner_name), index):
            premises.add(Premise(PROTECTED, answer, owner_name.text, f"{index}"))
        return answer

    def _is_protected_in(self, owner_name: Symbol, index: int) -> bool:
        owner = self._load(owner_name)
        if not is_subtype(self.klass, owner):
            return False
        name = self.pool.member_name_at(index)
        descriptor = self.pool.member_descriptor_at(index)
        if self.pool.tag_at(index) == Tag.FIELD:
            field = find_field(owner, name, descriptor)
            return field is not None and self._is_foreign(field)
        for klass in owner.lineage():
            if (method := klass.file.declared_method(name, descriptor)) is not None:
                return self._is_foreign(method)
        return False

    def _is_foreign(self, member: Member) -> bool:
        return member.is_protected and not same_package(self.klass, member.holder)

    def ancestry(self) -> str:
        """Object and the direct superclass go without saying."""
        names = ""
        for klass in self.klass.lineage():
            if klass is not self.klass and klass is not self.klass.superclass and klass.superclass is not None:
                names = f"{names}{klass.name.text};"
        return names

    def still_holds(self, premise: Premise) -> bool:
        if premise.kind == SUBTYPE:
            return self._is_subclass(intern(premise.first), intern(premise.second)) == premise.answer
        if premise.kind == PROTECTED:
            return self._is_protected_in(intern(premise.first), parse_number(premise.second)) == premise.answer
        return self.ancestry() == premise.first
