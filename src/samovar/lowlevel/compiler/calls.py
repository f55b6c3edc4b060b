"""Decides what a call means: Python evaluates it, the compiler expands it, or a compiled function is called."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from types import FunctionType, MethodType
from typing import Any, TypeVar, get_origin

from samovar.lowlevel import memory, pointers
from samovar.lowlevel.compiler import attributes, conventions, conversions, inlining, operations, operators, types
from samovar.lowlevel.compiler.annotations import field_annotations, infer, is_record, resolve_type, try_resolve
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.formatting import format_value
from samovar.lowlevel.compiler.signatures import Parameter, Signature, signature_of
from samovar.lowlevel.compiler.sources import context_generator, has_handlers
from samovar.lowlevel.compiler.types import Bindings, Type
from samovar.lowlevel.compiler.values import Constant, Context, Invocable, Items, Scalar, Value
from samovar.lowlevel.markers import traits_of

# An @inline function that names one of these is part of its @bare caller in a way that LLVM cannot arrange.
NEEDS_CALLERS_FRAME = frozenset({"tail", "caller_stack_pointer", "return_address"})


def evaluate(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    """Have Python compute something now."""
    try:
        return function(*arguments, **keywords)
    except SubsetError:
        raise
    except Exception as error:
        raise SubsetError(f"at build time: {type(error).__name__}: {error}") from error


def constant_of(value: Value) -> Any:
    if isinstance(value, Constant):
        return value.python
    if value.evaluate is not None:
        return value.evaluate()
    if isinstance(value, Items):
        return tuple(map(constant_of, value.items))
    raise SubsetError("this needs a build-time constant, but the value is known only at run time")


def _evaluate_call(function: Any, positional: Sequence[Value], keywords: dict[str, Value]) -> Any:
    return evaluate(function, *map(constant_of, positional), **{name: constant_of(v) for name, v in keywords.items()})


def built_in(name: str, implementation: Callable[..., Value], *leading: object) -> Invocable:
    """Make an operation of the compiler's callable from the subset."""

    def invoke(positional: list[Value], keywords: dict[str, Value]) -> Value:
        try:
            return implementation(*leading, *positional, **keywords)
        except TypeError:
            try:
                inspect.signature(implementation).bind(*leading, *positional, **keywords)
            except TypeError as error:
                raise SubsetError(f"in the call to {name}: {error}") from error
            raise

    return Invocable(invoke)


def call_python(code: Builder, function: object, *arguments: Value) -> Value:
    return call(code, Constant(function), list(arguments))


def panic(code: Builder, message: str) -> None:
    call_python(code, memory.panic, Constant(message))


def call(
    code: Builder,
    callee: Value,
    positional: list[Value],
    keywords: dict[str, Value] | None = None,
) -> Value:
    keywords = keywords or {}
    if isinstance(callee, Invocable):
        return callee.invoke(positional, keywords)
    if not isinstance(callee, Constant):
        pointer = conversions.as_scalar(code, callee)
        if not isinstance(pointer.type, types.FunctionType) or keywords:
            raise SubsetError(f"{pointer.type} cannot be called{' with keywords' if keywords else ''}")
        return conventions.call_pointer(code, pointer, positional)
    python = callee.python
    if isinstance(python, MethodType):
        return call(code, Constant(python.__func__), [Constant(python.__self__), *positional], keywords)
    if isinstance(python, partial):
        earlier: dict[str, Value] = {name: Constant(argument) for name, argument in python.keywords.items()}
        return call(code, Constant(python.func), [*map(Constant, python.args), *positional], earlier | keywords)
    is_constant = all(
        isinstance(argument, Constant) and not attributes.is_address(argument.python)
        for argument in (*positional, *keywords.values())
    )
    if isinstance(python, Hashable) and (operation := operations.OPERATIONS.get(python)):
        if not (is_constant and operation.folds):
            return built_in(callee.python.__name__, operation.emit, code).invoke(positional, keywords)
    elif isinstance(python, FunctionType):
        if not traits_of(python).build_time and not (is_constant and _is_ordinary_python(python)):
            return _call_function(code, python, positional, keywords, is_constant)
    elif isinstance(python, type | Type) or get_origin(python):
        if constructed := _construct(code, python, positional, keywords, is_constant):
            return constructed
    elif method := attributes.method(code, callee, "__call__"):
        return call(code, method, positional, keywords)
    try:
        return Constant(_evaluate_call(python, positional, keywords))
    except SubsetError as error:
        raise SubsetError(f"cannot call {getattr(python, '__name__', python)}: {error}") from error


def _is_ordinary_python(function: FunctionType) -> bool:
    """Tell whether a function is one to evaluate, not to compile, when its arguments are constants."""
    if context_generator(function) or function.__name__ == "<lambda>" or "__traits__" in vars(function):
        return False
    if "return" not in function.__annotations__:
        return True
    signature = signature_of(function)
    result = get_origin(signature.result) or signature.result
    is_open = signature.is_generator or bool(getattr(signature.result, "__parameters__", ())) or result in (Any, object)
    return signature.fixed_result is None and isinstance(result, type) and not is_open


