"""A function's parameters, and the matching of a call's arguments to them."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

from samovar.lowlevel.compiler.annotations import is_build_time, try_resolve
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.sources import namespace_of
from samovar.lowlevel.compiler.types import Type
from samovar.lowlevel.compiler.values import Constant, Value
from samovar.lowlevel.markers import traits_of


class Parameter(NamedTuple):
    name: str
    annotation: Any
    fixed: Type | None  # Its type, if that is the same at every call.
    is_constant: bool


def _parameter(name: str, annotation: Any) -> Parameter:
    return Parameter(name, annotation, try_resolve(annotation), is_build_time(annotation))


class Signature:
    def __init__(self, function: FunctionType) -> None:
        code, namespace, traits = function.__code__, namespace_of(function), traits_of(function)
        annotations = {name: namespace.evaluate(text) for name, text in function.__annotations__.items()}
        count = code.co_argcount + code.co_kwonlyargcount
        self.name = function.__qualname__
        self.named = [_parameter(name, annotations.get(name, Any)) for name in code.co_varnames[:count]]
        self.positional_count = code.co_argcount
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.result = annotations.get("return", Any)
        self.rest: Parameter | None = None  # The `*args`.
        self.declared_rest: list[Parameter] | None = None
        if code.co_flags & inspect.CO_VARARGS:
            self.rest = _parameter(code.co_varnames[count], annotations.get(code.co_varnames[count], Any))
        if traits.signature is not None:
            self.declared_rest = [_parameter("args", annotation) for annotation in traits.signature[0]]
            self.result = traits.signature[1]
        self.fixed_result = try_resolve(self.result)
        defaulted = reversed(code.co_varnames[: code.co_argcount])
        self.defaults = dict(zip(defaulted, reversed(function.__defaults__ or ()), strict=False))
        self.defaults |= function.__kwdefaults__ or {}

    def parameters(self, count: int | None = None) -> list[Parameter]:
        """Return a parameter for each of `count` arguments, as `arrange` orders them."""
        if self.declared_rest is not None:
            return self.named + self.declared_rest
        if self.rest is None or count is None:
            return self.named
        return self.named + [self.rest] * (count - len(self.named))

    def fixed_types(self) -> tuple[Type, ...] | None:
        """Return the parameters' types, or None if the function is a family."""
        kinds = tuple(parameter.fixed for parameter in self.parameters() if parameter.fixed is not None)
        is_open = (self.rest is not None and self.declared_rest is None) or self.fixed_result is None
        return None if is_open or len(kinds) < len(self.parameters()) else kinds

    def arrange(self, positional: Sequence[Value], keywords: dict[str, Value]) -> list[Value]:
        """Order a call's arguments: one for each named parameter, then the rest."""
        arguments, extra = list(positional[: self.positional_count]), positional[self.positional_count :]
        unused = dict(keywords)
        for parameter in self.named[len(arguments) :]:
            if parameter.name in unused:
                arguments.append(unused.pop(parameter.name))
            elif parameter.name in self.defaults:
                arguments.append(Constant(self.defaults[parameter.name]))
            else:
                raise SubsetError(f"the call to {self.name} lacks the argument {parameter.name}")
        if unused:
            raise SubsetError(f"{self.name} has no parameter {next(iter(unused))} left to take")
        arguments += extra
        if len(arguments) != (expected := len(self.parameters(len(arguments)))):
            raise SubsetError(f"{self.name} takes {expected} arguments, not {len(arguments)}")
        return arguments


signature_of = cache(Signature)
