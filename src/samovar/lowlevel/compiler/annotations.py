"""Turns Python's annotations into the subset's types, and infers type variables from arguments."""

from __future__ import annotations

import collections.abc
import typing
from enum import Enum
from types import NoneType, UnionType
from typing import Any, ClassVar, Final, TypeVar, get_args, get_origin

from samovar.lowlevel import pointers, scalars, structs, vectors
from samovar.lowlevel.compiler import types
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.sources import namespace_of
from samovar.lowlevel.compiler.types import Bindings, Convention, Type


class NoRunTimeTypeError(SubsetError):
    """An annotation or a value belongs to ordinary Python, or leaves its type open."""


_SIMPLE: dict[object, Type] = {
    int: types.INT,
    bool: types.BOOL,
    float: types.F64,
    scalars.f32: types.F32,
    str: types.STR,
    None: types.VOID,
    NoneType: types.VOID,
    typing.NoReturn: types.NEVER,
    typing.Never: types.NEVER,
    pointers.Ref: types.REF,
    pointers.BareFunction: types.BARE_FUNCTION,
    pointers.VaList: types.VA_LIST,
    pointers.Variadic: types.VARIADIC,
    **{getattr(scalars, name): integer for name, integer in types.SIZED_INTEGERS.items()},
}
_CONVENTIONS: dict[object, Convention] = {collections.abc.Callable: Convention.SUBSET, pointers.CFunction: Convention.C}
_UNIONS = (UnionType, typing.Union)
_resolved: dict[object, Type] = {}


def resolve_type(annotation: Any, bindings: Bindings | None = None) -> Type:
    if isinstance(annotation, Type):
        return annotation
    if not isinstance(annotation, collections.abc.Hashable):
        raise NoRunTimeTypeError(f"{annotation} is not a type")
    if bindings:
        return _SIMPLE.get(annotation) or _resolve(annotation, bindings)
    if annotation not in _resolved:
        _resolved[annotation] = _SIMPLE.get(annotation) or _resolve(annotation, {})
    return _resolved[annotation]


def try_resolve(annotation: Any, bindings: Bindings | None = None) -> Type | None:
    try:
        return resolve_type(annotation, bindings)
    except NoRunTimeTypeError:
        return None


def _resolve(annotation: Any, bindings: Bindings) -> Type:
    if annotation in bindings:
        return bindings[annotation]
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is typing.Annotated and get_origin(arguments[0]) is vectors.Vector:
        return types.vector_of(resolve_type(get_args(arguments[0])[0], bindings), arguments[1].count)
    if origin is typing.Annotated:
        return _resolve_annotated(resolve_type(arguments[0], bindings), arguments[1:])
    if origin is Final:
        return resolve_type(arguments[0], bindings)
    if origin is typing.Literal:
        return resolve_type(type(arguments[0]))
    if origin in _UNIONS:
        choices = {resolve_type(choice, bindings) for choice in arguments if choice is not NoneType}
        if len(choices) == 1:
            return types.or_none(choices.pop()) if NoneType in arguments else choices.pop()
    elif origin in _CONVENTIONS and isinstance(arguments[0], list | tuple):
        parameters = tuple(resolve_type(parameter, bindings) for parameter in arguments[0])
        return types.function_type(_CONVENTIONS[origin], parameters, resolve_type(arguments[1], bindings))
    elif isinstance(origin or annotation, type):
        return _resolve_class(origin or annotation, arguments, bindings)
    elif isinstance(annotation, typing.NewType):
        return resolve_type(annotation.__supertype__)
    raise NoRunTimeTypeError(f"{annotation} is not a type that compiled code can hold")


def _resolve_annotated(base: Type, marks: tuple[object, ...]) -> Type:
    for mark in marks:
        if mark == "const":
            raise NoRunTimeTypeError("Const is only for parameters")
        if mark == "inline" and isinstance(base, types.StructType):
            return types.inline_type(base)
        if mark == "atomic" or isinstance(mark, structs.Length):
            if not isinstance(base, types.PtrType):
                raise SubsetError(f"Length needs a Ptr, not {base}")
            return types.array_type(base.element, mark.count if isinstance(mark, structs.Length) else 1)
    return base


