"""Leaving scopes: jumps, exceptions, `try` and `with`.

An exception is a tag in one variable, and a branch to the nearest catcher. Clean-up code is copied to each way out.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterator

from samovar.lowlevel import structs
from samovar.lowlevel.compiler import attributes, calls, conversions, expressions, operators, statements, types
from samovar.lowlevel.compiler.builder import Builder, Exit, Scope
from samovar.lowlevel.compiler.data import error_tag
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Catcher, ErrorEdge, Function, Propagate
from samovar.lowlevel.compiler.types import INT, Convention
from samovar.lowlevel.compiler.values import NONE, Constant, Context, Scalar, Value

PENDING = "%exception"


def unwind_to(code: Builder, destination: Scope, jump_target: Exit | None = None) -> None:
    """Emit the clean-up of every scope from the current one out to another."""
    scope = code.scope
    while scope is not destination and code.is_reachable:
        assert scope.parent is not None
        if scope.divert is not None:
            if jump_target is None:
                raise SubsetError("a function that returns from inside this `with` needs a run-time result type")
            scope.divert(jump_target)
        elif scope.clean_up is not None:
            scope.clean_up()
        scope = scope.parent


def jump(code: Builder, target: Exit) -> None:
    unwind_to(code, target.scope, target)
    code.goto(target.block)


def _nearest_catcher(code: Builder) -> Catcher:
    scope = code.scope
    while scope.catcher is None:
        assert scope.parent is not None
        scope = scope.parent
    return scope.catcher


def catcher_for_call(code: Builder, callee: Function | None) -> Catcher:
    """Return where a call's exceptions go. Whether it has any is known only later."""
    catcher = _nearest_catcher(code)
    if code.is_reachable:
        catcher.block.is_reached = True
        if callee is None:
            code.program.seed(catcher, structs.Error, code.location)
        else:
            callee.escapes.edges.append(ErrorEdge(catcher, (), code.location))
    return catcher


def raise_value(code: Builder, error: Value) -> None:
    if isinstance(error, Constant) and isinstance(error.python, type):
        error = calls.call(code, error, [])
    if not code.is_reachable:
        return
    kind = conversions.try_type_of(error)
    if not isinstance(kind, types.ErrorType):
        raise SubsetError("only an exception derived from Error can be raised")
    catcher = _nearest_catcher(code)
    code.program.seed(catcher, kind.python_class, code.location)
    code.emit(f"store i32 {conversions.operand_as(code, error, kind)}, ptr {PENDING}")
    code.goto(catcher.block)


def _pass_on(code: Builder, source: Catcher, tag: str, caught: tuple[type, ...] = ()) -> None:
    """Raise again what a catcher received."""
    if code.is_reachable:
        destination = _nearest_catcher(code)
        source.edges.append(ErrorEdge(destination, caught, code.location))
        code.emit(f"store i32 {tag}, ptr {PENDING}")
        code.goto(destination.block)


def emit_escape(code: Builder) -> None:
    """Emit what happens to an exception that nothing in the function catches."""
    if not code.enter(code.function.escapes.block):
        return
    if code.function.convention is Convention.SUBSET:
        code.block.items.append(Propagate())
    else:
        code.scope = Scope(None, Catcher(code.new_block()))
        calls.panic(code, f"an exception escaped from {code.frame.title}")


def protected(code: Builder, body: Callable[[], None], clean_up: Callable[[], object]) -> None:
    """Emit a body, and a clean-up that runs on every way out of it."""
    frame, outer, catcher, end = code.frame, code.scope, Catcher(code.new_block()), code.new_block()
    loops = list(frame.loops)

    def run_clean_up() -> None:
        inner_loops, line, frame.loops = frame.loops, frame.line, loops
        with code.within(frame, outer):
            clean_up()
        frame.loops, frame.line = inner_loops, line

    with code.within(frame, Scope(outer, catcher, run_clean_up)):
        body()
        jump(code, Exit(end, outer))
    if code.enter(catcher.block):
        tag = code.compute(f"load i32, ptr {PENDING}")
        run_clean_up()
        _pass_on(code, catcher, tag)
    code.enter(end)


def loop_body(code: Builder, loop_scope: Scope, body: Callable[[], None]) -> None:
    """Emit a loop's body at a generator's `yield`. Its exceptions run the generator's clean-up, but no handler."""
    if code.scope is loop_scope:
        body()
        return
    catcher, end = Catcher(code.new_block()), code.new_block()
    with code.within(code.frame, Scope(code.scope, catcher)):
        body()
    code.goto(end)
    if code.enter(catcher.block):
        tag, outside = code.new_variable(INT), code.new_block()
        code.write(tag, [code.define(INT, f"zext i32 {code.compute(f'load i32, ptr {PENDING}')} to i64")])
        jump(code, Exit(outside, loop_scope))
        code.enter(outside)
        with code.within(code.frame, loop_scope):
            _pass_on(code, catcher, conversions.to_stored(code, code.read(tag), types.U32))
    code.enter(end)


def try_statement(code: Builder, node: ast.Try) -> None:
    def attempt() -> None:
        if node.handlers:
            _try_except(code, node)
        else:
            statements.suite(code, node.body)

    if node.finalbody:
        protected(code, attempt, lambda: statements.suite(code, node.finalbody))
    else:
        attempt()


