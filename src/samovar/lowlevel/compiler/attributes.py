"""Attributes and subscripts: fields, methods, properties, elements, slices and constant tables."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping, Sequence
from enum import Enum
from types import FunctionType, MethodType, ModuleType
from typing import Any, get_origin

from samovar.lowlevel import pointers, scalars, strings, structs
from samovar.lowlevel.compiler import accesses, calls, conversions, data, loops, operators, places, types
from samovar.lowlevel.compiler.annotations import resolve_type, try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import materialize, type_of
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import INT, STR, Type
from samovar.lowlevel.compiler.values import NONE, Aggregate, Constant, Invocable, Items, Place, Scalar, Value

LARGEST_SPARSE_TABLE = 1024
_MISSING = object()


def is_address(python: object) -> bool:
    """Tell whether a constant stands for memory, which ordinary Python cannot look into."""
    return isinstance(python, structs.Storage | pointers.Ptr)


def class_member(python_class: type, name: str) -> Any:
    return next((vars(base)[name] for base in python_class.__mro__ if name in vars(base)), _MISSING)


def _bind(code: Builder, member: object, receiver: Value, python_class: type) -> Value:
    if isinstance(member, property):
        return calls.call_python(code, member.fget, receiver)
    if isinstance(member, staticmethod) and python_class is not strings.Methods:
        return Constant(member.__func__)
    if isinstance(member, classmethod):
        receiver = Constant(python_class)
    function = Constant(getattr(member, "__func__", member))
    if not isinstance(function.python, FunctionType):
        return function
    return Invocable(lambda positional, keywords: calls.call(code, function, [receiver, *positional], keywords))


def method(code: Builder, value: Value, name: str) -> Value | None:
    """Return a method that is written in Python, bound to a value, or None if there is none."""
    if isinstance(value, Constant) and not is_address(value.python):
        python_class = type(value.python)
    elif isinstance(value, Constant | Scalar | Aggregate):
        value = materialize(code, value)
        python_class = type_of(value).python_class or object
    else:
        return None
    python_class = strings.Methods if python_class is str else python_class
    member = class_member(python_class, name)
    is_written = isinstance(member, FunctionType | staticmethod) and python_class.__module__ not in ("enum", "typing")
    return _bind(code, member, value, python_class) if is_written else None


def attribute_place(code: Builder, value: Value, name: str) -> Place | None:
    if isinstance(value, Constant):
        if isinstance(value.python, structs.Variable) and name == "value":
            return places.global_place(code, code.program.storage_global(code.needs, value.python))
        if not isinstance(value.python, structs.Storage):
            return None
        value = materialize(code, value)
    if isinstance(value, Scalar) and isinstance(value.type, types.StructType):
        field = value.type.layout.fields.get(name)
        return places.field_place(code, value, field) if field else None
    return None


def attribute(code: Builder, value: Value, name: str) -> Value:
    if place := attribute_place(code, value, name):
        return places.load(code, place)
    if isinstance(value, Constant) and not is_address(value.python):
        if result := _constant_attribute(code, value, name):
            return result
    value = materialize(code, value)
    kind = type_of(value)
    if isinstance(value, Aggregate) and name in value.type.positions and kind is not STR:
        return value.items[value.type.positions[name]]
    if isinstance(value, Scalar) and (result := accesses.built_in_attribute(code, value, name)):
        return result
    if isinstance(kind, types.EnumType) and (result := _enum_attribute(code, value, kind.python_class, name)):
        return result
    if kind is STR and name in ("startswith", "endswith"):
        return calls.built_in(name, _has_affix, getattr(strings.Methods, name), code, value)
    python_class = strings.Methods if kind is STR else kind.python_class or object
    member = class_member(python_class, name)
    if member is _MISSING:
        raise SubsetError(f"{kind} has no attribute {name}")
    return _bind(code, member, value, python_class)


def _has_affix(test: object, code: Builder, text: Value, affixes: Value, *start: Value) -> Value:
    choices = [affixes] if conversions.try_type_of(affixes) is STR else loops.items_of(affixes)
    return operators.combine(code, "or", (calls.call_python(code, test, text, choice, *start) for choice in choices))


def _constant_attribute(code: Builder, value: Constant, name: str) -> Value | None:
    python = value.python
    if isinstance(python, ModuleType):
        return Constant(calls.evaluate(getattr, python, name))
    if name == "null" and isinstance(kind := try_resolve(python), types.PtrType):
        return Invocable(lambda *_: conversions.zero_of(kind))
    if isinstance(python, pointers.Ref) and name != "bits":
        return None
    if isinstance(python, Type):
        python = python.python_class
    member = class_member(type(python), name)
    try:
        result = getattr(python, name)
    except Exception as error:
        if isinstance(member, property):  # It reads memory, so it has to be compiled.
            return calls.call_python(code, member.fget, value)
        raise SubsetError(f"{type(error).__name__}: {error}") from error
    if isinstance(python, str | Mapping) and callable(result) and not isinstance(result, MethodType):
        return Invocable(lambda positional, _: _call_constant_method(code, value, name, positional))
    return Constant(result)


def _call_constant_method(code: Builder, receiver: Constant, name: str, arguments: list[Value]) -> Value:
    if all(isinstance(argument, Constant) for argument in arguments):
        return calls.call(code, Constant(getattr(receiver.python, name)), arguments)
    if isinstance(receiver.python, Mapping) and name == "get":
        return _look_up(code, receiver.python, arguments[0], arguments[1] if len(arguments) > 1 else NONE)
    return calls.call(code, attribute(code, materialize(code, receiver), name), arguments)


def _enum_attribute(code: Builder, value: Value, enumeration: type[Enum], name: str) -> Value | None:
    if name == "value":
        return conversions.coerce(code, value, INT)
    members = list(enumeration)
    if members and (name == "name" or name in vars(members[0])):
        return _look_up(code, {member: getattr(member, name) for member in members}, value)
    return None


def set_attribute(code: Builder, target: Value, name: str, value: Value) -> None:
    if place := attribute_place(code, target, name):
        places.store(code, place, value)
        return
    is_object = isinstance(target, Constant) and not is_address(target.python)
    python_class = type(target.python) if isinstance(target, Constant) and is_object else type_of(target).python_class
    member = class_member(python_class or object, name)
    if not isinstance(member, property) or member.fset is None:
        raise SubsetError(f"{(python_class or object).__name__} has no field {name} that can be assigned")
    calls.call_python(code, member.fset, target, value)


def length_of(code: Builder, value: Value) -> Value:
    value = conversions.unwrapped(value)
    if isinstance(value, Aggregate) and value.type.python_class in (str, pointers.Span):
        return value.items[1]
    if length := method(code, value, "__len__"):
        return calls.call(code, length, [])
    if isinstance(value, Items | Aggregate):
        return Constant(len(value.items))
    if isinstance(value, Constant):
        return Constant(calls.evaluate(len, value.python))
    raise SubsetError(f"{type_of(value)} has no length")


def _from_either_end(code: Builder, sequence: Value, index: Value) -> Value:
    if isinstance(index, Constant) and isinstance(index.python, int) and index.python < 0:
        return operators.binary(code, ast.Add, length_of(code, sequence), index)
    return index


def subscript_place(code: Builder, value: Value, index: Value) -> Place | None:
    if isinstance(value, Constant) and is_address(value.python):
        value = materialize(code, value)
    value = conversions.unwrapped(value)
    if isinstance(value, Aggregate) and value.type.python_class is pointers.Span:
        value, index = value.items[0], _from_either_end(code, value, index)
    if isinstance(value, Scalar) and isinstance(value.type, types.PtrType):
        return places.element_place(code, value, index)
    return None


def _index_for_method(code: Builder, value: Value, index: Value) -> Value:
    is_sequence = isinstance(index, Constant) and method(code, value, "__reversed__")
    return _from_either_end(code, value, index) if is_sequence else index


def subscript(code: Builder, value: Value, index: Value) -> Value:
    if place := subscript_place(code, value, index):
        return places.load(code, place)
    value = conversions.unwrapped(value)
    if isinstance(value, Constant) and (get_origin(value.python) or isinstance(value.python, type)):
        return Constant(calls.evaluate(operator.getitem, value.python, calls.constant_of(index)))
    if getter := method(code, value, "__getitem__"):
        return calls.call(code, getter, [_index_for_method(code, value, index)])
    if isinstance(value, Constant):
        if isinstance(index, Constant):
            return Constant(calls.evaluate(operator.getitem, value.python, index.python))
        if isinstance(value.python, Mapping):
            return _look_up(code, value.python, index)
        if not isinstance(value.python, str | bytes):
            return _table_element(code, value.python, index)
        return subscript(code, materialize(code, value), index)
    if isinstance(value, Aggregate) and value.type is STR:
        start = operators.binary(code, ast.Add, value.items[0], _from_either_end(code, value, index))
        return Aggregate(STR, [start, Scalar(INT, "1")])
    if not isinstance(value, Items | Aggregate):
        raise SubsetError(f"{type_of(value)} cannot be indexed")
    if isinstance(index, Constant):
        item: Value = calls.evaluate(operator.getitem, value.items, index.python)
        return item
    return _choose(code, index, [(Constant(position), item) for position, item in enumerate(value.items)], None)


def set_subscript(code: Builder, target: Value, index: Value, value: Value) -> None:
    if place := subscript_place(code, target, index):
        places.store(code, place, value)
    elif setter := method(code, target, "__setitem__"):
        calls.call(code, setter, [_index_for_method(code, target, index), value])
    else:
        raise SubsetError(f"the items of {type_of(target)} cannot be assigned")


def sliced(code: Builder, value: Value, lower: Value | None, upper: Value | None) -> Value:
    """Take a slice, with Python's treatment of bounds that are negative or out of range."""
    bounds = [bound or NONE for bound in (lower, upper)]
    if all(isinstance(bound, Constant) for bound in bounds):
        window = slice(*map(calls.constant_of, bounds))
        if isinstance(value, Constant) and not is_address(value.python):
            return Constant(calls.evaluate(operator.getitem, value.python, window))
        if isinstance(value, Items) or (isinstance(value, Aggregate) and issubclass(value.type.python_class, tuple)):
            return Items(value.items[window])
    value = materialize(code, value)
    if isinstance(value, Scalar) and class_member(value.type.python_class or object, "span") is not _MISSING:
        value = attribute(code, value, "span")
    if not (isinstance(value, Aggregate) and value.type.python_class in (str, pointers.Span)):
        raise SubsetError(f"{type_of(value)} cannot be sliced")
    start, length = value.items
    if upper is not None:
        length = calls.call_python(code, strings.clamp_bound, upper, length)
    if lower is not None:
        skipped = calls.call_python(code, strings.clamp_bound, lower, value.items[1])
        remaining = operators.binary(code, ast.Sub, length, skipped)
        start = operators.binary(code, ast.Add, start, skipped)
        length = remaining if upper is None else calls.call_python(code, max, remaining, Constant(0))
    return Aggregate(value.type, [start, length])


