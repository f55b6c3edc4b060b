"""Invoke instructions: finding the target from types, the hierarchy and the profile, then inlining or calling it."""

from __future__ import annotations

from functools import cached_property, partial

from samovar.compiler.directory import STACK_KINDS
from samovar.compiler.graph import operations as op
from samovar.compiler.graph.entities import JavaClass, JavaMethod
from samovar.compiler.graph.nodes import DOUBLE, LONG, REFERENCE, VOID, FrameState, Node
from samovar.compiler.graph.operations import Access, Call, Dispatch
from samovar.compiler.parser import arithmetic, exceptions, inlining, intrinsics, twins, types
from samovar.compiler.parser.expansions import DECLINED
from samovar.compiler.parser.merging import Choice, merge
from samovar.compiler.parser.objects import require_initialized, resolved
from samovar.compiler.parser.scope import Scope
from samovar.compiler.profile import ENOUGH_SAMPLES
from samovar.spec.layout import Kind
from samovar.spec.modifiers import ACC_FINAL, ACC_PRIVATE, ACC_STATIC
from samovar.spec.opcodes import Op
from samovar.spec.questions import RESULT, Binding, Linker
from samovar.spec.traps import Reason

DIRECT, INVOKEVIRTUAL = int(Binding.DIRECT), int(Op.INVOKEVIRTUAL)
THROW_PROBABILITY = 0.02
RARELY = 0.001
LEAST_SHARE = 0.15  # Of a site's calls, for a class to get a test of its own beside the general call.
MOST_TARGETS = 3