def _with_subclasses(error: type[BaseException]) -> Iterator[type]:
    yield error
    for subclass in error.__subclasses__():
        yield from _with_subclasses(subclass)


def _caught_classes(code: Builder, handler: ast.ExceptHandler) -> tuple[type, ...]:
    named = calls.constant_of(expressions.evaluate(code, handler.type)) if handler.type else structs.Error
    classes = named if isinstance(named, tuple) else (named,)
    if any(issubclass(structs.Error, error) for error in classes):
        return (structs.Error,)
    if not all(issubclass(error, structs.Error) for error in classes):
        raise SubsetError("only exceptions derived from Error can be caught")
    return classes


def _try_except(code: Builder, node: ast.Try) -> None:
    catcher, end, branches = Catcher(code.new_block()), code.new_block(), statements.Branches(code)
    with code.within(code.frame, Scope(code.scope, catcher)):
        statements.suite(code, node.body)
    statements.suite(code, node.orelse)
    branches.end_arm(end)
    if code.enter(catcher.block):
        tag = code.compute(f"load i32, ptr {PENDING}")
        caught: tuple[type, ...] = ()
        for handler in node.handlers:
            code.at_line(handler.lineno)
            classes, matched, other = _caught_classes(code, handler), code.new_block(), code.new_block()
            tags = sorted({error_tag(error) for base in classes for error in _with_subclasses(base)})
            tests = [
                code.define(types.BOOL, f"icmp eq i32 {tag}, {known}") for known in tags if classes != (structs.Error,)
            ]
            test = operators.combine(code, "or", tests) if tests else operators.TRUE
            code.branch(conversions.operand_as(code, test, types.BOOL), matched, other)
            if code.enter(matched):
                _handle(code, handler, classes, catcher, tag)
            branches.end_arm(end)
            code.enter(other)
            caught += classes
        _pass_on(code, catcher, tag, caught)
    branches.finish(end)


def _handle(code: Builder, handler: ast.ExceptHandler, classes: tuple[type, ...], catcher: Catcher, tag: str) -> None:
    error = Scalar(types.error_type(classes[0] if len(classes) == 1 else structs.Error), tag)

    def reraise() -> None:
        if len(classes) == 1 and classes[0] is not structs.Error:
            raise_value(code, error)
        else:
            _pass_on(code, catcher, tag)

    if handler.name:
        code.frame.names[handler.name] = error
    code.frame.reraise.append(reraise)
    statements.suite(code, handler.body)
    code.frame.reraise.pop()


def with_statement(code: Builder, node: ast.With, position: int = 0) -> None:
    if position == len(node.items):
        statements.suite(code, node.body)
        return
    item = node.items[position]
    manager = expressions.evaluate(code, item.context_expr)

    def body(entered: Value) -> None:
        if item.optional_vars is not None:
            statements.assign(code, item.optional_vars, entered)
        with_statement(code, node, position + 1)

    if isinstance(manager, Context):
        _with_generator(code, manager, body)
        return
    if isinstance(manager, Constant) and isinstance(manager.python, contextlib.suppress):
        assert isinstance(item.context_expr, ast.Call)
        handler = ast.copy_location(ast.ExceptHandler(ast.Tuple(item.context_expr.args), None, []), node)
        rest = ast.copy_location(ast.With(node.items[position + 1 :], node.body), node)
        _try_except(code, ast.Try([rest], [handler], [], []))
        return
    enter, leave = attributes.method(code, manager, "__enter__"), attributes.method(code, manager, "__exit__")
    if enter is None or leave is None:
        raise SubsetError(f"{conversions.type_of(manager)} is not a context manager")
    entered = calls.call(code, enter, [])
    protected(code, lambda: body(entered), lambda: calls.call(code, leave, [NONE, NONE, NONE]))


def _with_generator(code: Builder, manager: Context, body: Callable[[Value], None]) -> None:
    """Emit a `with` over a generator. A jump out of the body resumes the generator, and goes on once it has ended."""
    diverted: list[Exit] = []
    choice = code.new_variable(INT)
    conversions.assign(code, choice, Constant(0))

    def at_yield(entered: Value) -> None:
        resume = code.new_block()

        def divert(target: Exit) -> None:
            if target not in diverted:
                diverted.append(target)
            conversions.assign(code, choice, Constant(diverted.index(target) + 1))
            code.goto(resume)

        with code.within(code.frame, Scope(code.scope, divert=divert)):
            body(entered)
        falls_through.append(code.is_reachable)
        code.goto(resume)
        code.enter(resume)

    falls_through: list[bool] = []
    manager.generator.run(at_yield)
    for number, target in enumerate(diverted, 1):
        taken, other = code.new_block(), code.new_block()
        is_only_way = number == len(diverted) and not any(falls_through) and not manager.can_swallow
        test = operators.TRUE if is_only_way else operators.equal(code, code.read(choice), Constant(number))
        code.branch(conversions.operand_as(code, test, types.BOOL), taken, other)
        code.enter(taken)
        jump(code, target)
        code.enter(other)
