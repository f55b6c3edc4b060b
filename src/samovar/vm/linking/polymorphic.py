"""Signature-polymorphic methods (JVMS 2.9.3).

Java code links the public ones, such as `invokeExact`, to adapters. The adapters are built on a few *intrinsics*:
`invokeBasic` and the `linkTo` family. Those have no code. The VM makes one `Method` for each erased descriptor, and the
interpreter and the compiler give them meaning.
"""

from __future__ import annotations

from samovar.lowlevel import Dict, Inline, Mutex, Struct, static
from samovar.spec.layout import Kind
from samovar.spec.modifiers import ACC_FINAL, ACC_NATIVE, ACC_STATIC, ACC_SYNTHETIC, ACC_VARARGS
from samovar.spec.questions import Linker
from samovar.vm.classfile.descriptors import kind_of, parameters, result_of
from samovar.vm.classfile.members import Method, Trait
from samovar.vm.classfile.symbols import Symbol, intern, known_symbol
from samovar.vm.interpreter.execution import prepare_method
from samovar.vm.linking.classes import Class

METHOD_HANDLE = known_symbol("java/lang/invoke/MethodHandle")
VAR_HANDLE = known_symbol("java/lang/invoke/VarHandle")
DECLARED_DESCRIPTORS = tuple(
    known_symbol(f"([Ljava/lang/Object;){result}") for result in ("Ljava/lang/Object;", "Z", "V")
)
INTRINSICS = (
    (known_symbol("invokeBasic"), Linker.INVOKE_BASIC),
    (known_symbol("linkToVirtual"), Linker.LINK_TO_VIRTUAL),
    (known_symbol("linkToStatic"), Linker.LINK_TO_STATIC),
    (known_symbol("linkToSpecial"), Linker.LINK_TO_SPECIAL),
    (known_symbol("linkToInterface"), Linker.LINK_TO_INTERFACE),
    (known_symbol("linkToNative"), Linker.LINK_TO_NATIVE),
)


class Intrinsics(Struct):
    lock: Inline[Mutex]
    by_signature: Inline[Dict[Symbol, Method]]


intrinsics = static(Intrinsics)


def is_polymorphic_declaration(method: Method) -> bool:
    is_in_handle = method.holder.name is METHOD_HANDLE or method.holder.name is VAR_HANDLE
    return is_in_handle and method.is_native and method.flags & ACC_VARARGS != 0


def polymorphic_declaration(klass: Class, name: Symbol) -> Method | None:
    if klass.name is METHOD_HANDLE or klass.name is VAR_HANDLE:
        for descriptor in DECLARED_DESCRIPTORS:
            method = klass.file.declared_method(name, descriptor)
            if method is not None and is_polymorphic_declaration(method):
                return method
    return None


def intrinsic_method(declaration: Method, descriptor: Symbol) -> Method:
    """The intrinsic for this descriptor, or the declaration itself if Java code must link it."""
    for name, kind in INTRINSICS:
        if declaration.name is name:
            return obtain_intrinsic(declaration, kind, intern(erased_descriptor(descriptor)))
    return declaration


def obtain_intrinsic(declaration: Method, kind: Linker, descriptor: Symbol) -> Method:
    from samovar.vm.foreign.downcalls import bind_linker

    key = intern(f"{declaration.name}{descriptor}")
    with intrinsics.lock:
        existing = intrinsics.by_signature.get(key)
        if existing is not None:
            return existing
        method = declaration.holder.home.arena.new(Method)
        method.declare(
            declaration.name, descriptor, declaration.flags & ACC_STATIC | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC
        )
        method.holder = declaration.holder
        method.index = declaration.index
        method.traits = Trait.HIDDEN
        method.polymorphic = kind
        prepare_method(method)
        if kind == Linker.LINK_TO_NATIVE:
            bind_linker(method)
        intrinsics.by_signature[key] = method
        return method


def erased_descriptor(descriptor: Symbol) -> str:
    text = "("
    for parameter in parameters(descriptor.text):
        text += erased_type(parameter)
    return f"{text}){erased_type(result_of(descriptor))}"


def erased_type(descriptor: str) -> str:
    match kind_of(descriptor):
        case Kind.REFERENCE:
            return "Ljava/lang/Object;"
        case Kind.BOOLEAN | Kind.BYTE | Kind.CHAR | Kind.SHORT:
            return "I"
        case _:
            return descriptor
