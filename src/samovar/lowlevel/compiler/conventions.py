"""The three calling conventions, from both sides.

A subset function takes the leaves of its arguments, and returns the leaves of its result and, if it can raise, a tag.
A C function takes and returns scalars in their stored form. A bare function takes a fixed number of words.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import FunctionType

from samovar.lowlevel import memory, strings
from samovar.lowlevel.compiler import calls, control, conversions, types
from samovar.lowlevel.compiler.annotations import resolve_type
from samovar.lowlevel.compiler.builder import Builder, assemble
from samovar.lowlevel.compiler.conversions import coerce, leaves_of
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.ir import Call, Function, Return, Use
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.types import NEVER, STR, VOID, Convention, Type
from samovar.lowlevel.compiler.values import NONE, Constant, Scalar, Value
from samovar.lowlevel.markers import traits_of
from samovar.lowlevel.scalars import WORD_SIZE


def c_extension(kind: Type) -> str:
    """Return the attribute that has a narrow C argument or result fill its register."""
    if isinstance(kind, types.IntegerType) and kind.size < WORD_SIZE:
        return "signext" if kind.signed else "zeroext"
    return "zeroext" if kind in (types.BOOL, types.REF) else ""


def c_result(kind: Type) -> str:
    if kind in (VOID, NEVER):
        return "void"
    if isinstance(kind, types.AggregateType):
        raise SubsetError(f"a C function cannot take or return {kind}")
    return f"{c_extension(kind)} {kind.stored}".lstrip()


def _c_parameter(kind: Type) -> str:
    return " ".join(reversed(c_result(kind).split()))


def _c_argument(code: Builder, value: Value, kind: Type) -> str:
    if kind is types.VA_LIST and code.target.va_list_size == WORD_SIZE:
        return f"ptr {code.compute(f'load ptr, ptr {conversions.operand_as(code, value, kind)}')}"
    if kind is not STR:
        return f"{_c_parameter(kind)} {conversions.to_stored(code, value, kind)}"
    if not isinstance(value, Constant) and conversions.type_of(value) is STR:
        value = calls.call_python(code, strings.c_string, value)
    return code.typed(conversions.pointer_of(code, value))


def _call_c(
    code: Builder, pointer: str, parameters: Sequence[Type], result: Type, arguments: Sequence[Value], variadic: bool
) -> Value:
    kinds = [*parameters]
    for extra in arguments[len(parameters) :]:
        kind = conversions.type_of(conversions.unwrapped(extra))
        is_integer = isinstance(kind, types.IntegerType) or kind is types.BOOL
        kinds.append(types.INT if is_integer else types.F64 if kind is types.F32 else kind)
    copies_text = any(
        kind is STR and not isinstance(argument, Constant) for kind, argument in zip(kinds, arguments, strict=True)
    )
    mark = calls.call_python(code, memory.scratch_mark) if copies_text else None
    operands = ", ".join([_c_argument(code, *pair) for pair in zip(arguments, kinds, strict=True)])
    fixed = ["ptr" if kind is STR else kind.stored for kind in parameters]
    prototype = f" ({', '.join([*fixed, '...'])})" if variadic else ""
    instruction = f"call {c_result(result)}{prototype} {pointer}({operands})"
    value: Value = NONE
    if result in (VOID, NEVER):
        code.emit(instruction)
    else:
        value = conversions.from_stored(code, result, code.compute(instruction))
    if result is NEVER:
        code.terminate("unreachable")
    elif mark is not None:
        calls.call_python(code, memory.scratch_release, mark)
    return value


def declare_extern(declarations: dict[str, str], function: FunctionType) -> tuple[str, list[Type], Type]:
    signature, name = signature_of(function), traits_of(function).extern
    parameters = [resolve_type(parameter.annotation) for parameter in signature.named]
    result = resolve_type(signature.result)
    listed = ["ptr" if kind is STR else _c_parameter(kind) for kind in parameters] + (["..."] if signature.rest else [])
    declarations[f"{name}"] = f'declare {c_result(result)} @"{name}"({", ".join(listed)}) nounwind'
    return f'@"{name}"', parameters, result


def call_extern(code: Builder, function: FunctionType, arguments: list[Value]) -> Value:
    name, signature = traits_of(function).extern or "", signature_of(function)
    if name.startswith("llvm."):
        kinds = [resolve_type(parameter.annotation) for parameter in signature.parameters()]
        return _call_llvm_intrinsic(code, name, kinds, resolve_type(signature.result), arguments)
    symbol, parameters, result = declare_extern(code.needs.declarations, function)
    try:
        return _call_c(code, symbol, parameters, result, arguments, signature.rest is not None)
    except SubsetError as error:
        raise SubsetError(f"in the call to {name}: {error}") from error


def call_variadic(code: Builder, function: FunctionType, arguments: list[Value]) -> Value:
    """Call a compiled function that has a `Variadic` parameter, as C would."""
    *parameters, _ = (resolve_type(parameter.annotation) for parameter in signature_of(function).named)
    address = code.program.function_address(code.needs, function, None)
    return _call_c(code, address, parameters, resolve_type(signature_of(function).result), arguments, variadic=True)


def _call_llvm_intrinsic(code: Builder, name: str, kinds: list[Type], result: Type, arguments: list[Value]) -> Value:
    operands = [
        f"i1 {conversions.operand_as(code, argument, kind)}"
        if kind is types.BOOL
        else f"{kind.stored} {conversions.to_stored(code, argument, kind)}"
        for argument, kind in zip(arguments, kinds, strict=True)
    ]
    text = code.call_llvm("void" if result is VOID else result.stored, name, *operands)
    return NONE if result is VOID else conversions.from_stored(code, result, text)


def _bare_arguments(code: Builder, arguments: Sequence[Value]) -> str:
    unused = code.target.bare_registers - len(arguments)
    if unused < 0:
        raise SubsetError(f"a bare function takes at most {code.target.bare_registers} words on this target")
    return ", ".join([f"i64 {conversions.to_word(code, argument)}" for argument in arguments] + ["i64 poison"] * unused)


def _emit_call(
    code: Builder,
    callee: Function | None,
    pointer: str,
    convention: Convention,
    arguments: Sequence[Value],
    result: Type,
    is_tail: bool = False,
) -> Value:
    """Emit a call that takes part in the inference of effects. Its arguments have been coerced."""
    leaves = (
        [leaf for argument in arguments for leaf in leaves_of(argument)]
        if callee or convention is Convention.SUBSET
        else []
    )
    if convention is Convention.BARE:
        operands, returned = _bare_arguments(code, arguments), ["i64"]
    elif convention is Convention.C and callee is not None:
        kinds = [kind for kind in callee.parameters if isinstance(kind, Type)]
        operands = ", ".join([_c_argument(code, *pair) for pair in zip(arguments, kinds, strict=True)])
        returned = [leaf.stored for leaf in result.leaves]
    else:
        operands, returned = ", ".join(map(code.typed, leaves)), [leaf.llvm for leaf in result.value_type.leaves]
    results = [(llvm, code.fresh_name()) for llvm in returned]
    catcher = control.catcher_for_call(code, callee) if convention is Convention.SUBSET else None
    call = Call(callee, pointer, convention, operands, results, catcher, code.location, is_tail)
    if code.is_reachable:
        code.block.items.append(call)
        code.function.calls.append(call)
    # The callee holds its pointer arguments, so they are live across whatever it does.
    code.block.items += [Use(leaf.slot) for leaf in leaves if leaf.slot and leaf.text]
    if is_tail or result is NEVER:
        code.terminate(None if is_tail else "unreachable")
    if is_tail or not result.leaves:
        return NONE
    if convention is not Convention.SUBSET:
        unpack = conversions.from_word if convention is Convention.BARE else conversions.from_stored
        return unpack(code, result, results[0][1])
    scalars = [
        code.scalar(leaf, name, code.new_origin("a temporary", leaf, callee) if callee and llvm == "ptr" else None)
        for leaf, (llvm, name) in zip(result.value_type.leaves, results, strict=True)
    ]
    return assemble(result.value_type, iter(scalars))


def call_function(code: Builder, callee: Function, arguments: Sequence[Value], is_tail: bool = False) -> Value:
    passed = [argument for argument, kind in zip(arguments, callee.parameters, strict=True) if isinstance(kind, Type)]
    return _emit_call(code, callee, "", callee.convention, passed, callee.result, is_tail)


def call_pointer(code: Builder, pointer: Scalar, arguments: Sequence[Value], is_tail: bool = False) -> Value:
    kind = pointer.type
    assert isinstance(kind, types.FunctionType)
    if kind.convention is not Convention.BARE:
        if len(arguments) != len(kind.parameters):
            raise SubsetError(f"{kind} takes {len(kind.parameters)} arguments, not {len(arguments)}")
        if kind.convention is Convention.C:
            return _call_c(code, pointer.text, kind.parameters, kind.result, arguments, variadic=False)
        arguments = [coerce(code, *pair) for pair in zip(arguments, kind.parameters, strict=True)]
    return _emit_call(code, None, pointer.text, kind.convention, arguments, kind.result, is_tail)


def receive(code: Builder, name: str, kind: Type) -> Value:
    """Declare the next parameter of the function being compiled, and return its value."""
    convention, declared = code.function.convention, code.function.llvm_parameters

    def declare(llvm: str) -> str:
        register = f"%{name}.{len(declared)}"
        declared.append(f"{llvm} {register}")
        return register

    if convention is Convention.SUBSET:
        leaves = [code.scalar(leaf, declare(leaf.llvm)) for leaf in kind.value_type.leaves]
        return assemble(kind.value_type, iter(leaves))
    if convention is Convention.BARE:
        if len(declared) == code.target.bare_registers:
            raise SubsetError(f"a bare function takes at most {len(declared)} words on this target")
        return conversions.from_word(code, kind, declare("i64"))
    if kind is types.VARIADIC:
        declared.append("...")
        va_list = code.allocate(code.target.va_list_size, WORD_SIZE)
        code.call_llvm("void", "llvm.va_start.p0", f"ptr {va_list}")
        return Scalar(kind, va_list)
    if kind is types.VA_LIST and code.target.va_list_size == WORD_SIZE:
        va_list = code.allocate(WORD_SIZE, WORD_SIZE)
        code.emit(f"store ptr {declare('ptr')}, ptr {va_list}")
        return Scalar(kind, va_list)
    if kind is STR:
        return calls.call_python(code, strings.text_at, Scalar(types.ADDRESS, declare("ptr")))
    # The register's upper bits are not trusted, so the parameter has no attribute.
    return conversions.from_stored(code, kind, declare(c_result(kind).split()[-1]))


def emit_return(code: Builder, value: Value) -> None:
    """Return a value, which has the function's result type, to the native caller."""
    function, leaves = code.function, leaves_of(value)
    if function.convention is Convention.BARE:
        operands = [f"i64 {conversions.to_word(code, value) if leaves else 'poison'}"]
    elif function.convention is Convention.C and leaves:
        operands = [f"{function.result.stored} {conversions.to_stored(code, value, function.result)}"]
    else:
        operands = [code.typed(leaf) for leaf in leaves]
    function.returned.sources += [leaf.slot for leaf in leaves if leaf.slot and leaf.text]
    code.block.items.append(Return(operands))
    code.terminate(None)