def _construct(
    code: Builder, python: Any, positional: list[Value], keywords: dict[str, Value], is_constant: bool
) -> Value | None:
    """Call a type. Return None to have Python do it."""
    python_class = python.python_class if isinstance(python, Type) else get_origin(python) or python
    if is_constant and python is python_class:
        return None
    if isinstance(python_class, type) and is_record(python_class):
        return _construct_record(code, python, python_class, positional, keywords)
    kind = try_resolve(python, code.frame.bindings)
    if kind is None:
        return None
    if isinstance(kind, types.StructType):
        raise SubsetError(f"make a {kind} with new, local or scratch")
    if not positional:
        return conversions.zero_of(kind)
    if kind is types.BOOL:
        return operators.truth(code, positional[0])
    if kind is types.STR:
        return format_value(code, positional[0])
    if operators.is_number(kind):
        return conversions.to_number(code, positional[0], kind)
    return conversions.reinterpret(code, positional[0], kind)


def _construct_record(
    code: Builder, python: Any, python_class: type, positional: list[Value], keywords: dict[str, Value]
) -> Value:
    fields = field_annotations(python_class)
    defaults = {name: Constant(default) for name, default in getattr(python_class, "_field_defaults", {}).items()}
    given = defaults | dict(zip(fields, positional, strict=False)) | keywords
    if given.keys() != fields.keys() or len(positional) > len(fields):
        raise SubsetError(f"{python_class.__name__} takes {', '.join(fields)}")
    bindings: Bindings = code.frame.bindings
    if python is python_class:
        bindings = {}
        for name, annotation in fields.items():
            if actual := conversions.try_type_of(given[name]):
                infer(annotation, actual, bindings)
    kind = resolve_type(python, bindings)
    assert isinstance(kind, types.AggregateType)
    return conversions.aggregate_of(code, kind, [given[name] for name in fields])


def _infer_bindings(parameters: list[Parameter], arguments: list[Value]) -> Bindings:
    bindings: Bindings = {}
    pairs = [pair for pair in zip(parameters, arguments, strict=True) if pair[0].fixed is None]
    for parameter, argument in sorted(pairs, key=lambda pair: not pair[0].is_constant):
        if parameter.is_constant:
            named = getattr(parameter.annotation, "__args__", ()) if get_origin(parameter.annotation) is type else ()
            if named and (kind := try_resolve(constant_of(argument))):
                infer(named[0], kind, bindings)
        elif (kind := conversions.try_type_of(argument)) and kind is not types.NULL_POINTER:
            if parameter.name == "self":
                bindings |= kind.bindings
                bindings[inlining.SELF] = kind
            infer(parameter.annotation, kind, bindings)
        elif parameter.name == "self" and isinstance(argument, Constant):
            bindings |= inlining.bindings_of_object(argument.python)
    return bindings


def _specialize(parameter: Parameter, argument: Value, bindings: Bindings) -> Type | Constant | None:
    """Return a parameter's type or constant value at one call, or None if only inlining can pass the argument."""
    if parameter.is_constant:
        return Constant(constant_of(argument))
    if not isinstance(argument, Constant | Scalar) and conversions.try_type_of(argument) is None:
        return None
    if kind := parameter.fixed or try_resolve(parameter.annotation, bindings):
        return kind
    if isinstance(argument, Constant):
        is_data = isinstance(argument.python, int | float | str) or attributes.is_address(argument.python)
        if not (is_data or isinstance(argument.python, tuple) or isinstance(argument.python, pointers.Ref)):
            return argument
        if isinstance(argument.python, tuple) and not isinstance(parameter.annotation, TypeVar):
            return argument
    return conversions.try_type_of(argument) or (argument if isinstance(argument, Constant) else None)


def _call_function(
    code: Builder, python: FunctionType, positional: list[Value], keywords: dict[str, Value], is_constant: bool
) -> Value:
    generator = context_generator(python)
    function = generator or python
    traits, signature = traits_of(function), signature_of(function)
    if signature.named and signature.named[-1].fixed is types.VARIADIC:
        return conventions.call_variadic(code, function, positional)
    arguments = signature.arrange(positional, keywords)
    if traits.extern:
        return conventions.call_extern(code, function, arguments)
    parameters = signature.parameters(len(arguments))
    bindings = _infer_bindings(parameters, arguments)
    specialized = [_specialize(*pair, bindings) for pair in zip(parameters, arguments, strict=True)]
    result = signature.fixed_result or try_resolve(signature.result, bindings)
    needs_frame = traits.inline and not NEEDS_CALLERS_FRAME.isdisjoint(function.__code__.co_names)
    is_jump = traits.inline and code.is_tail_call and code.function.traits.bare
    if signature.is_generator or result is None or None in specialized or needs_frame or is_jump:
        arguments = _prepare(code, signature, arguments, specialized)
        if not signature.is_generator:
            return inlining.inline_function(code, function, arguments, bindings, result)
        stream = inlining.inline_generator(code, function, arguments, bindings)
        return Context(stream, has_handlers(function)) if generator else stream
    callee = code.program.function(function, tuple(filter(None, specialized)), result, bindings, code.frame)
    value = conventions.call_function(code, callee, _prepare(code, signature, arguments, specialized))
    if is_constant and isinstance(value, Scalar):
        value = replace(value)
        value.evaluate = lambda: _evaluate_call(python, positional, keywords)
    return value


def _prepare(
    code: Builder, signature: Signature, arguments: list[Value], specialized: list[Type | Constant | None]
) -> list[Value]:
    prepared = []
    for position, (argument, kind) in enumerate(zip(arguments, specialized, strict=True)):
        try:
            prepared.append(conversions.coerce(code, argument, kind) if isinstance(kind, Type) else kind or argument)
        except SubsetError as error:
            name = signature.parameters(len(arguments))[position].name
            raise SubsetError(f"the argument {name} of {signature.name}: {error}") from error
    return prepared