def is_record(python_class: type) -> bool:
    return issubclass(python_class, pointers.Record) or (
        issubclass(python_class, tuple) and hasattr(python_class, "_fields")
    )


def _resolve_class(python_class: type, parameters: tuple[object, ...], bindings: Bindings) -> Type:
    if issubclass(python_class, Enum) and issubclass(python_class, int):
        return types.enum_type(python_class)
    if issubclass(python_class, structs.Error):
        return types.error_type(python_class)
    if python_class is tuple and parameters:
        return types.tuple_type(tuple(resolve_type(parameter, bindings) for parameter in parameters))
    if not (issubclass(python_class, structs.Struct | pointers.Ptr) or is_record(python_class)):
        raise NoRunTimeTypeError(f"{python_class.__name__} is not a type that compiled code can hold")
    variables = getattr(python_class, "__parameters__", ())
    arguments = tuple(resolve_type(parameter, bindings) for parameter in parameters or variables)
    if python_class is pointers.Ptr:
        return types.pointer_to(arguments[0])
    if issubclass(python_class, structs.Struct):
        return types.struct_type(python_class, arguments)
    return types.record_type(python_class, arguments)


def base_struct(python_class: type, bindings: Bindings) -> types.StructType | None:
    for base in vars(python_class).get("__orig_bases__", python_class.__bases__):
        origin = get_origin(base) or base
        if origin is not structs.Struct and issubclass(origin, structs.Struct):
            return typing.cast(types.StructType, resolve_type(base, bindings))
    return None


def field_annotations(python_class: type) -> dict[str, Any]:
    namespace = namespace_of(python_class)
    evaluated = {
        name: namespace.evaluate(getattr(annotation, "__forward_arg__", annotation))
        for name, annotation in vars(python_class).get("__annotations__", {}).items()
    }
    return {name: kind for name, kind in evaluated.items() if ClassVar not in (kind, get_origin(kind))}


def declared_fields(python_class: type, bindings: Bindings) -> list[tuple[str, Type]]:
    fields = []
    for name, annotation in field_annotations(python_class).items():
        try:
            fields.append((name, resolve_type(annotation, bindings)))
        except NoRunTimeTypeError as error:
            raise NoRunTimeTypeError(f"the field {python_class.__name__}.{name}: {error}") from error
    return fields


def is_build_time(annotation: Any) -> bool:
    """Tell whether a parameter with this annotation takes a constant."""
    origin = get_origin(annotation) or annotation
    return origin is type or (origin is typing.Annotated and "const" in get_args(annotation)[1:])


def infer(annotation: Any, actual: Type, bindings: Bindings) -> None:
    """Bind the type variables of an annotation so that it matches a type. Earlier bindings stay."""
    if isinstance(annotation, TypeVar):
        bindings.setdefault(annotation, actual)
        return
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is typing.Annotated or origin in _UNIONS:
        unwrapped = actual.content if isinstance(actual, types.OptionalType) else actual
        infer(arguments[0], unwrapped.value_type if "inline" in arguments else unwrapped, bindings)
        return
    parts: typing.Sequence[Type] = ()
    if isinstance(actual, types.PtrType) and origin is pointers.Ptr:
        parts = (actual.element,)
    elif isinstance(actual, types.FunctionType) and origin in _CONVENTIONS and arguments[0] is not ...:
        arguments, parts = (*arguments[0], arguments[1]), (*actual.parameters, actual.result)
    elif isinstance(actual, types.AggregateType):
        parts = actual.members if origin is tuple else actual.arguments
    elif isinstance(actual, types.StructType):
        ancestor: types.StructType | None = actual
        while ancestor is not None and ancestor.python_class is not origin:
            ancestor = ancestor.base
        parts = ancestor.arguments if ancestor else ()
    for argument, part in zip(arguments, parts, strict=False):
        infer(argument, part, bindings)
