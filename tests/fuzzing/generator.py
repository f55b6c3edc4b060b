"""Random Java programs that always end, and whose output depends on every step that they take.

Each method is called in two phases. The second brings extreme arguments, new receiver classes and rare branches, so
that code compiled on the first phase's profile has to deoptimize, and is then compiled again.
"""

import random
from dataclasses import dataclass, field

NUMBERS = ("int", "long", "double", "float")
WHOLE = ("int", "long")
ARRAYS = {"bytes": "byte", "chars": "char", "shorts": "short", "ints": "int", "longs": "long", "doubles": "double"}
CONSTANTS = {
    "int": "0 1 -1 2 3 7 8 16 31 32 255 -128 65535 1000003 Integer.MAX_VALUE Integer.MIN_VALUE".split(),
    "long": "0L 1L -1L 8L 63L 255L 0xFFFFFFFFL 0x123456789ABL Long.MAX_VALUE Long.MIN_VALUE".split(),
    "double": "0.0 -0.0 1.0 0.1 -2.5 1e18 Double.NaN".split(),
    "float": "0f -0f 1f 0.3f 3e9f".split(),
}

PRELUDE = """
import java.util.*;
import java.util.function.*;

public class %(name)s {
    static final class Box {
        int count; long total; byte small; Box next;
        Box(int count, long total) { this.count = count; this.total = total; }
        synchronized int bump(int by) { if (by == 77) throw new IllegalStateException(); return count += by; }
    }
    record Pair(int left, long right) {}
    interface Shape { int area(int x); default int twice(int x) { return 2 * area(x); } }
    static class Square implements Shape { public int area(int x) { return x * x; } }
    static class Cube extends Square { public int area(int x) { return super.area(x) * x + shared++; } }
    static final class Line implements Shape { public int area(int x) { return 100 / x; } }
    static final class Dot implements Shape { public int area(int x) { return ints[x & 63]; } }

    static final int SIZE = 40;
    static byte[] bytes; static char[] chars; static short[] shorts;
    static int[] ints; static long[] longs; static double[] doubles;
    static Object[] things; static Shape[] shapes;
    static Box kept; static int shared; static volatile long flag; static boolean late;

    static void reset(int round) {
        bytes = new byte[SIZE]; chars = new char[SIZE]; shorts = new short[SIZE];
        ints = new int[SIZE]; longs = new long[SIZE]; doubles = new double[SIZE];
        for (int i = 0; i < SIZE; i++) longs[i] = ints[i] = shorts[i] = bytes[i] = (byte) (i * 37 + round);
        things = new Object[] {"text", round, late ? null : "more", new Box(round, 1)};
        shapes = late ? new Shape[] {new Square(), new Cube(), new Line(), round %% 3 == 0 ? null : new Dot()}
                      : new Shape[] {new Square(), new Square(), new Square(), new Dot()};
        kept = new Box(1, 2); shared = round; flag = 0;
    }

    static long digest(Box box) { return box == null ? 5 : box.count * 31L + box.total + box.small; }

    static long state() {
        long sum = digest(kept) + digest(kept == null ? null : kept.next) + shared * 7L + flag;
        for (int i = 0; i < SIZE; i++)
            sum = sum * 31 + bytes[i] + chars[i] * 3 + shorts[i] * 5 + ints[i] * 7L + longs[i]
                + Double.doubleToLongBits(doubles[i]);
        return sum;
    }

    interface Subject { long run(int a, int b, long c, double d); }

    static void exercise(String name, Subject subject) {
        var random = new SplittableRandom(name.hashCode());
        int[] extremes = {0, -1, 1, SIZE - 1, SIZE, 77, Integer.MAX_VALUE, Integer.MIN_VALUE};
        long sum = 0;
        for (int round = 0; round < %(rounds)d; round++) {
            late = round >= %(rounds)d / 2;
            reset(round);
            int a = late && random.nextInt(3) == 0 ? extremes[random.nextInt(8)] : 1 + random.nextInt(12);
            int b = late && random.nextInt(3) == 0 ? extremes[random.nextInt(8)] : 1 + random.nextInt(30);
            try {
                long c = random.nextLong() >> random.nextInt(64);
                sum = sum * 31 + subject.run(a, b, c, random.nextDouble() * 100 - 20);
            } catch (RuntimeException e) {
                sum = sum * 31 + e.getClass().getName().hashCode();
            }
            sum = sum * 31 + state();
        }
        System.out.println(name + " " + sum);
    }
"""


