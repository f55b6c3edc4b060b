"""Compiles some functions and everything that they reach."""

from __future__ import annotations

import traceback
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any

from samovar.lowlevel import roots, structs
from samovar.lowlevel.compiler import (
    conventions,
    data,
    effects,
    inlining,
    intrinsics,
    naming,
    numerics,
    pythonic,
    types,
)
from samovar.lowlevel.compiler.annotations import resolve_type
from samovar.lowlevel.compiler.builder import Builder, Frame
from samovar.lowlevel.compiler.data import Global
from samovar.lowlevel.compiler.errors import Diagnostic, Location, SubsetError
from samovar.lowlevel.compiler.ir import Catcher, Function, Needs, convention_of
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.types import Bindings, Convention, Type
from samovar.lowlevel.compiler.values import Constant
from samovar.lowlevel.machine import Target
from samovar.lowlevel.markers import traits_of

OPERATION_MODULES = (intrinsics, numerics, pythonic)  # Importing one registers its operations.
_DECORATORS = {Convention.SUBSET: "a plain function", Convention.C: "@c_callable", Convention.BARE: "@bare"}


def _key_of(python: object) -> Hashable:
    """Return a key under which equal constants of one type meet."""
    if isinstance(python, tuple | list):
        return (type(python), *map(_key_of, python))
    return (type(python), python) if isinstance(python, Hashable) else id(python)


