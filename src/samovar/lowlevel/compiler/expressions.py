"""Expressions. Each gives a `Value`, and emits code only for the part that is not constant."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from samovar.lowlevel import pointers
from samovar.lowlevel.compiler import (
    attributes,
    calls,
    conversions,
    formatting,
    inlining,
    loops,
    operators,
    places,
    statements,
    types,
)
from samovar.lowlevel.compiler.builder import Builder, Frame, Unusable, Variable
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Block
from samovar.lowlevel.compiler.values import NONE, Constant, Place, Scalar, Value, group
from samovar.lowlevel.structs import ThreadStruct


def evaluate(code: Builder, node: ast.expr) -> Value:
    emit = _EXPRESSIONS.get(type(node))
    if emit is None:
        raise SubsetError(f"the expression {ast.unparse(node)} is not in the subset")
    return emit(code, node)


def annotation(code: Builder, node: ast.expr) -> Value:
    if isinstance(node, ast.Constant):
        return Constant(code.frame.namespace.evaluate(node.value))
    return evaluate(code, node)


def _name(code: Builder, node: ast.Name) -> Value:
    frame: Frame | None = code.frame
    while frame is not None:
        binding = frame.names.get(node.id)
        if isinstance(binding, Variable):
            return code.read(binding)
        if isinstance(binding, Unusable):
            raise SubsetError(f"{node.id} {binding.reason}: declare its type before")
        if binding is not None:
            return binding
        if frame.assignment_counts.get(node.id) and node.id not in frame.shared:
            raise SubsetError(f"{node.id} is read before it is assigned")
        frame = frame.enclosing
    python = code.frame.namespace[node.id]
    if isinstance(python, ThreadStruct):
        return attributes.attribute(code, Constant(python), "value")
    return Constant(code.frame.bindings.get(python, python) if isinstance(python, TypeVar) else python)


def _spread(code: Builder, nodes: list[ast.expr]) -> Iterator[Value]:
    for node in nodes:
        if not isinstance(node, ast.Starred):
            yield evaluate(code, node)
        elif isinstance(node.value, ast.GeneratorExp):
            yield from loops.items_of(loops.unrolled_comprehension(code, node.value))
        else:
            yield from loops.items_of(evaluate(code, node.value))


def _list(code: Builder, node: ast.List) -> Value:
    items = group(list(_spread(code, node.elts)))
    return Constant(list(items.python)) if isinstance(items, Constant) else items


def _dictionary(code: Builder, node: ast.Dict) -> Value:
    keys = [calls.constant_of(evaluate(code, key)) for key in node.keys if key is not None]
    return Constant(dict(zip(keys, [calls.constant_of(evaluate(code, value)) for value in node.values], strict=True)))


def call(code: Builder, node: ast.Call, is_result: bool = False) -> Value:
    callee = evaluate(code, node.func)
    if isinstance(callee, Constant):
        if callee.python is pointers.address_of:
            place = place_of(code, node.args[0])
            element = place.type.element if isinstance(place.type, types.ArrayType) else place.type
            return Scalar(types.pointer_to(element), place.address.text, place.address.slot)
        if callee.python in (tuple, list) and node.args and isinstance(node.args[0], ast.GeneratorExp):
            return loops.unrolled_comprehension(code, node.args[0])
    positional = list(_spread(code, node.args))
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        value = evaluate(code, keyword.value)
        if keyword.arg is None:
            keywords |= {name: Constant(python) for name, python in calls.constant_of(value).items()}
        else:
            keywords[keyword.arg] = value
    if not code.is_reachable:
        return NONE
    if node.lineno != code.frame.line:
        code.at_line(node.lineno)
    code.is_tail_call = is_result and code.scope is code.outermost_scope
    result = calls.call(code, callee, positional, keywords)
    code.is_tail_call = False
    return result


def place_of(code: Builder, node: ast.expr) -> Place:
    place = None
    if isinstance(node, ast.Attribute):
        place = attributes.attribute_place(code, evaluate(code, node.value), node.attr)
    elif isinstance(node, ast.Subscript):
        holder, index = evaluate(code, node.value), evaluate(code, node.slice)
        if isinstance(holder, Scalar) and (elements := attributes.attribute_place(code, holder, "elements")):
            holder = places.load(code, elements)  # A List.
        place = attributes.subscript_place(code, holder, index)
    if place is None:
        raise SubsetError(f"{ast.unparse(node)} has no address: only fields, elements and globals do")
    return place


def _subscript(code: Builder, node: ast.Subscript) -> Value:
    value = evaluate(code, node.value)
    if not isinstance(node.slice, ast.Slice):
        return attributes.subscript(code, value, evaluate(code, node.slice))
    lower, upper = (evaluate(code, bound) if bound else None for bound in (node.slice.lower, node.slice.upper))
    if node.slice.step is None:
        return attributes.sliced(code, value, lower, upper)
    window = slice(*(calls.constant_of(bound or NONE) for bound in (lower, upper, evaluate(code, node.slice.step))))
    return group(loops.items_of(value)[window])


def branch_on(code: Builder, node: ast.expr, if_true: Block, if_false: Block) -> None:
    """Emit a condition as control flow. A block that a constant condition rules out stays unreached."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        branch_on(code, node.operand, if_false, if_true)
    elif isinstance(node, ast.BoolOp):
        for operand in node.values[:-1]:
            undecided = code.new_block()
            branch_on(code, operand, *((undecided, if_false) if isinstance(node.op, ast.And) else (if_true, undecided)))
            if not code.enter(undecided):
                return
        branch_on(code, node.values[-1], if_true, if_false)
    else:
        _branch_on_value(code, evaluate(code, node), if_true, if_false)


