"""Random Java expressions over the variables in scope and the fields of Scene.java."""

from dataclasses import dataclass, field

NUMBERS = ("int", "int", "int", "long", "long", "double", "float")
WHOLE = ("int", "long")
ARRAYS = {
    "bytes": "byte",
    "otherBytes": "byte",
    "chars": "char",
    "shorts": "short",
    "ints": "int",
    "otherInts": "int",
    "longs": "long",
    "floats": "float",
    "doubles": "double",
}
CONSTANTS = {
    "int": "0 1 -1 2 3 7 8 16 31 32 255 -128 65535 1000003 Integer.MAX_VALUE Integer.MIN_VALUE".split(),
    "long": "0L 1L -1L 8L 63L 255L 0xFFFFFFFFL 0x123456789ABL Long.MAX_VALUE Long.MIN_VALUE".split(),
    "double": "0.0 -0.0 1.0 0.1 -2.5 1e18 Double.NaN Double.NEGATIVE_INFINITY".split(),
    "float": "0f -0f 1f 0.3f 3e9f Float.NaN".split(),
}
UNARY = "bitCount numberOfLeadingZeros numberOfTrailingZeros reverseBytes reverse signum highestOneBit".split()
VALUE_ARRAYS = {"Small": "smalls", "Span": "spans", "Held": "helds"}


@dataclass
class Scope:
    variables: dict[str, list[str]]  # By type.
    counters: list[str] = field(default_factory=list)  # An int for each enclosing loop, which is mostly a good index.

    def inner(self, *counters):
        return Scope({kind: list(names) for kind, names in self.variables.items()}, [*self.counters, *counters])

    def named(self, kind):
        return self.variables.setdefault(kind, [])


