"""Statements, and the binding of names.

A name that only one statement assigns stays a constant if it is given one. Every other name is a variable in slots,
which LLVM turns back into registers.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, TypeAlias

from samovar.lowlevel import memory
from samovar.lowlevel.compiler import (
    attributes,
    calls,
    control,
    conversions,
    expressions,
    formatting,
    inlining,
    loops,
    operators,
    patterns,
    types,
)
from samovar.lowlevel.compiler.annotations import try_resolve
from samovar.lowlevel.compiler.builder import Builder, Frame, Unusable, Variable
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Block
from samovar.lowlevel.compiler.sources import bound_name, run_import
from samovar.lowlevel.compiler.types import Type
from samovar.lowlevel.compiler.values import Constant, Items, Scalar, Value

Names: TypeAlias = dict[str, Value | Variable | Unusable]


def suite(code: Builder, body: list[ast.stmt]) -> None:
    for node in body:
        if not code.block.is_reached:
            return
        code.at_line(node.lineno)
        emit = _STATEMENTS.get(type(node))
        if emit is None:
            raise SubsetError(f"the statement {type(node).__name__} is not in the subset")
        emit(code, node)


def admits_none(kind: Type) -> bool:
    return types.or_none(kind) is kind


class Branches:
    """Reconciles the names that the arms of a statement bind. A name that is new in one arm is offered to the next."""

    def __init__(self, code: Builder) -> None:
        self.code = code
        self.before = dict(code.frame.names)
        self.outcomes: list[Names] = []

    def end_arm(self, end: Block) -> None:
        names = self.code.frame.names
        if self.code.is_reachable:
            self.outcomes.append(dict(names))
        self.code.goto(end)
        names.update(self.before)

    def finish(self, end: Block) -> None:
        names = self.code.frame.names
        merged: Names = {}
        for outcome in self.outcomes:
            for name, binding in outcome.items():
                earlier = merged.setdefault(name, binding)
                if earlier is binding or _are_same_constant(earlier, binding):
                    continue
                if _share_slots(earlier, binding):
                    merged[name] = self.before[name] if _share_slots(self.before.get(name), binding) else earlier
                elif isinstance(earlier, Unusable) or isinstance(binding, Unusable):
                    merged[name] = binding if isinstance(earlier, Unusable) else earlier
                else:
                    merged[name] = Unusable("has different types or build-time values on the paths that lead here")
        names.update(merged)
        self.code.enter(end)


def _share_slots(first: object, second: object) -> bool:
    return isinstance(first, Variable) and isinstance(second, Variable) and first.slots is second.slots


def _are_same_constant(first: object, second: object) -> bool:
    return isinstance(first, Constant) and isinstance(second, Constant) and first.python is second.python


def forget_loop_values(code: Builder, before: Names) -> None:
    names = code.frame.names
    for name, binding in names.items():
        earlier = before.get(name)
        if earlier is not None and _share_slots(earlier, binding):
            names[name] = earlier
        elif binding is not earlier and (isinstance(binding, Value) or isinstance(earlier, Variable)):
            names[name] = Unusable("was given a build-time value or another type inside a loop")


def _new_variable(code: Builder, frame: Frame, name: str, kind: Type, value: Value) -> Variable:
    frame.names[name] = variable = code.new_variable(kind, name)
    conversions.assign(code, variable, value)
    return variable


def bind_parameter(code: Builder, name: str, value: Value) -> None:
    kind = conversions.try_type_of(value) if code.frame.assignment_counts[name] else None
    if kind is None:
        code.frame.names[name] = value
    else:
        _new_variable(code, code.frame, name, kind, value)


def bind_directly(code: Builder, target: ast.expr, value: Value) -> None:
    """Bind the target of a comprehension, which nothing else can assign."""
    if isinstance(target, ast.Name):
        code.frame.names[target.id] = value
        return
    for element, item in _unpack(target, value):
        bind_directly(code, element, item)


def _accepts(variable: Variable, value: Value, kind: Type | None) -> bool:
    """Tell whether an assignment goes to an existing variable, rather than starting one of another type."""
    held = variable.type.value_type
    if held is kind or (isinstance(held, types.FunctionType) and isinstance(value, Constant)):
        return True
    if kind is None:
        return False
    if held is types.NULL_POINTER and isinstance(kind, types.PointerType):
        variable.type = variable.slots[0].type = kind
        return True
    if isinstance(held, types.FloatType):
        return operators.is_number(kind) and (variable.is_declared or isinstance(value, Constant))
    if isinstance(held, types.IntegerType) and (isinstance(kind, types.IntegerType) or kind is types.BOOL):
        return True
    try:
        return conversions.common_type(held, kind) is held
    except SubsetError:
        return isinstance(value, Constant | Items) and isinstance(held, types.AggregateType | types.PtrType)


def bind(code: Builder, name: str, value: Value, may_stay_constant: bool) -> None:
    frame = code.frame
    while frame.enclosing is not None and (name in frame.shared or frame.on_return is None):
        frame, may_stay_constant = frame.enclosing, False
    existing = frame.names.get(name)
    if may_stay_constant and isinstance(value, Constant | Items) and not isinstance(existing, Variable):
        frame.names[name] = value
        return
    kind = conversions.try_type_of(value)
    if isinstance(existing, Variable) and _accepts(existing, value, kind):
        if isinstance(kind, types.IntegerType) and isinstance(value, Scalar) and _may_change_sign(existing, kind):
            existing = frame.names[name] = Variable(kind, existing.slots)
        conversions.assign(code, existing, value)
    elif kind is None:
        frame.names[name] = value
    else:
        _new_variable(code, frame, name, kind, value)


def _may_change_sign(variable: Variable, kind: Type) -> bool:
    """An integer variable with no annotation keeps its slot, but takes the type of what was last put in it."""
    return isinstance(variable.type, types.IntegerType) and variable.type is not kind and not variable.is_declared


def _unpack(target: ast.expr, value: Value) -> list[tuple[ast.expr, Value]]:
    if not isinstance(target, ast.Tuple | ast.List):
        raise SubsetError(f"cannot assign to {ast.unparse(target)}")
    items, elements = list(loops.items_of(value)), list(target.elts)
    for position, element in enumerate(elements):
        if isinstance(element, ast.Starred):
            rest = slice(position, len(items) - len(elements) + position + 1)
            items[rest], elements[position] = [Items(items[rest])], element.value
    if len(items) != len(elements):
        raise SubsetError(f"cannot unpack {len(items)} values into {len(elements)} targets")
    return list(zip(elements, items, strict=True))


def assign(
    code: Builder, target: ast.expr, value: Value, is_loop_target: bool = False, is_unrolled: bool = False
) -> None:
    if not code.is_reachable:
        return
    if isinstance(target, ast.Name):
        count = code.frame.assignment_counts[target.id]
        if is_loop_target and is_unrolled and count == 0:
            code.frame.names[target.id] = value
        elif target.id != "_":
            bind(code, target.id, value, may_stay_constant=count == 1 and not is_loop_target)
    elif isinstance(target, ast.Attribute):
        attributes.set_attribute(code, expressions.evaluate(code, target.value), target.attr, value)
    elif isinstance(target, ast.Subscript):
        container = expressions.evaluate(code, target.value)
        attributes.set_subscript(code, container, expressions.evaluate(code, target.slice), value)
    else:
        for element, item in _unpack(target, value):
            assign(code, element, item, is_loop_target, is_unrolled)


def _assign_statement(code: Builder, node: ast.Assign) -> None:
    value = expressions.evaluate(code, node.value)
    for target in node.targets:
        assign(code, target, value)


def _annotated_assignment(code: Builder, node: ast.AnnAssign) -> None:
    value = expressions.evaluate(code, node.value) if node.value else None
    kind = try_resolve(calls.constant_of(expressions.annotation(code, node.annotation)), code.frame.bindings)
    if kind is not None and isinstance(node.target, ast.Name):
        initial = conversions.zero_of(kind) if value is None else value
        existing = code.frame.names.get(node.target.id)
        if isinstance(existing, Variable) and existing.type is kind:
            conversions.assign(code, existing, initial)
        else:
            _new_variable(code, code.frame, node.target.id, kind, initial).is_declared = True
    elif value is not None:
        assign(code, node.target, value)


def _augmented_assignment(code: Builder, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        return operators.binary(code, type(node.op), old, expressions.evaluate(code, node.value))

    target = node.target
    if isinstance(target, ast.Attribute):
        holder = expressions.evaluate(code, target.value)
        attributes.set_attribute(code, holder, target.attr, updated(attributes.attribute(code, holder, target.attr)))
    elif isinstance(target, ast.Subscript):
        holder, index = expressions.evaluate(code, target.value), expressions.evaluate(code, target.slice)
        attributes.set_subscript(code, holder, index, updated(attributes.subscript(code, holder, index)))
    else:
        bind(code, target.id, updated(expressions.evaluate(code, target)), may_stay_constant=False)


def _if_statement(code: Builder, node: ast.If) -> None:
    then, otherwise, end = code.new_block(), code.new_block(), code.new_block()
    expressions.branch_on(code, node.test, then, otherwise)
    branches = Branches(code)
    for block, body in ((then, node.body), (otherwise, node.orelse)):
        if code.enter(block):
            suite(code, body)
            branches.end_arm(end)
    branches.finish(end)


def return_expression(code: Builder, node: ast.expr | None) -> None:
    frame = code.frame
    assert frame.on_return is not None
    if isinstance(node, ast.IfExp) and code.function.traits.bare:  # Either arm may be a tail call.
        then, otherwise = code.new_block(), code.new_block()
        expressions.branch_on(code, node.test, then, otherwise)
        for block, arm in ((then, node.body), (otherwise, node.orelse)):
            if code.enter(block):
                return_expression(code, arm)
        return
    if isinstance(node, ast.Call):
        value = expressions.call(code, node, is_result=frame.returns_to_native_caller)
    else:
        value = Constant(None) if node is None else expressions.evaluate(code, node)
    if code.is_reachable:
        frame.on_return(value)


def _raise_statement(code: Builder, node: ast.Raise) -> None:
    if node.exc is not None:
        control.raise_value(code, expressions.evaluate(code, node.exc))
    elif code.frame.reraise:
        code.frame.reraise[-1]()
    else:
        raise SubsetError("a bare raise must be inside an except")


def _assert_statement(code: Builder, node: ast.Assert) -> None:
    holds, fails = code.new_block(), code.new_block()
    expressions.branch_on(code, node.test, holds, fails)
    if code.enter(fails):
        parts: list[Value] = [Constant(f"in {code.frame.title}, assert {ast.unparse(node.test)}")]
        if node.msg is not None:
            parts += [Constant(": "), formatting.format_value(code, expressions.evaluate(code, node.msg))]
        calls.call_python(code, memory.panic, formatting.concatenate(code, parts))
    code.enter(holds)


def _import_statement(code: Builder, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        imported = run_import(node, alias, code.frame.namespace.globals.get("__package__"))
        code.frame.names[bound_name(alias)] = Constant(imported)


def _delete_statement(code: Builder, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            remove = attributes.attribute(code, expressions.evaluate(code, target.value), "__delitem__")
            calls.call(code, remove, [expressions.evaluate(code, target.slice)])


def _define_function(code: Builder, node: ast.FunctionDef) -> None:
    code.frame.names[node.name] = inlining.local_function(code, node)


_STATEMENTS: dict[type, Callable[[Builder, Any], object]] = {
    ast.Expr: lambda code, node: expressions.evaluate(code, node.value),
    ast.Assign: _assign_statement,
    ast.AnnAssign: _annotated_assignment,
    ast.AugAssign: _augmented_assignment,
    ast.If: _if_statement,
    ast.For: lambda code, node: loops.for_statement(code, node),
    ast.While: lambda code, node: loops.while_statement(code, node),
    ast.Break: lambda code, _: control.jump(code, code.frame.loops[-1].finish),
    ast.Continue: lambda code, _: control.jump(code, code.frame.loops[-1].advance),
    ast.Return: lambda code, node: return_expression(code, node.value),
    ast.Match: lambda code, node: patterns.match_statement(code, node),
    ast.With: lambda code, node: control.with_statement(code, node),
    ast.Try: lambda code, node: control.try_statement(code, node),
    ast.Raise: _raise_statement,
    ast.Assert: _assert_statement,
    ast.Import: _import_statement,
    ast.ImportFrom: _import_statement,
    ast.Delete: _delete_statement,
    ast.FunctionDef: _define_function,
    ast.Nonlocal: lambda code, node: code.frame.shared.update(node.names),
    ast.Pass: lambda code, _: None,
}
