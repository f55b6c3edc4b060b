"""The rules that a value class and a null-restricted field must keep, and loading the classes of fields early."""

from __future__ import annotations

from samovar.lowlevel import Struct, local, thread_local
from samovar.spec.layout import Kind
from samovar.vm.classfile.attributes import LOADABLE_DESCRIPTORS
from samovar.vm.classfile.constants import u2_list
from samovar.vm.classfile.descriptors import class_name_of
from samovar.vm.classfile.members import Field, Trait
from samovar.vm.classfile.symbols import Symbol, intern, known_symbol, lookup
from samovar.vm.exceptions import Thrown, exception_is, java_error, take_exception
from samovar.vm.linking.classes import Class, Loader
from samovar.vm.value_classes.forms import ValueForm, usage

# They have no fields, and count as abstract value classes.
OPEN_SUPERCLASSES = tuple(known_symbol(f"java/lang/{name}") for name in ("Object", "Record", "Number"))


class Waiting(Struct):
    """A class that this thread is defining, and that waits for the class of one of its fields."""

    name: Symbol
    loader: Loader
    outer: Waiting | None


_waiting = thread_local(Waiting | None)


def _broken(klass: Class, rule: str) -> Thrown:
    return java_error("java/lang/ClassFormatError", f"Value class {klass} {rule}")


def declare_value_class(klass: Class) -> None:
    """Check a class that is marked as a value class, and give it a form to be filled in."""
    from samovar.vm.code.dependencies import values_begin

    superclass = klass.superclass
    if klass.is_interface or superclass is None:
        raise _broken(klass, "is an interface, but only a class can be a value class")
    if superclass.value is None and not (superclass.loader.is_boot and superclass.name in OPEN_SUPERCLASSES):
        message = f"Value class {klass} extends {superclass}, but its superclass must be an abstract value class"
        raise java_error("java/lang/IncompatibleClassChangeError", message)
    if not klass.is_final and not klass.is_abstract:
        raise _broken(klass, "must be final or abstract")
    for field in klass.fields:
        if not field.is_static and not field.is_final:
            raise _broken(klass, f"has the mutable field {field.name}, but its instance fields must be final")
    for method in klass.methods:
        if method.is_synchronized and not method.is_static:
            raise _broken(klass, f"has the synchronized method {method.name}, but its instances have no monitor")
    form = klass.home.arena.new(ValueForm)
    inherited = superclass.value
    is_free_to_tear = inherited is None or inherited.is_loose or len(inherited.cells) == 0
    form.is_loose = klass.file.traits & Trait.LOOSELY_CONSISTENT != 0 and is_free_to_tear
    klass.value = form
    klass.has_finalizer = False
    if not usage.has_begun:
        values_begin()


def refuse_if_waiting(name: Symbol, loader: Loader) -> None:
    """The early loading of a field's class has come back to its holder. That field will not be flat."""
    waiting = _waiting.value
    while waiting is not None:
        if waiting.name is name and waiting.loader is loader:
            raise java_error("java/lang/ClassCircularityError", name.text)
        waiting = waiting.outer


def _may_load_early(field: Field) -> bool:
    """Only a class that itself shows a use of value classes loads another before it otherwise would."""
    holder = field.holder
    if field.has(Trait.NULL_RESTRICTED) or holder.value is not None:
        return True
    listed = holder.file.attribute(LOADABLE_DESCRIPTORS).start if holder.file.has_value_encoding else None
    return listed is not None and any(holder.pool.symbol_at(index) is field.descriptor for index in u2_list(listed))


def value_class_of(field: Field) -> Class | None:
    """The field's class, if that is a value class which can be known now."""
    from samovar.vm.linking.loading import find_loaded

    descriptor = field.descriptor.text
    klass: Class | None = None
    if field.kind == Kind.REFERENCE and descriptor[0] == "L" and not descriptor.startswith("Ljava/"):
        if _may_load_early(field):
            klass = _load_early(field.holder, intern(class_name_of(descriptor)))
        elif usage.has_begun and (name := lookup(class_name_of(descriptor))) is not None:
            klass = find_loaded(name, field.holder.loader)
    if klass is not None and klass.value is not None:
        return klass
    if field.has(Trait.NULL_RESTRICTED):
        rule = "is null-restricted, but its type is not a value class that can be loaded before its holder"
        raise java_error("java/lang/IncompatibleClassChangeError", f"Field {field.holder}.{field.name} {rule}")
    return None


def _load_early(holder: Class, name: Symbol) -> Class | None:
    from samovar.vm.linking.loading import try_load_class

    if name is holder.file.name:
        return None
    outer = _waiting.value
    _waiting.value = local(Waiting, name=holder.file.name, loader=holder.loader, outer=outer)
    try:
        return try_load_class(name, holder.loader)
    except Thrown:
        if exception_is("java/lang/VirtualMachineError"):
            raise
        take_exception()
        return None
    finally:
        _waiting.value = outer
