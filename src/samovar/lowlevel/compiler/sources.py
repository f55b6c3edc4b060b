"""Finds the syntax tree of a live function, and the meaning of the names that it uses."""

from __future__ import annotations

import ast
import builtins
import importlib
import importlib.util
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from samovar.lowlevel.compiler.errors import SubsetError

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

# The text of files as it was when they were imported, in case they are being edited.
snapshots: dict[str, bytes] = {}

_CONTEXT_MANAGER_CODE = contextmanager(lambda: iter(())).__code__


def statements_in(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Visit statements at any depth, much faster than a walk that enters expressions."""
    for statement in body:
        yield statement
        for suite in ("body", "orelse", "finalbody", "handlers", "cases"):
            if nested := getattr(statement, suite, None):
                yield from statements_in(nested)


class SourceFile:
    def __init__(self, path: str) -> None:
        content = snapshots.get(path) or Path(path).read_bytes()
        self.tree, self.lines = ast.parse(content, path), content.splitlines()
        self.functions: dict[int, ast.FunctionDef] = {}
        self.imports: dict[str, ast.Import | ast.ImportFrom] = {}
        for statement in statements_in(self.tree.body):
            if isinstance(statement, ast.FunctionDef):
                self.functions[min([statement.lineno, *(each.lineno for each in statement.decorator_list)])] = statement
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                for alias in statement.names:
                    self.imports.setdefault(bound_name(alias), statement)

    @cached_property
    def lambdas(self) -> list[ast.Lambda]:
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.Lambda)]


source_file = cache(SourceFile)


@cache
def _definition_at(path: str, code: CodeType, line: int) -> Definition:
    if not Path(path).is_file():
        raise SubsetError(f"{code.co_qualname} has no source to compile")
    file = source_file(path)
    if code.co_name != "<lambda>":
        return file.functions[line]
    spans = {(first, start, last, end) for first, last, start, end in code.co_positions()}
    candidates = [node for node in file.lambdas if node.lineno == line]

    def owns_code(node: ast.Lambda) -> bool:
        parts = (part for part in ast.walk(node.body) if isinstance(part, ast.expr))
        return any((part.lineno, part.col_offset, part.end_lineno, part.end_col_offset) in spans for part in parts)

    return next(filter(owns_code, reversed(candidates)), candidates[0])


def definition_of(function: FunctionType) -> Definition:
    code = function.__code__
    return _definition_at(code.co_filename, code, code.co_firstlineno)


def context_generator(function: object) -> FunctionType | None:
    """Return the generator behind a `@contextmanager` function, or None for any other object."""
    is_wrapper = isinstance(function, FunctionType) and function.__code__ is _CONTEXT_MANAGER_CODE
    return function.__dict__["__wrapped__"] if is_wrapper else None


def _names_in(target: ast.expr | None) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from _names_in(element)


@cache
def assignment_counts(path: str, definition: Definition) -> Counter[str]:
    """Count the places that assign each name. A name that is only ever a loop's target has none."""
    counts: Counter[str] = Counter()
    loop_targets: list[str] = []
    for statement in statements_in(definition.body) if isinstance(definition, ast.FunctionDef) else ():
        if isinstance(statement, ast.Assign):
            counts.update(name for target in statement.targets for name in _names_in(target))
        elif isinstance(statement, ast.AugAssign | ast.AnnAssign):
            counts.update(_names_in(statement.target))
        elif isinstance(statement, ast.With):
            counts.update(name for item in statement.items for name in _names_in(item.optional_vars))
        elif isinstance(statement, ast.For):
            loop_targets += _names_in(statement.target)
    if any(b":=" in line for line in source_file(path).lines[definition.lineno - 1 : definition.end_lineno]):
        counts.update(node.target.id for node in ast.walk(definition) if isinstance(node, ast.NamedExpr))
    parameters = [parameter.arg for parameter in (*definition.args.args, *definition.args.kwonlyargs)]
    counts.update([name for name in loop_targets if name in counts or name in parameters])
    return counts


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def run_import(statement: ast.Import | ast.ImportFrom, alias: ast.alias, package: str | None) -> object:
    """Return what one name of an import statement binds."""
    try:
        if isinstance(statement, ast.Import):
            module = importlib.import_module(alias.name)
            return module if alias.asname else sys.modules[bound_name(alias)]
        name = importlib.util.resolve_name("." * statement.level + (statement.module or ""), package)
        return getattr(__import__(name, fromlist=[alias.name]), alias.name)
    except Exception as error:
        raise SubsetError(f"cannot import {alias.name}: {type(error).__name__}: {error}") from error


class Namespace(dict[str, Any]):
    """The names visible to a function or class from outside, including imports made only for type checking."""

    def __init__(self, definition: Any) -> None:
        super().__init__(vars(definition).get("__enclosing__", ()))
        if isinstance(definition, FunctionType):
            self.globals = definition.__globals__
            for name, cell in zip(definition.__code__.co_freevars, definition.__closure__ or (), strict=True):
                with suppress(ValueError):  # The cell is empty.
                    self[name] = cell.cell_contents
        else:
            self.globals = vars(sys.modules[definition.__module__])
            self[definition.__name__] = definition

    def __missing__(self, name: str) -> Any:
        if name in self.globals:
            return self.globals[name]
        if hasattr(builtins, name):
            return getattr(builtins, name)
        statement = source_file(self.globals["__file__"]).imports.get(name)
        if statement is None:
            raise SubsetError(f"{name} is not defined")
        alias = next(alias for alias in statement.names if bound_name(alias) == name)
        return run_import(statement, alias, self.globals.get("__package__"))

    def evaluate(self, annotation: object) -> Any:
        """Return the object that an annotation denotes."""
        while isinstance(annotation, str):
            try:
                annotation = eval(_compiled(annotation), {}, self)
            except (TypeError, AttributeError) as error:
                raise SubsetError(f"cannot evaluate the annotation {annotation}: {error}") from error
        return annotation


@cache
def _compiled(annotation: str) -> CodeType:
    return compile(annotation, "<annotation>", "eval")


namespace_of = cache(Namespace)


def has_handlers(function: FunctionType) -> bool:
    definition = definition_of(function)
    body = statements_in(definition.body) if isinstance(definition, ast.FunctionDef) else ()
    return any(isinstance(statement, ast.ExceptHandler) for statement in body)