class Program:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.functions: dict[Hashable, Function] = {}
        self.globals: dict[Hashable, Global] = {}
        self.diagnostics: list[Diagnostic] = []
        self.raises: list[tuple[Catcher, type, Location]] = []
        self._pending: deque[Function] = deque()
        self._name_counts: Counter[str] = Counter()
        self.root_chain = self.storage_global(Needs(), roots.innermost_frame)

    def _unique(self, name: str) -> str:
        self._name_counts[name] += 1
        return name if self._name_counts[name] == 1 else f"{name}.{self._name_counts[name]}"

    def function(
        self,
        python: FunctionType,
        parameters: tuple[Type | Constant, ...],
        result: Type,
        bindings: Bindings,
        caller: Frame | None = None,
    ) -> Function:
        """Return the compilation of a function for some parameters, scheduling it if it is new."""
        key = (python, result, *[kind if isinstance(kind, Type) else _key_of(kind.python) for kind in parameters])
        if function := self.functions.get(key):
            return function
        traits, declared = traits_of(python), signature_of(python).parameters(len(parameters))
        chosen = [
            kind if isinstance(kind, Type) else kind.python
            for kind, parameter in zip(parameters, declared, strict=True)
            if parameter.fixed is None and not (parameter.name == "self" and _is_own_class(kind, python))
        ]
        if traits.export and self._name_counts[traits.export]:
            raise SubsetError(f"{traits.export} is exported twice")
        name = self._unique(traits.export or naming.function_name(python, chosen))
        trail = caller.trail() if caller and chosen else ()
        function = self.functions[key] = Function(python, traits, name, parameters, result, bindings, trail)
        function.is_specialized = bool(chosen)
        self._pending.append(function)
        return function

    def only_function(self, python: FunctionType, expected: types.FunctionType | None = None) -> Function:
        """Return the compilation of a function that is not a family, or the member that has an expected type."""
        signature = signature_of(python)
        if expected is None or expected.convention is Convention.BARE:
            if signature.rest is not None and signature.declared_rest is None:
                raise SubsetError(f"{signature.name} needs a @signature")
            parameters = tuple(resolve_type(parameter.annotation) for parameter in signature.parameters())
            return self.function(python, parameters, resolve_type(signature.result), {})
        declared = signature.parameters(len(expected.parameters))
        if len(declared) == len(expected.parameters):
            pairs = zip(declared, expected.parameters, strict=True)
            parameters = tuple(parameter.fixed or kind for parameter, kind in pairs)
            actual = types.function_type(expected.convention, parameters, signature.fixed_result or expected.result)
            if data.converts_freely(actual, expected):
                return self.function(python, parameters, actual.result, {})
        raise SubsetError(f"{signature.name} does not have the type {expected}")

    def function_address(self, needs: Needs, python: FunctionType, expected: types.FunctionType | None) -> str:
        traits = traits_of(python)
        if expected is not None and convention_of(traits) is not expected.convention:
            raise SubsetError(f"to be a {expected}, {python.__qualname__} must be {_DECORATORS[expected.convention]}")
        if traits.extern:
            return conventions.declare_extern(needs.declarations, python)[0]
        function = self.only_function(python, expected)
        function.is_address_taken = True
        needs.addresses[function] = None
        return function.address

    def _define(self, key: Hashable, variable: Global) -> Global:
        self.globals[key] = variable
        try:
            variable.initializer = data.initializer(self, variable.needs, variable.type, variable.initial)
        except SubsetError as error:
            del self.globals[key]
            raise SubsetError(f"in the initial value of {variable.name}: {error}") from error
        return variable

    def storage_global(self, needs: Needs, storage: structs.Storage) -> Global:
        variable = self.globals.get(storage)
        if variable is None:
            initial = storage._definition.initial
            name, kind = self._unique(naming.storage_name(storage)), data.stored_type_of(storage)
            is_thread_local = isinstance(storage, structs.ThreadLocal)
            variable = self._define(
                storage, Global(name, kind, data.ZERO if initial is None else initial, is_thread_local)
            )
        needs.globals[variable] = None
        return variable

    def table(self, needs: Needs, element: Type, contents: Sequence[Any]) -> str:
        """Return the symbol of a constant array."""
        key = (element, _key_of(contents))
        variable = self.globals.get(key)
        if variable is None:
            name = self._unique(f"table.{data.digest_of(data.encode(f'{element}{naming.describe(contents)}'))}")
            variable = self._define(
                key, Global(name, types.array_type(element, len(contents)), contents, is_constant=True)
            )
        needs.globals[variable] = None
        return variable.symbol

    def seed(self, catcher: Catcher, error: type, location: Location) -> None:
        self.raises.append((catcher, error, location))

    def add(self, python: Any) -> None:
        """Start from a function, which will have a symbol of its own unless it is a snippet."""
        location = Location(python.__code__.co_filename, python.__code__.co_firstlineno)
        if traits_of(python).snippet:
            self.attempt(lambda: self.only_function(python), lambda: (location,))
        else:
            self.attempt(lambda: self.function_address(Needs(), python, None), lambda: (location,))

    def attempt(self, action: Callable[[], object], trail: Callable[[], tuple[Location, ...]]) -> bool:
        """Run part of the compilation, turning its failure into a diagnostic."""
        try:
            action()
        except SubsetError as error:
            message = str(error)
        except Exception as error:
            origin = traceback.extract_tb(error.__traceback__)[-1]
            message = f"the compiler failed at {origin.filename}:{origin.lineno}: {type(error).__name__}: {error}"
        else:
            return True
        location, *others = dict.fromkeys(trail())
        self.diagnostics.append(Diagnostic(message, location, tuple(others)))
        return False

    def compile(self, function: Function, emit: Callable[[Builder], None] = inlining.compile_body) -> None:
        builders: list[Builder] = []

        def run() -> None:
            builders.append(Builder(self, function, inlining.new_frame(function.python, function.bindings, None)))
            emit(builders[0])

        if not self.attempt(
            run, lambda: (*(builders[0].frame.trail() if builders else [function.location]), *function.trail)
        ):
            function.blocks.clear()
        function.size = sum(len(block.items) for block in function.blocks)

    def finish(self) -> list[Diagnostic]:
        """Compile all that is scheduled, infer its effects, and return the errors."""
        while self._pending:
            function = self._pending.popleft()
            if function.traits.machine_code is None:
                self.compile(function)
        self.diagnostics += effects.analyze(list(self.functions.values()), self.raises)
        return list(dict.fromkeys(self.diagnostics))


def _is_own_class(receiver: Type | Constant, method: FunctionType) -> bool:
    return isinstance(receiver, Type) and method.__qualname__.endswith(f"{receiver.name}.{method.__name__}")