def _element_type(elements: Sequence[object]) -> Type:
    present = [Constant(element) for element in elements if element is not data.ZERO]
    kind = conversions.common_type_of(present)
    if kind is INT:  # A narrow table is kinder to the cache.
        numbers = [constant.python for constant in present]
        for name in ("u8", "i16", "i32"):
            narrow = types.SIZED_INTEGERS[name]
            if all(scalars.wrap(number, narrow.bits, narrow.signed) == number for number in numbers):
                return narrow
    return kind


def _table_element(code: Builder, elements: Any, index: Value) -> Value:
    elements = calls.evaluate(tuple, elements)
    if not elements:
        calls.panic(code, f"an empty table is indexed in {code.frame.title}")
        return NONE
    kind = _element_type(elements)
    table = Scalar(types.pointer_to(kind), code.program.table(code.needs, kind, elements))
    return places.load(code, places.element_place(code, table, index))


def _look_up(code: Builder, mapping: Mapping[Any, object], key: Value, default: Value | None = None) -> Value:
    """Index a constant mapping. Without a default, the key must be in it."""
    if default is None and mapping and all(isinstance(k, int) and 0 <= k < LARGEST_SPARSE_TABLE for k in mapping):
        return _table_element(code, [mapping.get(position, data.ZERO) for position in range(max(mapping) + 1)], key)
    return _choose(code, key, [(Constant(choice), Constant(result)) for choice, result in mapping.items()], default)


def _choose(code: Builder, key: Value, choices: list[tuple[Constant, Value]], default: Value | None) -> Value:
    merge = conversions.Merge(code)
    for choice, result in choices:
        found, other = code.new_block(), code.new_block()
        code.branch(conversions.operand_as(code, operators.equal(code, key, choice), types.BOOL), found, other)
        code.enter(found)
        merge.add(result)
        code.enter(other)
    if default is None:
        calls.panic(code, f"no such key or index in {code.frame.title}")
    merge.add(default or NONE)
    return merge.finish()


def type_argument(code: Builder, value: Value) -> Type:
    """Return the type that an expression names."""
    return resolve_type(calls.constant_of(value), code.frame.bindings)
