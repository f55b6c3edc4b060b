"""Iteration. What has a known length is unrolled, and everything else is a `Stream` that emits its own loop."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence

from samovar.lowlevel.compiler import (
    attributes,
    calls,
    control,
    conversions,
    expressions,
    inlining,
    operators,
    statements,
    types,
)
from samovar.lowlevel.compiler.builder import Builder, Exit, Loop
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.types import INT
from samovar.lowlevel.compiler.values import Aggregate, Constant, Items, Stream, Value, group

Consumer = Callable[[Value], None]


def known_items(value: Value) -> Sequence[Value] | None:
    """Return the items of a collection whose length is known at build time, or else None."""
    if isinstance(value, Items):
        return value.items
    value = conversions.unwrapped(value)
    if isinstance(value, Aggregate) and issubclass(value.type.python_class, tuple):
        return value.items
    if isinstance(value, Constant) and isinstance(value.python, Iterable):
        elements = sorted(value.python) if isinstance(value.python, set | frozenset) else value.python
        return [Constant(element) for element in calls.evaluate(list, elements)]
    return None


def items_of(value: Value) -> Sequence[Value]:
    items = known_items(value)
    if items is None:
        raise SubsetError(f"{conversions.try_type_of(value) or 'this'} has no length that is known at build time")
    return items


def iterate(code: Builder, iterable: Value, consume: Consumer) -> None:
    if isinstance(iterable, Constant) and isinstance(iterable.python, range):
        bounds = iterable.python.start, iterable.python.stop, iterable.python.step
        iterable = counted(code, *map(Constant, bounds))
    if isinstance(iterable, Stream):
        iterable.run(consume)
    elif (items := known_items(iterable)) is not None:
        for item in items:
            if code.is_reachable:
                consume(item)
    elif start := attributes.method(code, iterable, "__iter__"):
        iterate(code, calls.call(code, start, []), consume)
    elif attributes.method(code, iterable, "__len__"):
        zipped(code, iterable).run(lambda row: consume(items_of(row)[0]))
    else:
        raise SubsetError(f"cannot iterate over {conversions.type_of(iterable)}")


def counted(code: Builder, *arguments: Value) -> Stream:
    """Return `range(...)`."""
    start, stop, step = (Constant(0), *arguments, Constant(1)) if len(arguments) == 1 else (*arguments, Constant(1))[:3]
    kind = types.U64 if types.U64 in map(conversions.type_of, (start, stop)) else INT

    def is_before_end(position: Value) -> Value:
        if isinstance(step, Constant):
            return operators.compare(code, ast.Lt if step.python > 0 else ast.Gt, position, stop)
        tests = [operators.compare(code, order, position, stop) for order in (ast.Lt, ast.Gt)]
        return operators.select(code, operators.compare(code, ast.Gt, step, Constant(0)), *tests)

    def run(consume: Consumer) -> None:
        counter, head, body, end = code.new_variable(kind), code.new_block(), code.new_block(), code.new_block()
        conversions.assign(code, counter, start)
        code.goto(head)
        code.enter(head)
        position = code.read(counter)
        code.branch(conversions.operand_as(code, is_before_end(position), types.BOOL), body, end)
        code.enter(body)
        consume(position)
        conversions.assign(
            code, counter, operators.instruction(code, "add nsw" if kind is INT else "add", kind, position, step)
        )
        code.goto(head)
        code.enter(end)

    def reverse() -> Stream:
        first, last = conversions.coerce(code, start, INT), conversions.coerce(code, stop, INT)
        backward = operators.unary(code, ast.USub, step)
        if not (isinstance(step, Constant) and abs(step.python) == 1):  # Round the end to a whole number of steps.
            overshoot = operators.binary(code, ast.Mod, operators.binary(code, ast.Sub, first, last), step)
            last = operators.binary(code, ast.Add, last, overshoot)
        return counted(code, *(operators.binary(code, ast.Add, bound, backward) for bound in (last, first)), backward)

    return Stream(run, reverse)


def reverse(code: Builder, iterable: Value) -> Value:
    if isinstance(iterable, Constant) and isinstance(iterable.python, range):
        return Constant(iterable.python[::-1])
    if isinstance(iterable, Stream) and iterable.reverse is not None:
        return iterable.reverse()
    if (items := known_items(iterable)) is not None:
        return group(items[::-1])
    if method := attributes.method(code, iterable, "__reversed__"):
        return calls.call(code, method, [])
    raise SubsetError("this cannot be reversed")


def _is_unrolled(iterable: Value) -> bool:
    is_range = isinstance(iterable, Constant) and isinstance(iterable.python, range)
    return not is_range and known_items(iterable) is not None


def enumerated(code: Builder, iterable: Value, start: Value | None = None) -> Value:
    first = start or Constant(0)
    if _is_unrolled(iterable):
        numbered = enumerate(items_of(iterable))
        return group([group([operators.binary(code, ast.Add, first, Constant(n)), item]) for n, item in numbered])

    def run(consume: Consumer) -> None:
        counter = code.new_variable(INT)
        conversions.assign(code, counter, first)

        def number(item: Value) -> None:
            position = code.read(counter)
            conversions.assign(code, counter, operators.binary(code, ast.Add, position, Constant(1)))
            consume(Items([position, item]))

        iterate(code, iterable, number)

    return Stream(run)


def zipped(code: Builder, *iterables: Value) -> Stream:
    """Return `zip(...)` of sequences. The first may be any iterable, if there are others."""

    def run(consume: Consumer) -> None:
        leader, others = (iterables[0], iterables[1:]) if len(iterables) > 1 else (None, iterables)
        shortest = calls.call_python(code, min, Items([attributes.length_of(code, other) for other in others]))
        end = Exit(code.new_block(), code.scope)

        def row(numbered: Value) -> None:
            position, item = items_of(numbered)
            more, exhausted = code.new_block(), code.new_block()
            test = operators.compare(code, ast.Lt, position, shortest)
            code.branch(conversions.operand_as(code, test, types.BOOL), more, exhausted)
            code.enter(exhausted)
            control.jump(code, end)
            if code.enter(more):
                rest = [attributes.subscript(code, other, position) for other in others]
                consume(Items([item, *rest] if leader else rest))

        iterate(code, enumerated(code, leader or counted(code, shortest)), row)
        code.goto(end.block)
        code.enter(end.block)

    return Stream(run)


def search(code: Builder, iterable: Value, test: Callable[[Value], Value]) -> Value:
    """Return whether some item passes a test, stopping at the first."""
    result, end = code.new_variable(types.BOOL), Exit(code.new_block(), code.scope)

    def consider(item: Value) -> None:
        found, other = code.new_block(), code.new_block()
        code.branch(conversions.operand_as(code, test(item), types.BOOL), found, other)
        code.enter(found)
        conversions.assign(code, result, operators.TRUE)
        control.jump(code, end)
        code.enter(other)

    iterate(code, iterable, consider)
    conversions.assign(code, result, operators.FALSE)
    code.goto(end.block)
    code.enter(end.block)
    return code.read(result)


def _collect(code: Builder, node: ast.expr, clauses: list[ast.comprehension], found: list[Value]) -> None:
    if not clauses:
        found.append(expressions.evaluate(code, node))
        return
    for item in items_of(expressions.evaluate(code, clauses[0].iter)):
        statements.bind_directly(code, clauses[0].target, item)
        if all(calls.constant_of(expressions.evaluate(code, condition)) for condition in clauses[0].ifs):
            _collect(code, node, clauses[1:], found)


def unrolled_comprehension(code: Builder, node: ast.ListComp | ast.GeneratorExp | ast.SetComp) -> Value:
    found: list[Value] = []
    with code.within(inlining.nested_frame(code, code.frame), code.scope):
        _collect(code, node.elt, node.generators, found)
    return group(found)


def generator_expression(code: Builder, node: ast.GeneratorExp) -> Stream:
    enclosing = code.frame

    def run(consume: Consumer) -> None:
        consumer, frame = code.frame, inlining.nested_frame(code, enclosing)

        def clause(position: int) -> None:
            if position == len(node.generators):
                item = expressions.evaluate(code, node.elt)
                with code.within(consumer, code.scope):
                    consume(item)
                return
            generator = node.generators[position]

            def each(item: Value) -> None:
                skip = code.new_block()
                statements.bind_directly(code, generator.target, item)
                for condition in generator.ifs:
                    passed = code.new_block()
                    expressions.branch_on(code, condition, passed, skip)
                    code.enter(passed)
                if code.is_reachable:
                    clause(position + 1)
                code.goto(skip)
                code.enter(skip)

            iterate(code, expressions.evaluate(code, generator.iter), each)

        with code.within(frame, code.scope):
            clause(0)

    return Stream(run)


def _run_body(code: Builder, body: list[ast.stmt], finish: Exit) -> None:
    advance = Exit(code.new_block(), code.scope)
    code.frame.loops.append(Loop(finish, advance))
    statements.suite(code, body)
    code.frame.loops.pop()
    code.goto(advance.block)
    code.enter(advance.block)


def for_statement(code: Builder, node: ast.For) -> None:
    iterable, finish = expressions.evaluate(code, node.iter), Exit(code.new_block(), code.scope)
    before = dict(code.frame.names)
    is_unrolled = _is_unrolled(iterable)

    def each(item: Value) -> None:
        statements.assign(code, node.target, item, is_loop_target=True, is_unrolled=is_unrolled)
        control.loop_body(code, finish.scope, lambda: _run_body(code, node.body, finish))

    iterate(code, iterable, each)
    _finish_loop(code, node, finish, before)


def while_statement(code: Builder, node: ast.While) -> None:
    head, body, done, finish = code.new_block(), code.new_block(), code.new_block(), Exit(code.new_block(), code.scope)
    before = dict(code.frame.names)
    code.goto(head)
    code.enter(head)
    expressions.branch_on(code, node.test, body, done)
    if code.enter(body):
        _run_body(code, node.body, finish)
        code.goto(head)
    code.enter(done)
    _finish_loop(code, node, finish, before)


def _finish_loop(code: Builder, node: ast.For | ast.While, finish: Exit, before: statements.Names) -> None:
    statements.forget_loop_values(code, before)
    statements.suite(code, node.orelse)
    code.goto(finish.block)
    code.enter(finish.block)
