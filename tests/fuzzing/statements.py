"""Random Java statements, most of them shapes that an optimizing compiler treats specially."""

from typing import NamedTuple

from tests.fuzzing.expressions import ARRAYS, NUMBERS, VALUE_ARRAYS, ExpressionWriter

PIECE_BITS = {"bytes": 8, "otherBytes": 8, "chars": 16, "shorts": 16, "ints": 32}
CAUGHT = ("RuntimeException", "RuntimeException", "ArithmeticException", "IndexOutOfBoundsException")


class Count(NamedTuple):
    kind: str
    start: str
    relation: str
    limit: str
    stride: int | str
    origin: str = "0"  # The counter's value at index 0.
    is_short: bool = False  # Whatever the arguments are.


class StatementWriter(ExpressionWriter):
    def block(self, scope, depth, most=3):
        scope = scope.inner()
        return "{\n" + "\n".join(self.statement(scope, depth) for _ in range(self.draw.randint(1, most))) + "\n}"

    def statement(self, scope, depth):
        simple = [self.assignment, self.assignment, self.declaration, self.element_store, self.element_store]
        simple += [self.box_use, self.box_use, self.array_use, self.value_use, self.piece_run, self.exit, self.disturb]
        nested = [self.branch, self.branch, self.switch, self.attempt, self.attempt, self.locked]
        loops = [self.loop] * 5 + [self.kernel, self.view_loop] if len(scope.counters) < 2 else []
        return self.draw.choice(simple + (nested + loops if depth > 0 else []))(scope, depth - 1)

    def declare(self, scope, kind, value):
        scope.named(kind).append(name := self.fresh("v"))
        return f"{kind} {name} = {value};"

    def assignment(self, scope, _depth):
        kind = self.pick(*NUMBERS)
        target = self.pick(*scope.named(kind) * 4, *{"int": ["shared"], "long": ["flag"]}.get(kind, []))
        return f"{target} {self.pick('=', '+=', '+=', '-=', '*=')} {self.number(kind, scope, self.pick(2, 2, 3))};"

    def declaration(self, scope, _depth):
        kind = self.pick(*NUMBERS)
        return self.declare(scope, kind, self.number(kind, scope))

    def disturb(self, _scope, _depth):
        return self.pick("n += knob() + disturb() + knob();", "if (late && a == 3) m ^= disturb();")

    def element_store(self, scope, _depth):
        array = self.pick(*ARRAYS)
        value = f"({ARRAYS[array]}) {self.number(self.pick(*NUMBERS), scope, 1)}"
        source, target = (f"({self.index(scope)})" for _ in range(2))
        return self.pick(
            *[f"{array}[{target}] {self.pick('=', '+=')} {value};"] * 6,
            f"m += {array}[{source}]; {array}[{target}] = {value}; n -= {array}[{source}];",
            f"m += ints[{source}]; {self.int_array(scope)}[{source}]++; n -= ints[{source}];",
            f"m += bytes[{source}]; BIG_LONG.set(otherBytes, {target}, c); n -= bytes[{source}];",
            f"System.arraycopy({array}, {source}, {array}, {target}, {self.pick('3', 'a', '8')});",
            f"things[{self.slot(scope)}] = {self.pick(self.box(scope), 'null', 'things[a & 3]')};",
            f"{array} = {array}.clone();",
        )

    def piece_run(self, scope, _depth):
        """Neighbouring stores or loads of one word's pieces, sometimes with a flaw that forbids merging them."""
        array = self.pick("bytes", "bytes", *PIECE_BITS)
        at, word, bits = self.fresh("p"), self.fresh("w"), PIECE_BITS[array]
        count = self.pick(2, 2, 4, 4, 3, 8, 7) if bits == 8 else self.pick(2, 64 // bits)
        pieces = list(
            enumerate([bits * piece + self.pick(*[0] * 20, 1, 8) for piece in range(count)][:: self.pick(1, -1)])
        )
        if self.draw.random() < 0.3:
            self.draw.shuffle(pieces)
        kind, value = self.pick("long", "long", "int"), self.number("int", scope, 1)
        head = f"int {at} = {self.index(scope)}; {kind} {word} = {value};"
        head += self.pick("", f" {word} *= 0x9E3779B97F4A7C15L;")
        if self.draw.random() < 0.35:
            mask = f"& {(1 << bits) - 1}{'L' if bits == 32 else self.pick('L', 'L', '')}"
            loads = [
                f"(({array}[{at} + {step}] {self.pick(*[mask] * 7, '+ 0L')}) << {shift})" for step, shift in pieces
            ]
            return f"{head} c ^= {self.pick(' | ', ' | ', ' + ', ' ^ ').join(loads)};"
        is_constant, right = self.draw.random() < 0.2, self.pick(">>", ">>>")
        values = {
            step: self.draw.randrange(-300, 300) if is_constant else f"{word} {right} {by}" for step, by in pieces
        }
        stores = [f"{array}[{at} + {step}] = ({ARRAYS[array]}) ({value});" for step, value in values.items()]
        if self.draw.random() < 0.4:
            flaws = (f"m += {array}[{at}];", f"otherBytes[{at} + 1]++;", "n /= a;", f"otherInts[{at}] = m;", f"{at}++;")
            stores.insert(self.draw.randrange(1, count), self.pick(*flaws))
        return " ".join([head, *stores])

    def box_use(self, scope, _depth):
        box, other = self.box(scope), self.box(scope)
        created = f"new Box({self.number('int', scope, 1)}, {self.number('long', scope, 0)})"
        if not scope.named("Box") or self.draw.random() < 0.2:
            return self.declare(
                scope, "Box", self.pick(created, created, f"{self.condition(scope)} ? {created} : {other}")
            )
        return self.pick(
            lambda: f"{box}.{self.pick('count', 'total', 'small')} += {self.number('int', scope, 1)};",
            lambda: f"if {self.condition(scope)} {box} = {self.pick(other, created)};",
            lambda: f"if {self.condition(scope)} {self.pick('kept', 'kept.next')} = {box};",
            f"{self.pick(*scope.named('Box'))} = new Box({other}.count + 1, {box}.total);",
            f"{box}.next = {self.pick(other, created)};",
            f"if ({other}.next != null) {box} = {other}.next;",
            f"m += {box}.count; {other}.count = n; n -= {box}.count;",
            f"{box}.small = (byte) m; {other}.tiny = (byte) (m >> 8); {box}.half = (short) (m >> 16);",
            lambda: f"{box}.cells = {self.int_array(scope)};",
            f"c += digest({box}) + digest({other}.next) + digest({box}.cells) + ({box} == {other} ? 1 : 0);",
        )

    def array_use(self, scope, _depth):
        """Short arrays that need not be allocated, and other names for long ones."""
        array, other = self.int_array(scope), self.int_array(scope)
        created = self.pick(f"new int[] {{m, {self.number('int', scope, 1)}}}", "new int[3]", "new int[2 + (a & 3)]")
        if not scope.named("int[]") or self.draw.random() < 0.2:
            return self.declare(
                scope, "int[]", self.pick(created, created, f"{self.condition(scope)} ? {created} : {other}")
            )
        return self.pick(
            *[lambda: f"{array}[{self.pick('0', '1', 'b & 1', 'late ? a : 0')}] += {self.number('int', scope, 1)};"]
            * 3,
            lambda: f"if {self.condition(scope)} {self.pick(*scope.named('int[]'))} = {self.pick(other, created)};",
            f"System.arraycopy({array}, 0, {other}, {self.pick('0', '1')}, {self.pick('1', 'late ? 2 : 1')});",
            f"c += digest({self.pick(array, f'{array}.clone()', f'Arrays.copyOf({array}, 3)')});",
        )

    def value_use(self, scope, _depth):
        kind = self.pick("Span", *VALUE_ARRAYS)
        value, array = self.value(kind, scope), VALUE_ARRAYS[kind]
        return self.pick(
            lambda: self.declare(scope, kind, value),
            *(f"{name} = {value};" for name in scope.named(kind) * 2),
            f"{array}[{self.slot(scope)}] = {value};",
            f"((Object[]) {array})[{self.slot(scope)}] = {self.pick(value, 'late ? things[2] : ' + value)};",
            f"{self.box(scope)}.span = {self.value('Span', scope)};",
            f"c += digest({value}) + digest({self.box(scope)}.span);",
        )

    def exit(self, scope, _depth):
        jumps = ["break;", "continue;"] * 3 if scope.counters else []
        leave = self.pick(*jumps, "throw new IllegalStateException();", f"return {self.result(scope)};")
        return f"if ({self.condition(scope)} && ({self.number('int', scope, 0)} + round & 7) == 3) {leave}"

    def result(self, scope):
        """It depends on every variable in scope."""
        parts = [
            f"Double.doubleToLongBits({name})"
            if kind in ("float", "double")
            else name
            if kind in NUMBERS
            else f"digest({name})"
            for kind, names in scope.variables.items()
            for name in names
        ]
        return " + ".join(f"{2 * weight + 1}L * {part}" for weight, part in enumerate(parts))

    def branch(self, scope, depth):
        otherwise = self.pick("", lambda: f" else {self.block(scope, depth)}")
        return f"if {self.condition(scope)} {self.block(scope, depth)}{otherwise}"

    def switch(self, scope, depth):
        keys = self.draw.sample(self.pick(range(6), range(-7, 8, 3)), 3)
        cases = "".join(f"case {key}: {self.block(scope, depth - 1, 2)} {self.pick('break;', '')}\n" for key in keys)
        return f"switch ({self.number('int', scope, 1)} % 8) {{\n{cases}default: {self.block(scope, 0, 1)} }}"

    def attempt(self, scope, depth):
        name = self.fresh("e")
        handler = (
            f"catch ({self.pick(*CAUGHT)} {name}) {self.pick(f'{{ c += digest({name}); }}', self.block(scope, 0, 2))}"
        )
        cleanup = f"finally {{ {self.assignment(scope, 0)} }}"
        return f"try {self.block(scope, depth)} {self.pick(handler, handler, cleanup, f'{handler} {cleanup}')}"

    def locked(self, scope, depth):
        return f"synchronized ({self.box(scope)}) {self.block(scope, depth)}"

    def loop(self, scope, depth):
        """The counter outlives the loop. `fuel` ends one that might go on for long."""
        counter, index, fuel = self.fresh("i"), self.fresh("k"), self.fresh("fuel")
        body = self.block(scope.inner(index), depth)
        if self.draw.random() < 0.15:
            return f"for (int {index} : {self.pick('new int[] {a, 2, b}', 'List.of(1, a, 3)')}) {body}"
        count = self.pick(self.plain_count, self.plain_count, self.edge_count)
        inside = f"int {index} = (int) ({counter} - {count.origin}); {body}"
        test = f"{counter} {count.relation} {count.limit}"
        step, stop = f"{counter} += {count.stride}", f"if (++{fuel} > 45) break;"
        loop = self.pick(
            *[f"for (; {test}; {step}) {{ {'' if count.is_short else stop} {inside} }}"] * 4,
            f"do {{ {stop} {inside} }} while (({step}) != 99 && {test});",
        )
        return f"{count.kind} {counter} = ({count.kind}) ({count.start}); int {fuel} = 0; {loop} c += {counter};"

    def plain_count(self):
        low = self.pick("0", "0", "1", "(b & 7)", "(late ? -1 : 2)")
        high = self.pick("3", "9", "19", "(b & 31)", "(a & 15)", "(otherInts.length >> 1)", "(b - a & 15)")
        stride, kind = self.pick(1, 1, 1, 2, 3), self.pick(*["int"] * 6, "long", "short", "byte")
        return self.pick(
            *[Count(kind, low, self.pick("<", "<", "<="), high, stride, is_short=True)] * 4,
            *[Count(kind, high, self.pick(">", ">="), low, -stride, is_short=True)] * 2,
            Count(kind, low, self.pick("!=", "<"), self.pick(high, "b"), stride),
        )

    def edge_count(self):
        """It runs up to an end of its type's range, and sometimes past it."""
        kind, holder = self.pick(*[("int", "Integer")] * 4, ("long", "Long"), ("short", "Short"), ("byte", "Byte"))
        stride = self.pick(1, 1, 2, 3, 7)
        margin = self.pick(f"(late ? b & 3 : {stride})", f"(late ? a & 1 : {stride})", str(stride), "0")
        most, least = f"{holder}.MAX_VALUE", f"{holder}.MIN_VALUE"
        up = Count(kind, f"{most} - 9 - (a & 7)", self.pick("<", "<="), f"{most} - {margin}", stride, f"({most} - 17)")
        down = Count(kind, f"{least} + 9 + (a & 7)", self.pick(">", ">="), f"{least} + {margin}", -stride, least)
        leaps = Count(kind, "0", "<", self.pick("b", most), f"{most} / {self.pick(2, 3, 5)}")
        return self.pick(up, up, down, down, leaps)

    def kernel(self, scope, _depth):
        """A loop with no exit of its own, whose range checks can be hoisted and whose body can be vectorized."""
        counter = self.fresh("i")
        target, source = self.pick(("ints", "otherInts"), ("otherBytes", "bytes"), self.draw.choices(list(ARRAYS), k=2))
        places = (
            counter,
            counter,
            f"{counter} + 1",
            f"{counter} + a",
            f"{counter} - (late ? b : 0)",
            f"SIZE - 1 - {counter}",
        )
        load = f"{source}[{self.pick(*places, f'2 * {counter}', f'{counter} * (1 << 30) * 4 + {counter}')}]"
        total = self.pick("m", "c", "d", "f")
        value = f"({ARRAYS[target]}) ({load} {self.pick('* 3', '+ m', '/ 2', '')})"
        body = self.pick(
            *[f"{target}[{self.pick(*places)}] {self.pick('=', '+=')} {value};"] * 3,
            f"{total} {self.pick('+=', '-=', '*=')} {load};",
            f"m = Math.{self.pick('min', 'max')}(m, (int) {load});",
            f"if ({load} > n) {target}[{counter}] = ({ARRAYS[target]}) {counter}; else m++;",
        )
        start, limit = self.pick("0", "0", "1", "a"), self.pick("b", "19", "SIZE - 13", f"{source}.length - 13")
        header = self.pick(
            *[f"int {counter} = {start}; {counter} {self.pick('<', '<=')} {limit}; {counter} += {self.pick(1, 1, 2)}"]
            * 2,
            f"int {counter} = {limit}; {counter} >= {start}; {counter}--",
        )
        return f"for ({header}) {{ {body} }}"

    def view_loop(self, scope, _depth):
        """It works through a cursor in a field, or on memory that it also reaches by another name."""
        counter, box, other = self.fresh("i"), self.box(scope), self.box(scope)
        at = f"(int) {counter}"
        steps = [
            f"bytes[{box}.count++ & 31] = (byte) m;",
            f"m += ints[{box}.half++];",
            f"{box}.total += {at}; c ^= {other}.total;",
            f"{box}.count++; n += {self.pick(f'{other}.count', f'digest({other})', 'shapes[b & 3].area(1)')};",
            f"shared++; n += {self.pick('shared', 'disturb()', '100 / (a - ' + at + ')')};",
            f"buffer.{self.pick('put((byte) m)', 'putShort((short) n)', f'putInt({at} * 2, m)')};",
            f"m += buffer.{self.pick('get()', f'getChar({at})')} + bytes[{self.pick(at, '2')}];",
            f"m += ofInts.{self.pick('getAtIndex(ALIGNED, ', 'get(ALIGNED, 4 * ')}{counter});",
            f"ofInts.{self.pick('setAtIndex(ALIGNED, ', 'set(ALIGNED, (late ? a : 4) * ')}{counter}, m + ints[2]);",
            f"ofBytes.set(UNALIGNED, {counter}, ofBytes.get(UNALIGNED, 2 * {counter}) + bytes[2]);",
            f"m += ints[{at}]++ + bytes[3]++;",
            f"n = n * 31 + text.charAt({at} {self.pick('', '+ a', '* 2')});",
            f"try {{ m += otherInts[{at} * a] / (b - {at}); }} catch (RuntimeException {self.fresh('e')}) {{ n++; }}",
        ]
        header = f"{self.pick('int', 'long')} {counter} = 0; {counter} < {self.pick('9', '(b & 15)', '(a & 31)')}"
        return f"for ({header}; {counter}++) {{ {' '.join(self.draw.sample(steps, self.draw.randint(1, 3)))} }}"
