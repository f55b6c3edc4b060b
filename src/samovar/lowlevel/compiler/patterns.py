"""`match`, as a chain of tests that LLVM turns into a switch."""

from __future__ import annotations

import ast

from samovar.lowlevel.compiler import conversions, expressions, loops, operators, statements, types
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.values import Constant, Value


def match_statement(code: Builder, node: ast.Match) -> None:
    subject = expressions.evaluate(code, node.subject)
    end, branches = code.new_block(), statements.Branches(code)
    for case in node.cases:
        if not code.is_reachable:
            break
        code.at_line(case.pattern.lineno)
        matched, other = code.new_block(), code.new_block()
        code.branch(conversions.operand_as(code, _test(code, case.pattern, subject), types.BOOL), matched, other)
        if code.enter(matched) and case.guard is not None:
            guarded = code.new_block()
            expressions.branch_on(code, case.guard, guarded, other)
            code.enter(guarded)
        statements.suite(code, case.body)
        branches.end_arm(end)
        code.enter(other)
    branches.end_arm(end)
    branches.finish(end)


def _test(code: Builder, pattern: ast.pattern, subject: Value) -> Value:
    match pattern:
        case ast.MatchValue():
            return operators.equal(code, subject, expressions.evaluate(code, pattern.value))
        case ast.MatchSingleton():
            return operators.equal(code, subject, Constant(pattern.value))
        case ast.MatchOr():
            return operators.combine(code, "or", [_test(code, choice, subject) for choice in pattern.patterns])
        case ast.MatchSequence():
            parts = zip(pattern.patterns, loops.items_of(subject), strict=True)
            return operators.combine(code, "and", [_test(code, *part) for part in parts])
        case ast.MatchAs():
            if pattern.name is not None:
                statements.bind(code, pattern.name, subject, may_stay_constant=False)
            return _test(code, pattern.pattern, subject) if pattern.pattern else operators.TRUE
    raise SubsetError(f"the pattern {ast.unparse(pattern)} is not in the subset")
