"""Writes a function as LLVM text, now that its effects and its callees' are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from samovar.lowlevel import roots, structs
from samovar.lowlevel.compiler import conventions, places, types
from samovar.lowlevel.compiler.builder import type_in
from samovar.lowlevel.compiler.control import PENDING
from samovar.lowlevel.compiler.ir import Call, Function, Propagate, Return
from samovar.lowlevel.compiler.program import Program
from samovar.lowlevel.compiler.types import Convention

# A function with no more items than this is copied into the modules that call it, as if it were @inline.
LARGEST_COPIED_FUNCTION = 40
JUMP_STUB, PRESERVING_CALL = "@jump_to_bare_function", "@call_bare_function"
RARELY = '!prof !{!"branch_weights", i32 1, i32 2000}'


def is_copied(function: Function) -> bool:
    """Tell whether each module that calls a function has its own copy of it."""
    traits = function.traits
    if function.convention is not Convention.SUBSET or traits.noinline:
        return False
    return traits.inline or function.size <= LARGEST_COPIED_FUNCTION


def _packed(kinds: list[str]) -> str:
    return "void" if not kinds else kinds[0] if len(kinds) == 1 else f"{{{', '.join(kinds)}}}"


def _result_leaves(function: Function) -> list[str]:
    return [leaf.llvm for leaf in function.result.value_type.leaves]


def _with_machine_code(head: str, code: bytes) -> str:
    content = "".join(f"\\{byte:02X}" for byte in code)
    return f'{head} naked align 16 prologue [{len(code)} x i8] c"{content}" {{\nunreachable\n}}'


class Renderer:
    def __init__(self, program: Program) -> None:
        self.program, self.target = program, program.target
        self.serial = 0

    def _result(self, function: Function) -> str:
        if function.convention is Convention.BARE:
            return f"{self.target.bare_convention} i64"
        if function.convention is Convention.C:
            return conventions.c_result(function.result)
        convention = f"{self.target.detour_convention} " if function.traits.detour else ""
        return convention + _packed(_result_leaves(function) + ["i32"] * function.raises)

    def _parameters(self, function: Function) -> str:
        words = self.target.bare_registers + bool(self.target.jump_stub)
        unused = words - len(function.llvm_parameters) if function.traits.bare else 0
        return ", ".join(function.llvm_parameters + [f"i64 %unused{number}" for number in range(unused)])

    def _attributes(self, function: Function) -> str:
        traits, attributes = function.traits, ["nounwind", "null_pointer_is_valid"]
        if traits.bare:
            attributes += ["noinline", self.target.bare_attributes]
        elif traits.noinline:
            attributes.append("noinline")
        if traits.features:
            attributes.append(f'"target-features"="{traits.features}"')
        if traits.cold:
            attributes.append("cold")
        if function.result is types.NEVER and not function.raises:
            attributes.append("noreturn")
        return " ".join(attributes)

    def declaration(self, function: Function) -> str:
        visibility = "protected" if function.traits.export else "hidden"
        head = f'{self._result(function)} @"{function.name}"({self._parameters(function)})'
        return f"declare {visibility} {head} {self._attributes(function)}"

    def entry(self, function: Function) -> str:
        """Define what a `Callable` points to, which returns a tag whether or not the function can raise."""
        leaves, parameters = _result_leaves(function), self._parameters(function)
        call = f'tail call {self._result(function)} @"{function.name}"({parameters})'
        if function.raises:
            body = [f"%result = {call}", f"ret {self._result(function)} %result"]
        else:
            names = [f"%leaf{position}" for position in range(len(leaves))]
            operands = [f"{leaf} {name}" for leaf, name in zip(leaves, names, strict=True)]
            body = [*self._unpack(call, list(zip(leaves, names, strict=True))), *self._return([*operands, "i32 0"])]
        head = f"define hidden {_packed([*leaves, 'i32'])} {function.address}({parameters}) nounwind"
        return "\n".join([f"{head} {{", *body, "}"])

    def definition(
        self, function: Function, copy: bool, scope: str = "", locate: Callable[[int], str] | None = None
    ) -> str:
        """Define a function, or a module's copy of it. `locate` gives the debug suffix for a source line."""
        traits, self.serial = function.traits, 0
        linkage = "internal" if copy else "protected" if traits.export else "hidden"
        attributes = self._attributes(function) + (" alwaysinline" if traits.inline and copy else "")
        name = f"{function.name}.copy" if copy else function.name
        head = f'define {linkage} {self._result(function)} @"{name}"({self._parameters(function)}) {attributes}'
        if traits.machine_code is not None:
            return _with_machine_code(head, traits.machine_code)
        lines = [f"{head} uwtable {scope} {{", *self._prologue(function), "br label %start"]
        suffix = locate(function.location.line) if locate else ""
        for block in function.blocks:
            lines.append(f"{block.label}:")
            for item in block.items:
                if type(item) is str:
                    lines.append(item + suffix)
                elif type(item) is int:
                    suffix = locate(item) if locate else ""
                elif type(item) is Call:
                    lines += [line if line[-1] == ":" else line + suffix for line in self._call(function, item)]
                elif type(item) is Return:
                    lines += [line + suffix for line in self._leave(function, item.operands)]
                elif type(item) is Propagate:
                    lines.append("br label %exit" if function.raises else "unreachable")
        return "\n".join([*lines, *self._tagged_exit(function), "}"])

    def bare_call_helpers(self) -> Iterator[str]:
        """Define what a module needs in order to call bare functions, on targets whose convention falls short."""
        words = ", ".join(f"i64 %word{number}" for number in range(self.target.bare_registers))
        if self.target.jump_stub:
            head = f"define internal i64 {JUMP_STUB}({words}, i64 %function) noinline optnone nounwind"
            yield _with_machine_code(head, self.target.jump_stub)
        if self.target.preserved_registers:
            clobbers = ",".join(f"~{{{register}}}" for register in self.target.preserved_registers)
            yield f"define internal i64 {PRESERVING_CALL}({words}, ptr %function) noinline optnone nounwind uwtable {{"
            yield f'%result = notail call i64 %function({words})\ncall void asm sideeffect "", "{clobbers}"()'
            yield "ret i64 %result\n}"

    def _bare_call(self, function: Function, call: Call) -> Iterator[str]:
        target, result, arguments = self.target, call.results[0][1], call.arguments
        pointer = call.pointer or (call.callee.address if call.callee else "")
        if call.is_tail:
            if target.jump_stub:
                word = self._fresh()
                yield f"{word} = ptrtoint ptr {pointer} to i64"
                pointer, arguments = JUMP_STUB, f"{arguments}, i64 {word}"
            yield from self._unlink(function)
        elif target.preserved_registers:
            pointer, arguments = PRESERVING_CALL, f"{arguments}, ptr {pointer}"
        # A bare function can see its caller's frame, so LLVM must not turn any other call into a jump.
        marker = "musttail" if call.is_tail else "notail"
        yield f"{result} = {marker} call {target.bare_convention} i64 {pointer}({arguments})"
        if call.is_tail:
            yield f"ret i64 {result}"

    def _fresh(self) -> str:
        self.serial += 1
        return f"%t{self.serial}"

    def _root_chain(self) -> tuple[list[str], str]:
        chain = self.program.root_chain
        if not self.target.caches_thread_pointer:
            return [], chain.symbol
        name = self._fresh()
        return [f"{name} = {places.thread_local_fetch(chain)}"], name

    def _prologue(self, function: Function) -> Iterator[str]:
        yield f"{PENDING} = alloca i32"
        for position, leaf in enumerate(_result_leaves(function) if function.raises else ()):
            yield f"%result{position} = alloca {leaf}"
        yield from function.allocations
        rooted = set(function.roots)
        for slot in function.slots:
            if slot.address and slot not in rooted:
                yield f"{slot.address} = alloca {slot.type.llvm}"
        if not rooted:
            return
        count, first = (structs.offset_of(roots.RootFrame, name) for name in ("count", "slots"))
        yield f"%roots = alloca [{first + types.REF.size * len(rooted)} x i8], align 8"
        for position, slot in enumerate(function.roots):
            yield f"{slot.address} = getelementptr i8, ptr %roots, i64 {first + types.REF.size * position}"
            yield f"store i32 0, ptr {slot.address}"
        fetch, chain = self._root_chain()
        yield from fetch
        yield f"%roots.count = getelementptr i8, ptr %roots, i64 {count}"
        yield f"store i32 {len(rooted)}, ptr %roots.count"
        yield f"%roots.previous = load ptr, ptr {chain}"
        yield "store ptr %roots.previous, ptr %roots"
        yield f"store ptr %roots, ptr {chain}"

    def _unlink(self, function: Function) -> list[str]:
        if not function.roots:
            return []
        (fetch, chain), previous = self._root_chain(), self._fresh()
        return [*fetch, f"{previous} = load ptr, ptr %roots", f"store ptr {previous}, ptr {chain}"]

    def _return(self, operands: list[str]) -> Iterator[str]:
        if len(operands) <= 1:
            yield f"ret {operands[0] if operands else 'void'}"
            return
        packed, result = _packed(list(map(type_in, operands))), "undef"
        for position, operand in enumerate(operands):
            previous, result = result, self._fresh()
            yield f"{result} = insertvalue {packed} {previous}, {operand}, {position}"
        yield f"ret {packed} {result}"

    def _leave(self, function: Function, operands: list[str]) -> list[str]:
        if not function.raises:
            return [*self._unlink(function), *self._return(operands)]
        stores = [f"store {operand}, ptr %result{position}" for position, operand in enumerate(operands)]
        return [*stores, f"store i32 0, ptr {PENDING}", "br label %exit"]

    def _tagged_exit(self, function: Function) -> Iterator[str]:
        """A function that can raise has one exit, so that a caller that inlines it can thread its test of the tag."""
        if not function.raises:
            return
        yield "exit:"
        homes = [(leaf, f"%result{position}") for position, leaf in enumerate(_result_leaves(function))]
        operands = []
        for leaf, home in (*homes, ("i32", PENDING)):
            operands.append(f"{leaf} {(name := self._fresh())}")
            yield f"{name} = load {leaf}, ptr {home}"
        yield from self._unlink(function)
        yield from self._return(operands)

    def _unpack(self, call: str, results: list[tuple[str, str]]) -> Iterator[str]:
        if len(results) <= 1:
            yield f"{results[0][1]} = {call}" if results else call
            return
        packed, whole = _packed([llvm for llvm, _ in results]), self._fresh()
        yield f"{whole} = {call}"
        for position, (_, name) in enumerate(results):
            yield f"{name} = extractvalue {packed} {whole}, {position}"

    def _call(self, function: Function, call: Call) -> Iterator[str]:
        if call.convention is Convention.BARE:
            yield from self._bare_call(function, call)
            return
        callee = call.callee
        results = [*call.results, ("i32", self._fresh())] if call.raises else call.results
        if callee is not None:
            head = f'{self._result(callee)} @"{callee.name}{".copy" if is_copied(callee) else ""}"'
        else:
            head = f"{_packed([llvm for llvm, _ in results])} {call.pointer}"
        yield from self._unpack(f"call {head}({call.arguments})", results)
        if call.catcher is not None and call.raises:
            tag, failed = results[-1][1], self._fresh()
            yield f"store i32 {tag}, ptr {PENDING}"
            yield f"{failed} = icmp ne i32 {tag}, 0"
            yield f"br i1 {failed}, label %{call.catcher.block.label}, label {failed}.not, {RARELY}"
            yield f"{failed[1:]}.not:"