def _branch_on_value(code: Builder, value: Value, if_true: Block, if_false: Block) -> None:
    code.branch(conversions.operand_as(code, operators.truth(code, value), types.BOOL), if_true, if_false)


def _short_circuit(code: Builder, is_conjunction: bool, operands: list[Callable[[], Value]]) -> Value:
    merge = conversions.Merge(code)
    for operand in operands[:-1]:
        value, decided, undecided = operand(), code.new_block(), code.new_block()
        _branch_on_value(code, value, *((undecided, decided) if is_conjunction else (decided, undecided)))
        code.enter(decided)
        merge.add(value if is_conjunction else conversions.unwrapped(value))
        if not code.enter(undecided):
            return merge.finish()
    merge.add(operands[-1]())
    try:
        if len(merge.arms) > 1:
            conversions.common_type_of([value for _, value in merge.arms])
    except SubsetError:  # Operands of unrelated types can only be meant as conditions.
        arms, merge.arms = merge.arms, []
        for code.block, value in arms:
            merge.add(operators.truth(code, value))
    return merge.finish()


def _boolean_operation(code: Builder, node: ast.BoolOp) -> Value:
    operands: list[Callable[[], Value]] = [partial(evaluate, code, operand) for operand in node.values]
    return _short_circuit(code, isinstance(node.op, ast.And), operands)


def _comparison(code: Builder, node: ast.Compare) -> Value:
    left = evaluate(code, node.left)

    def link(position: int) -> Value:
        nonlocal left
        previous, left = left, evaluate(code, node.comparators[position])
        return operators.compare(code, type(node.ops[position]), previous, left)

    if len(node.ops) == 1:
        return link(0)
    return _short_circuit(code, True, [partial(link, position) for position in range(len(node.ops))])


def _conditional(code: Builder, node: ast.IfExp) -> Value:
    then, otherwise, merge = code.new_block(), code.new_block(), conversions.Merge(code)
    branch_on(code, node.test, then, otherwise)
    for block, arm in ((then, node.body), (otherwise, node.orelse)):
        if code.enter(block):
            merge.add(evaluate(code, arm))
    return merge.finish()


def _named_expression(code: Builder, node: ast.NamedExpr) -> Value:
    value = evaluate(code, node.value)
    statements.bind(code, node.target.id, value, may_stay_constant=False)
    return value


def _formatted(code: Builder, node: ast.FormattedValue) -> Value:
    value = evaluate(code, node.value)
    specification = calls.constant_of(evaluate(code, node.format_spec)) if node.format_spec else ""
    text = formatting.format_value(code, value, specification)
    if node.conversion == ord("r") and conversions.try_type_of(value) is types.STR:
        return formatting.concatenate(code, [Constant("'"), text, Constant("'")])
    return text


def _joined_string(code: Builder, node: ast.JoinedStr) -> Value:
    parts = [evaluate(code, part) for part in node.values]
    return parts[0] if len(parts) == 1 else formatting.concatenate(code, parts)


def _produce(code: Builder, item: Value) -> None:
    frame = code.frame
    if frame.on_yield is None:
        raise SubsetError("only a function at the top of a module or class can be a generator")
    if frame.yield_type not in (None, types.VOID):
        item = conversions.coerce(code, item, frame.yield_type)
    if code.is_reachable:
        frame.on_yield(item)


def _yield(code: Builder, node: ast.Yield) -> Value:
    _produce(code, evaluate(code, node.value) if node.value else NONE)
    return NONE


def _yield_from(code: Builder, node: ast.YieldFrom) -> Value:
    loops.iterate(code, evaluate(code, node.value), partial(_produce, code))
    return NONE


_EXPRESSIONS: dict[type, Callable[[Builder, Any], Value]] = {
    ast.Constant: lambda _, node: Constant(node.value),
    ast.Name: _name,
    ast.Attribute: lambda code, node: attributes.attribute(code, evaluate(code, node.value), node.attr),
    ast.Subscript: _subscript,
    ast.Call: call,
    ast.BinOp: lambda code, node: operators.binary(
        code, type(node.op), evaluate(code, node.left), evaluate(code, node.right)
    ),
    ast.UnaryOp: lambda code, node: operators.unary(code, type(node.op), evaluate(code, node.operand)),
    ast.BoolOp: _boolean_operation,
    ast.Compare: _comparison,
    ast.IfExp: _conditional,
    ast.NamedExpr: _named_expression,
    ast.Tuple: lambda code, node: group(list(_spread(code, node.elts))),
    ast.Set: lambda code, node: group(list(_spread(code, node.elts))),
    ast.List: _list,
    ast.Dict: _dictionary,
    ast.ListComp: lambda code, node: loops.unrolled_comprehension(code, node),
    ast.GeneratorExp: lambda code, node: loops.generator_expression(code, node),
    ast.JoinedStr: _joined_string,
    ast.FormattedValue: _formatted,
    ast.Lambda: lambda code, node: inlining.local_function(code, node),
    ast.Yield: _yield,
    ast.YieldFrom: _yield_from,
}