class Invocation:
    """One invoke instruction, whose operands stay on the stack until it is done."""

    def __init__(self, scope: Scope, operand_slots: int, result_kind: Kind, required: JavaClass | None) -> None:
        self.scope = scope
        self.builder = scope.builder
        self.operand_slots = operand_slots
        self.result_kind = result_kind
        self.required = required  # An interface that the receiver must have, which the verifier has not checked.

    @cached_property
    def state(self) -> FrameState:
        return self.scope.state_during(self.operand_slots)

    def direct(self, target: JavaMethod, arguments: list[Node]) -> Node | None:
        if target.key:
            if target.linker:
                return self._through_handle(target, arguments)
            result = intrinsics.expand(self.scope, target, arguments)
            if result is not DECLINED:
                return result
        if intrinsics.is_left_to_back_end(target) or not inlining.should_inline(self.scope, target, arguments):
            twin = self.builder.oracle.twin(target)
            if twin is None or self.scope.has_trapped(Reason.NULL_VALUE):
                return self._call(Call(Dispatch.DIRECT, target), arguments)
            return twins.call(
                self.scope, twin, arguments, self.state, partial(self._call, Call(Dispatch.DIRECT, twin.method))
            )
        callee = Scope(self.builder, target, self.scope.parsers, self.scope, self.state)
        callee.parse_call(arguments)
        result = merge(self.builder, callee.returns)[0]
        if result is not None and target.name == "valueOf" and target.key in intrinsics.BOXING:
            intrinsics.note_box(self.builder, result, arguments[0])
        return result

    def _call(self, call: Call, arguments: list[Node]) -> Node | None:
        builder, kind, state = self.builder, self.result_kind, self.state
        result = builder.emit(op.CALL, kind, arguments.copy(), call, state)
        builder.escape(arguments)
        builder.note_effect()
        if kind is REFERENCE and call.method is not None and not call.method.linker:
            types.declare(result, builder.oracle.argument_type(call.method, RESULT))
        if state.catches and exceptions.expects_exceptions(self.scope):
            returned, threw = builder.split(op.CATCH, [], None, [1.0, THROW_PROBABILITY])
            builder.resume(threw)
            exception = builder.emit(op.CAUGHT, REFERENCE, [])
            exception.non_null = True
            exceptions.throw(self.scope, exception)
            builder.resume(returned)
        return None if kind is VOID else result

    def dispatch(self, method: JavaMethod, referenced: JavaClass, arguments: list[Node]) -> Node | None:
        """Call whichever method the receiver's class selects."""
        builder, receiver = self.builder, arguments[0]
        if method.flags & (ACC_FINAL | ACC_PRIVATE):
            return self.direct(method, arguments)
        klass, exact = builder.type_of(receiver)
        if klass is None or not klass.is_subtype_of(referenced):
            klass, exact = referenced, referenced.is_leaf
        target = None
        if exact:
            target = builder.oracle.select(klass, method)
        elif not klass.is_interface and not klass.is_array:
            target = builder.oracle.assume_unique_target(klass, method)
        if target is None:
            return self._dispatch_by_profile(method, klass, arguments)
        if not target.holder.is_interface:
            builder.refine(receiver, target.holder, exact=False)
        return self.direct(target, arguments)

    def _dispatch_by_profile(self, method: JavaMethod, bound: JavaClass, arguments: list[Node]) -> Node | None:
        builder, scope, receiver = self.builder, self.scope, arguments[0]
        seen = scope.profile.types(scope.instruction.bci)
        counts: dict[JavaMethod, int] = {}
        classes: dict[JavaMethod, list[JavaClass]] = {}
        possible = [(count, klass) for count, klass in seen.rows if klass.is_subtype_of(bound)]
        remaining = total = seen.others + sum(count for count, _ in possible)
        for count, klass in possible if total >= ENOUGH_SAMPLES else ():
            if target := builder.oracle.select(klass, method):
                counts[target] = counts.get(target, 0) + count
                classes.setdefault(target, []).append(klass)
        is_complete = (
            sum(counts.values()) == total and len(counts) <= MOST_TARGETS and not scope.has_trapped(Reason.RECEIVER)
        )
        chosen = [target for target, count in counts.items() if is_complete or count >= LEAST_SHARE * total]
        if len(counts) > 1 or not is_complete:
            worthwhile = [
                each for each in chosen if inlining.is_worth_a_test(scope, each, arguments, counts[each] / total)
            ]
            is_complete &= worthwhile == chosen
            chosen = worthwhile[:MOST_TARGETS]
        choice = Choice(builder)
        for target in chosen:
            matches = builder.false
            for klass in classes[target]:
                matches = arithmetic.either(builder, matches, types.has_type(builder, receiver, klass, exact=True))
            if is_complete and target is chosen[-1]:
                return choice.otherwise(partial(self._speculated, matches, target, arguments))
            choice.when(
                matches, min(counts[target] / (remaining + 1), 0.99), partial(self._selected, target, arguments)
            )
            remaining -= counts[target]
        return choice.otherwise(partial(self._general, method, arguments))

    def _speculated(self, matches: Node, target: JavaMethod, arguments: list[Node]) -> Node | None:
        self.builder.guard(matches, Reason.RECEIVER)
        return self._selected(target, arguments)

    def _selected(self, target: JavaMethod, arguments: list[Node]) -> Node | None:
        self.builder.refine(arguments[0], target.holder, exact=False)
        return self.direct(target, arguments)

    def _general(self, method: JavaMethod, arguments: list[Node]) -> Node | None:
        if self.required is not None and self.required is not method.holder:
            self.check_receiver(arguments[0])
        return self._call(
            Call(Dispatch.INTERFACE if method.holder.is_interface else Dispatch.VIRTUAL, method), arguments
        )

    def check_receiver(self, receiver: Node) -> None:
        if self.required is not None:
            self.builder.guard(types.has_type(self.builder, receiver, self.required), Reason.CAST)

    def _through_handle(self, linker: JavaMethod, arguments: list[Node]) -> Node | None:
        """Go straight to the target of a constant method handle or member name."""
        builder, kind = self.builder, linker.linker
        is_basic = kind is Linker.INVOKE_BASIC
        named, passed = (arguments[0], arguments) if is_basic else (arguments[-1], arguments[:-1])
        is_known = named.operation is op.OBJECT and kind is not Linker.LINK_TO_NATIVE
        target = builder.oracle.handle_target(named.data, kind) if is_known else None
        if kind in (Linker.LINK_TO_VIRTUAL, Linker.LINK_TO_SPECIAL, Linker.LINK_TO_INTERFACE):
            types.check_not_null(builder, passed[0])
        if target is None:
            by_linker = partial(self._call, Call(Dispatch.DIRECT, linker), arguments)
            if kind is Linker.LINK_TO_NATIVE:
                return by_linker()
            *path, address_offset = builder.oracle.handle_layout()
            for offset in path if is_basic else ():
                named = builder.emit(op.LOAD_FIELD, REFERENCE, [named], Access(REFERENCE, offset))
            address = builder.emit(op.LOAD_FIELD, LONG, [named], Access(LONG, address_offset))
            choice = Choice(builder)
            if kind is Linker.LINK_TO_VIRTUAL or kind is Linker.LINK_TO_INTERFACE:
                address = builder.emit(op.READING_INTRINSIC, LONG, [passed[0], address], "known_selection")
                choice.when(arithmetic.compare(builder, "eq", address, builder.constant(LONG, 0)), RARELY, by_linker)
            return choice.otherwise(partial(self._call, Call(Dispatch.INDIRECT, None), [*passed, address]))
        if kind is Linker.LINK_TO_VIRTUAL or kind is Linker.LINK_TO_INTERFACE:
            self.required = target.holder if target.holder.is_interface else None
            return self.dispatch(target, target.holder, passed)
        return self.direct(target, passed)


def invoke(scope: Scope, _: int) -> None:
    builder = scope.builder
    site = resolved(scope, builder.oracle.call_site(scope.method, scope.instruction.bci))
    target = site.target
    kinds = target.argument_kinds[:-1] if site.appendix else target.argument_kinds
    slots = len(kinds) + kinds.count(LONG) + kinds.count(DOUBLE)
    base = len(scope.stack) - slots
    arguments = [value for value in scope.stack[base:] if value is not None]
    invocation = Invocation(scope, slots, STACK_KINDS[target.result_kind], site.receiver_check)
    if site.appendix:
        if scope.instruction.opcode == INVOKEVIRTUAL:
            types.check_not_null(builder, arguments[0])
        arguments.append(builder.object(site.appendix))
    elif target.flags & ACC_STATIC:
        require_initialized(scope, target.holder)
    else:
        types.check_not_null(builder, arguments[0])
    if site.receiver_check and (site.binding == DIRECT or not target.holder.is_interface):
        invocation.check_receiver(arguments[0])
    if site.binding == DIRECT or site.referenced is None:
        result = invocation.direct(target, arguments)
    else:
        result = invocation.dispatch(target, site.referenced, arguments)
    del scope.stack[base:]
    if result is not None and invocation.result_kind is not VOID:
        scope.push(result)