@dataclass
class Scope:
    variables: dict[str, list[str]]
    counters: list[str] = field(default_factory=list)  # Of the enclosing loops. They are never assigned.
    boxes: list[str] = field(default_factory=list)

    def inner(self):
        return Scope(
            {kind: list(names) for kind, names in self.variables.items()}, list(self.counters), list(self.boxes)
        )


class MethodWriter:
    def __init__(self, draw, callees):
        self.draw = draw
        self.callees = callees
        self.names = 0
        self.calls = 0

    def pick(self, *choices):
        choice = self.draw.choice(choices)
        return choice() if callable(choice) else choice

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def index(self, scope):
        base = self.pick(*scope.counters * 3, "a", "b")
        return self.pick(
            base,
            base,
            f"{base} + {self.draw.randint(-1, 6)}",
            f"SIZE - 1 - {base}",
            f"{base} * 2",
            lambda: f"({self.number('int', scope, 1)}) & 31",
        )

    def box(self, scope):
        return self.pick(*scope.boxes * 3, "kept")

    def leaf(self, kind, scope):
        array = self.pick(*ARRAYS)
        return self.pick(
            *scope.variables[kind] * 2,
            *(f"({kind}) {counter}" for counter in scope.counters),
            self.pick(*CONSTANTS[kind]),
            self.pick(*CONSTANTS[kind]),
            lambda: f"({kind}) {array}[{self.index(scope)}]",
            lambda: f"({kind}) {self.box(scope)}.{self.pick('count', 'total', 'small')}",
            f"({kind}) {self.pick('shared', 'flag', array + '.length')}",
        )

    def number(self, kind, scope, depth=3):
        if depth <= 0 or self.draw.random() < 0.2:
            return f"({self.leaf(kind, scope)})"

        def same():
            return self.number(kind, scope, depth - 1)

        def whole():
            return self.number("int", scope, depth - 1)

        choices = [
            lambda: f"{same()} {self.pick('+', '-', '*')} {same()}",
            lambda: f"{same()} {self.pick('+', '-', '*')} {same()}",
            lambda: f"({kind}) {self.number(self.pick(*NUMBERS), scope, depth - 1)}",
            lambda: f"{self.condition(scope, depth - 1)} ? {same()} : {same()}",
            lambda: f"Math.{self.pick('min', 'max')}({same()}, {same()})",
            lambda: self.pick(f"-{same()}", f"Math.abs({same()})"),
            lambda: f"{same()} {self.pick('/', '%')} {self.pick(same, self.pick(*CONSTANTS[kind][1:]))}",
            lambda: f"({kind}) {self.call(scope, whole)}",
        ]
        if kind in WHOLE:
            holder = "Integer" if kind == "int" else "Long"
            choices += [
                lambda: f"{same()} {self.pick('&', '|', '^')} {same()}",
                lambda: f"{same()} {self.pick('<<', '>>', '>>>')} {self.pick(whole, self.pick(*CONSTANTS['int']))}",
                lambda: f"({kind}) ({self.pick('byte', 'char', 'short')}) {same()}",
                lambda: f"({kind}) {holder}.{self.pick('bitCount', 'numberOfLeadingZeros', 'reverseBytes')}({same()})",
                lambda: f"({kind}) {holder}.{self.pick('compare', 'compareUnsigned')}({same()}, {same()})",
            ]
        return f"({self.pick(*choices)})"

    def call(self, scope, whole):
        choices = [
            lambda: f"shapes[{whole()} & 3].{self.pick('area', 'twice')}({whole()})",
            lambda: f"{self.box(scope)}.bump({whole()})",
            lambda: f"new Pair({whole()}, {whole()}).{self.pick('left', 'right', 'hashCode')}()",
            lambda: f"Integer.valueOf({whole()}).hashCode()",
            lambda: f'("n" + {whole()}).length()',
            lambda: f"((IntUnaryOperator) {(name := self.fresh('x'))} -> {name} * 3 + shared).applyAsInt({whole()})",
            lambda: f"(things[{whole()} & 3] instanceof String {(name := self.fresh('s'))} ? {name}.length() : 9)",
            lambda: f"((String) things[{self.pick('0', '2', 'late ? a & 3 : 0')}]).charAt({whole()} & 3)",
        ]
        if self.callees and not scope.counters and self.calls < 2:
            self.calls += 1
            choices += [lambda: f"{self.pick(*self.callees)}({whole()} & 15, b, {whole()}, 1.5)"] * 3
        return self.pick(*choices)

    def condition(self, scope, depth=2):
        kind = self.pick("int", "int", *NUMBERS)
        operator = self.pick("<", "<=", "==", "!=", ">", ">=")
        test = f"{self.number(kind, scope, depth)} {operator} {self.number(kind, scope, depth - 1)}"
        return (
            f"({self.pick(test, test, f'!({test})', f'late && {test}', f'{self.box(scope)}.next == null || {test}')})"
        )

    def block(self, scope, depth, most=4):
        scope = scope.inner()
        return "{\n" + "\n".join(self.statement(scope, depth) for _ in range(self.draw.randint(1, most))) + "\n}"

    def statement(self, scope, depth):
        simple = [
            self.assignment,
            self.assignment,
            self.declaration,
            self.element_store,
            self.box_use,
            self.byte_run,
            self.exit,
        ]
        nested = [self.branch, self.branch, self.switch, self.attempt, self.locked]
        loops = [self.loop] * 4 if len(scope.counters) < 2 else []
        return self.draw.choice(simple + (nested + loops if depth > 0 else []))(scope, depth - 1)

    def assignment(self, scope, _depth):
        kind = self.pick("int", "long", *NUMBERS)
        target = self.pick(*scope.variables[kind] * 4, *{"int": ["shared"], "long": ["flag"]}.get(kind, []))
        return f"{target} {self.pick('=', '+=', '+=', '-=', '*=')} {self.number(kind, scope)};"

    def declaration(self, scope, _depth):
        kind = self.pick(*NUMBERS)
        value = self.number(kind, scope)
        scope.variables[kind].append(name := self.fresh("v"))
        return f"{kind} {name} = {value};"

    def element_store(self, scope, _depth):
        array = self.pick(*ARRAYS)
        value = f"({ARRAYS[array]}) {self.number(self.pick(*NUMBERS), scope, 2)}"
        source, target = (f"({self.index(scope)})" for _ in range(2))
        return self.pick(
            *[f"{array}[{target}] {self.pick('=', '+=')} {value};"] * 5,
            f"System.arraycopy({array}, {source}, {array}, {target}, {self.pick('3', 'a', '8')});",
            f"{array} = {array}.clone();",
        )

    def byte_run(self, scope, _depth):
        at, value = self.fresh("p"), self.fresh("w")
        shifts = [8 * piece for piece in range(self.draw.randint(2, 8))][:: self.pick(1, -1)]
        if self.pick(True, False):
            body = " ".join(f"bytes[{at} + {step}] = (byte) ({value} >> {shift});" for step, shift in enumerate(shifts))
        else:
            mask = self.pick("& 255L", "& 255L", "+ 0L")
            body = "c ^= " + " | ".join(f"(bytes[{at}++] {mask}) << {shift}" for shift in shifts) + ";"
        return f"int {at} = {self.index(scope)}; long {value} = {self.number('long', scope, 1)}; {body}"

    def box_use(self, scope, _depth):
        box, other = self.box(scope), self.box(scope)
        created = f"new Box({self.number('int', scope, 1)}, {self.number('long', scope, 1)})"
        if not scope.boxes or self.draw.random() < 0.3:
            scope.boxes.append(name := self.fresh("box"))
            return f"Box {name} = {created};"
        return self.pick(
            lambda: f"{box}.{self.pick('count', 'total', 'small')} += {self.number('int', scope, 2)};",
            lambda: f"if {self.condition(scope)} {box} = {self.pick(other, created)};",
            lambda: f"if {self.condition(scope)} kept = {box};",
            f"{box}.next = {self.pick(other, created)};",
            f"c += digest({box}) + digest({other}.next) + ({box} == {other} ? 1 : 0);",
        )

    def exit(self, scope, _depth):
        jumps = ["break;", "continue;"] * 2 if scope.counters else []
        leave = self.pick(*jumps, "throw new IllegalStateException();", f"return c + digest({self.box(scope)});")
        return f"if ({self.condition(scope)} && ({self.number('int', scope, 1)} & 7) == 3) {leave}"

    def branch(self, scope, depth):
        otherwise = self.pick("", lambda: f" else {self.block(scope, depth)}")
        return f"if {self.condition(scope)} {self.block(scope, depth)}{otherwise}"

    def switch(self, scope, depth):
        keys = self.draw.sample(self.pick(range(6), range(-40, 300, 7)), 3)
        cases = "".join(f"case {key}: {self.block(scope, depth, 2)} {self.pick('break;', '')}\n" for key in keys)
        return f"switch ({self.number('int', scope, 1)} % 8) {{\n{cases}default: {self.block(scope, depth, 1)} }}"

    def attempt(self, scope, depth):
        caught = self.pick("RuntimeException", "RuntimeException", "ArithmeticException", "IndexOutOfBoundsException")
        handler = f"catch ({caught} {self.fresh('e')}) {self.block(scope, depth, 2)}"
        cleanup = f"finally {{ {self.assignment(scope, 0)} }}"
        return f"try {self.block(scope, depth)} {self.pick(handler, handler, cleanup, f'{handler} {cleanup}')}"

    def locked(self, scope, depth):
        return f"synchronized ({self.box(scope)}) {self.block(scope, depth)}"

    def loop(self, scope, depth):
        counter = self.fresh("i")
        start = self.pick("0", "0", "1", "(a & 7)", "(late ? -1 : 2)")
        limit = self.pick("9", "SIZE - 8", "ints.length", "(b & 31)", "Math.min(b, 45)")
        stride = self.pick(1, 1, 2, 3)
        header = self.pick(
            *[f"int {counter} = {start}; {counter} {self.pick('<', '<', '<=')} {limit}; {counter} += {stride}"] * 3,
            f"int {counter} = {limit} - 1; {counter} >= {start} && {counter} < 99; {counter}--",
            f"int {counter} = Integer.MAX_VALUE - (a & 7); {counter} > 0; {counter}++",
        )
        inner = scope.inner()
        inner.counters.append(counter)
        return f"for ({header}) {self.block(inner, depth)}"

    def method(self, name):
        scope = Scope({"int": ["m", "n"], "long": ["c"], "double": ["d"], "float": ["f"]})
        body = "\n".join(self.statement(scope, 3) for _ in range(self.draw.randint(3, 7)))
        parts = [*scope.variables["int"], *scope.variables["long"], *(f"digest({box})" for box in scope.boxes)]
        parts += [f"Double.doubleToLongBits({real})" for real in scope.variables["double"] + scope.variables["float"]]
        result = " + ".join(f"{2 * weight + 1}L * {part}" for weight, part in enumerate(parts))
        head = f"static long {name}(final int a, final int b, long c, double d)"
        return f"{head} {{\nint m = a, n = b; float f = a;\n{body}\nreturn {result};\n}}\n"


def program(name, seed, method_count, rounds=400):
    """The source of a class that prints one line for each of its methods."""
    draw = random.Random(seed)
    names = [f"method{number}" for number in range(method_count)]
    # Only the first method of each group of four is called by the others, which bounds the time.
    methods = [MethodWriter(draw, [names[n // 4 * 4]] if n % 4 else []).method(names[n]) for n in range(method_count)]
    calls = "\n".join(f'exercise("{method}", {name}::{method});' for method in names)
    main = f"public static void main(String[] args) {{\n{calls}\n}}"
    return PRELUDE % {"name": name, "rounds": rounds} + "\n".join(methods) + main + "\n}\n"