class ExpressionWriter:
    def __init__(self, draw, callees):
        self.draw = draw
        self.callees = callees
        self.names = 0

    def pick(self, *choices):
        choice = self.draw.choice(choices)
        return choice() if callable(choice) else choice

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def index(self, scope):
        """In range in the calm phase, as a rule."""
        base = self.pick(*scope.counters * 4, "a", "b")
        return self.pick(
            base,
            base,
            f"{base} + {self.draw.randint(0, 6)}",
            f"{base} + {self.pick('a', '(m & 7)', '(late ? -1 : 1)')}",
            f"SIZE - 1 - {base}",
            f"{base} {self.pick('* 2', '<< 1', '>> 1', '/ 3', '% 7', '& (ints.length - 1)', '>>> 1')}",
            f"(int) ({base} + {self.pick('1L', '(1L << 32)')})",
            str(self.draw.randrange(8)),
            lambda: f"{self.number('int', scope, 1)} & 31",
        )

    def slot(self, scope):
        """An index into one of the arrays of four."""
        return self.pick(*"0123", *(f"{name} & 3" for name in (*scope.counters, "a", "b", "m")))

    def box(self, scope):
        return self.pick(*scope.named("Box") * 3, "kept")

    def int_array(self, scope):
        return self.pick(*scope.named("int[]") * 3, "ints", "otherInts", lambda: f"grid[{self.slot(scope)}]")

    def value(self, kind, scope):
        def whole():
            return self.number("int", scope, 0)

        built = {
            "Small": lambda: f"new Small((short) {whole()}, (byte) {whole()})",
            "Span": lambda: self.pick(
                lambda: f"new Span({whole()}, c, {self.value('Small', scope)})",
                lambda: f"{self.value('Span', scope)}.shifted({whole()})",
                "kept.span",
            ),
            "Held": lambda: f"new Held({self.box(scope)}, {whole()})",
        }[kind]

        def either():
            other = self.pick(built, *scope.named(kind), lambda: f"late ? null : {built()}")
            return f"({self.condition(scope, 0)} ? {built()} : {other})"

        return self.pick(*scope.named(kind) * 2, built, built, either, f"{VALUE_ARRAYS[kind]}[{self.slot(scope)}]")

    def leaf(self, kind, scope):
        array = self.pick(*ARRAYS)
        return self.pick(
            *scope.named(kind) * 3,
            *(f"({kind}) {name}" for name in (*scope.counters, "a", "b")),
            self.pick(*CONSTANTS[kind]),
            self.pick(*CONSTANTS[kind]),
            lambda: f"({kind}) {array}[{self.index(scope)}]",
            *[lambda: f"({kind}) {self.int_array(scope)}[{self.pick('0', '1', 'a & 1')}]"] * bool(scope.named("int[]")),
            lambda: f"({kind}) {self.box(scope)}.{self.pick('count', 'total', 'small', 'half')}",
            f"({kind}) {self.pick('shared', 'shared', 'flag', array + '.length')}",
        )

    def number(self, kind, scope, depth=2):
        if depth <= 0 or self.draw.random() < 0.2:
            return f"({self.leaf(kind, scope)})"

        def same():
            return self.number(kind, scope, depth - 1)

        def whole():
            return self.number("int", scope, depth - 1)

        def constant():
            return self.pick(*CONSTANTS[kind][1:])

        choices = [
            *[lambda: f"{same()} {self.pick('+', '-', '*')} {self.pick(same, same, constant)}"] * 3,
            lambda: f"({kind}) {self.number(self.pick(*NUMBERS), scope, depth - 1)}",
            lambda: f"{self.condition(scope, depth - 1)} ? {same()} : {same()}",
            lambda: f"Math.{self.pick('min', 'max')}({same()}, {same()})",
            lambda: self.pick(f"-{same()}", f"Math.abs({same()})"),
            lambda: f"{same()} {self.pick('/', '%')} {self.pick(constant, constant, 'a', 'b', same)}",
            lambda: f"({kind}) {self.call(scope, whole)}",
        ]
        holder = {"int": "Integer"}.get(kind, kind.title())
        if kind in WHOLE:
            exact = ("addExact", "subtractExact", "multiplyExact", "floorMod", "floorDiv")
            unsigned = ("compare", "compareUnsigned", "divideUnsigned", "remainderUnsigned")
            choices += [
                *[lambda: f"{same()} {self.pick('&', '|', '^')} {self.pick(same, constant)}"] * 2,
                lambda: f"{same()} {self.pick('<<', '>>', '>>>')} {self.pick(whole, self.pick(*CONSTANTS['int']))}",
                lambda: f"({kind}) ({self.pick('byte', 'char', 'short')}) {same()}",
                lambda: self.pick(
                    f"({kind}) {holder}.{self.pick(*UNARY)}({same()})",
                    f"({kind}) {holder}.{self.pick(*unsigned)}({same()}, {self.pick(constant, 'b')})",
                    f"{holder}.rotateLeft({same()}, {whole()})",
                    f"Math.{self.pick(*exact)}({same()}, {self.pick('a', 'b', '-3')})",
                    f"({kind}) Math.{self.pick('multiplyHigh', 'unsignedMultiplyHigh')}({same()}, c)",
                ),
            ]
        else:
            choices += [
                lambda: f"({kind}) Math.{self.pick('sqrt', 'floor', 'ceil', 'rint', 'round', 'signum')}({same()})",
                lambda: f"({kind}) {holder}.compare({same()}, {same()})",
            ]
        return f"({self.pick(*choices)})"

    def call(self, scope, whole):
        name, thing = self.fresh("x"), f"things[{self.slot(scope)}]"
        receiver = self.pick(f"shapes[{self.slot(scope)}]", "(a > 5 ? (Shape) new Ring(b) : new Square())")
        choices = [
            *[lambda: f"{receiver}.{self.pick('area', 'twice')}({whole()})"] * 2,
            lambda: f"{self.box(scope)}.bump({whole()})",
            lambda: f"new Pair({whole()}, {whole()}).{self.pick('left', 'right', 'hashCode')}()",
            lambda: f"digest({self.value(self.pick(*VALUE_ARRAYS), scope)})",
            lambda: f"(Integer.valueOf({whole()}) == Integer.valueOf(m) ? 1 : Integer.valueOf(n))",
            lambda: f"((IntUnaryOperator) {name} -> {name} * a + shared++).applyAsInt({whole()})",
            lambda: f"({thing} instanceof {self.pick('String', 'Comparable', 'Box', 'Record')} ? {whole()} : 9)",
            lambda: f"((String) things[{self.pick('0', '2', 'late ? a & 3 : 0')}]).charAt({whole()} & 3)",
            lambda: f"Objects.checkIndex({self.index(scope)}, {self.pick('SIZE', 'otherInts.length')})",
            lambda: f"(int) LITTLE_INT.get({self.pick('bytes', 'otherBytes')}, {self.index(scope)})",
            lambda: f"(int) INTS.getAndAdd({self.pick('ints', 'otherInts')}, {self.index(scope)}, {whole()})",
            lambda: f"{self.pick('buffer.getShort', 'buffer.get', 'text.charAt')}({self.index(scope)})",
            "(knob() + disturb() + knob())",
        ]
        if self.callees and len(scope.counters) < 2:
            choices += [lambda: self.leaf_call(scope, whole)] * 5
        return self.pick(*choices)

    def leaf_call(self, scope, whole):
        arguments = f"a, b, {whole()}, {self.box(scope)}, {self.int_array(scope)}, {self.value('Span', scope)}"
        return f"digest({self.pick(*self.callees)}({arguments}))"

    def condition(self, scope, depth=1):
        kind = self.pick(*NUMBERS)
        operator = self.pick("<", "<=", "==", "!=", ">", ">=")
        test = f"{self.number(kind, scope, depth)} {operator} {self.number(kind, scope, depth - 1)}"
        subject = self.pick(*scope.counters, "a", "b", "m")
        simple = f"{subject} {operator} {self.pick('0', '3', '7', 'a', 'n', 'b + 1')}"
        rare = (f"late && {test}", f"{self.box(scope)}.next == null || {test}", f"{subject} >= 0 && {subject} < b")
        return f"({self.pick(test, test, simple, simple, f'!({test})', *rare)})"
