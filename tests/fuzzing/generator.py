"""Random Java programs that always end, and whose output depends on every step that they take."""

import random

from tests.fuzzing.expressions import Scope
from tests.fuzzing.statements import StatementWriter

METHODS_PER_LEAF = 8
LOCALS = "int m = a, n = b; float f = a;"


class LeafWriter(StatementWriter):
    def result(self, scope):
        return f"new Span(m, {super().result(scope)}, null)"


def numbers_scope():
    return Scope({"int": ["m", "n"], "long": ["c"], "double": ["d"], "float": ["f"]})


def body(writer, scope, statements, depth):
    objects = [
        ("Box", "new Box(a, c)"),
        ("Box", "new Box(b, 1)"),
        ("int[]", "new int[] {a, b}"),
        ("Span", "new Span(b, c, null)"),
    ]
    lines = [writer.declare(scope, *each) for each in writer.draw.sample(objects, writer.draw.randint(0, 2))]
    lines += [writer.statement(scope, depth) for _ in range(statements)]
    return "\n".join([LOCALS, *lines, f"return {writer.result(scope)};"])


def method(name, draw, leaf):
    text = body(StatementWriter(draw, [leaf]), numbers_scope(), draw.choice([1, 2, 2, 3, 3, 4, 6]), 2)
    return f"static long {name}(final int a, final int b, long c, double d) {{\n{text}\n}}\n"


def leaf_method(name, draw):
    """It is short enough to inline, as a rule, and works on its callers' objects."""
    scope = numbers_scope()
    scope.variables |= {"Box": ["box"], "int[]": ["cells"], "Span": ["span"]}
    text = body(LeafWriter(draw, []), scope, draw.randint(1, 2), 1)
    parameters = "final int a, final int b, long c, Box box, int[] cells, Span span"
    return f"static {draw.choice(['', '', 'synchronized '])}Span {name}({parameters}) {{\ndouble d = 1;\n{text}\n}}\n"


def program(name, seed, method_count, is_virtual):
    """The source of a class that prints one line for each of its methods. Each depends on its number and the seed."""
    members, calls = [], []
    for number in range(method_count):
        leaf = f"leaf{number // METHODS_PER_LEAF}"
        if number % METHODS_PER_LEAF == 0:
            members.append(leaf_method(leaf, random.Random(f"{seed} {leaf}")))
        members.append(method(f"method{number}", random.Random(f"{seed} {number}"), leaf))
        calls.append(f'exercise("method{number}", {name}::method{number});\n')
    thread = "ofVirtual" if is_virtual else "ofPlatform"
    return f"""import java.util.*;
import java.util.function.*;

public class {name} extends Scene {{
{"".join(members)}
static void exerciseAll() {{
{"".join(calls)}}}

public static void main(String[] args) throws Exception {{ Thread.{thread}().start({name}::exerciseAll).join(); }}
}}
"""
