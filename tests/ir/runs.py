"""Generates IR tests whose bodies are random runs of stores and loads, nearly but not always mergeable."""

import random

ELEMENT_BITS = {"byte": 8, "short": 16, "char": 16, "int": 32}
FIELD_COUNT = 8


def generate(seed, count):
    methods = [Method(random.Random(f"{seed} {number}")).text(f"run{number}") for number in range(count)]
    fields = ", ".join(f"f{position}" for position in range(FIELD_COUNT))
    holders = [f"static class {kind.title()}Fields {{ {kind} {fields}; }}" for kind in ELEMENT_BITS]
    return "\n".join(["import samovar.ir.*;", "class Runs {", *holders, *methods, "}"])


class Method:
    def __init__(self, source):
        self.random = source
        self.kind = source.choice(["byte", "byte", "byte", *ELEMENT_BITS])
        self.bits = ELEMENT_BITS[self.kind]

    def text(self, name):
        steps = [self.stores, self.loads, self.loop]
        body = [line for _ in range(self.random.randint(1, 3)) for line in self.random.choice(steps)()]
        return "\n    ".join(
            [
                f"@Test static long {name}({self.kind}[] a, {self.kind}[] other, {self.kind.title()}Fields o,"
                " @Index int i, @Index int j, long v, int n, boolean same) {",
                f"{self.kind}[] b = same ? a : other;",
                "long r = 0;",
                *body,
                "return r + i; }",
            ]
        )

    def rarely(self):
        return self.random.random() < 0.08

    def pieces(self, width):
        """Pairs of a place and a shift, in the order of execution."""
        count = self.random.randint(2, max(width // self.bits, 2))
        base = self.random.choice([0, 0, 0, 8, 16, 3])
        shifts = [base + self.bits * position + 8 * self.rarely() for position in range(count)]
        if self.random.random() < 0.5:
            shifts.reverse()
        start = self.random.randint(-3, 3)
        form = self.random.choice(["a[i + {}]", "a[i + {}]", "a[{} + j]", "a[i++]", "a[--i]", "b[4 + {}]", "o.f{}"])
        if form.startswith("o"):
            start = self.random.randint(0, FIELD_COUNT - count)
        places = [f"b[i + {start + k}]" if self.rarely() else form.format(start + k) for k in range(count)]
        pieces = list(zip(places, shifts, strict=True))
        if self.random.random() < 0.3:
            self.random.shuffle(pieces)
        return pieces

    def disturbance(self):
        place = self.random.choice(["b[i + 1]", "a[j]", "a[i]", "o.f1"])
        return [self.random.choice([f"{place} = 77;", f"r += {place};", "r += 7 / (j - 64);"])] if self.rarely() else []

    def stores(self):
        source = self.random.choice(["v", "v", "n", "(int) v", "(long) n", "(short) n", "(char) v", "(v >> 20)", None])
        for place, shift in self.pieces(64 if source in ("v", None) else self.random.choice([32, 64])):
            value = f"({source} {self.random.choice(['>>', '>>>'])} {shift})"
            if source is None or self.rarely():
                value = f"({self.random.randint(-(2**31), 2**31 - 1)})"
            if self.random.random() < 0.3:
                value = f"({value} & {self.mask() >> self.rarely()}L)"
            yield f"{place} = ({self.kind}) {value};"
            yield from self.disturbance()

    def mask(self):
        return (1 << self.bits) - 1

    def loads(self):
        kind = "long" if self.bits == 32 else self.random.choice(["int", "long"])
        pieces = self.pieces(64 if kind == "long" else 32)
        top = max(shift for _, shift in pieces)
        yield f"{{ {kind} x = 0;"
        for place, shift in pieces:
            is_signed = self.rarely() or (shift == top and self.random.random() < 0.5)
            mask = f"{self.mask() >> self.rarely()}{'L' if self.bits == 32 or self.rarely() else ''}"
            value = f"({kind}) {place}" if is_signed else f"({kind}) ({place} & {mask})"
            yield f"x {self.random.choice('||+^')}= {value} << {shift};"
            yield from self.disturbance()
        yield f"r = 31 * r + {self.random.choice(['x', 'x', '(short) x', '(int) x', '(x & 0xffffff)'])}; }}"

    def loop(self):
        count = self.random.randint(1, 9)
        header = self.random.choice([f"int k = 0; k < {count}; k++", f"int k = {count - 1}; k >= 0; k--"])
        place = self.random.choice(["a[i + k]", "a[i++]", "b[j - k]", "a[i + 2 * k]"])
        statements = [
            f"{place} = ({self.kind}) (v >> {self.bits} * k);",
            f"{{ {place} = ({self.kind}) v; v >>>= {self.bits}; }}",
            f"x = x << {self.bits} | {place} & {self.mask()}L;",
            f"x |= ({place} & {self.mask()}L) << {self.bits} * k;",
        ]
        yield f"{{ long x = 0; for ({header}) {self.random.choice(statements)} r ^= x; }}"
