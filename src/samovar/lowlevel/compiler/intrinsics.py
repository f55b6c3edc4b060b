"""The subset's primitives for memory, references and frames."""

from __future__ import annotations

import ast
from types import FunctionType

from samovar.lowlevel import containers, libc, memory, pointers, structs, vectors
from samovar.lowlevel.compiler import (
    attributes,
    calls,
    conventions,
    conversions,
    lanes,
    operators,
    places,
    types,
)
from samovar.lowlevel.compiler.builder import Builder
from samovar.lowlevel.compiler.conversions import operand_as, pointer_of
from samovar.lowlevel.compiler.errors import SubsetError
from samovar.lowlevel.compiler.operations import implements, primitive
from samovar.lowlevel.compiler.signatures import signature_of
from samovar.lowlevel.compiler.types import ADDRESS, INT, STR, U64, Type
from samovar.lowlevel.compiler.values import NONE, Constant, Invocable, Scalar, Value


@primitive(pointers.reinterpret)
def _reinterpret(code: Builder, kind: Value, value: Value) -> Value:
    wanted = attributes.type_argument(code, kind)
    if isinstance(value, Constant) and isinstance(value.python, FunctionType):
        value = Scalar(ADDRESS, code.program.function_address(code.needs, value.python, None))
    return conversions.reinterpret(code, value, wanted)


primitive(pointers.zero)(lambda code, kind: conversions.zero_of(attributes.type_argument(code, kind)))
primitive(containers.stride_of)(lambda code, kind: Constant(attributes.type_argument(code, kind).size))
primitive(structs.size_of)(lambda code, kind: Constant(structs.size_of(attributes.type_argument(code, kind))))
implements(structs.offset_of)(lambda _, *arguments: Constant(structs.offset_of(*map(calls.constant_of, arguments))))
implements(pointers.Ref.from_bits)(
    lambda code, bits: conversions.from_word(code, types.REF, operand_as(code, bits, INT))
)
primitive(memory.free)(lambda code, block: calls.call_python(code, libc.free, pointer_of(code, block)))


@primitive(pointers.Ref.at)
def _reference_at(code: Builder, address: Value) -> Value:
    word = Scalar(U64, conversions.to_word(code, address))
    return conversions.reinterpret(
        code, operators.binary(code, ast.RShift, word, Constant(pointers.REFERENCE_SHIFT)), types.REF
    )


@primitive(memory.bytes_of)
def _bytes_of(code: Builder, text: Value) -> Value:
    return pointer_of(code, conversions.coerce(code, text, STR))


@primitive(memory.text_of)
def _text_of(code: Builder, start: Value, length: Value) -> Value:
    return conversions.aggregate_of(code, STR, [pointer_of(code, start), length])


@primitive(pointers.copy_bytes)
def _copy_bytes(code: Builder, destination: Value, source: Value, count: Value) -> Value:
    places.copy(code, pointer_of(code, destination), pointer_of(code, source), operand_as(code, count, INT))
    return NONE


@primitive(pointers.fill_bytes)
def _fill_bytes(code: Builder, destination: Value, byte: Value, count: Value) -> Value:
    filler = conversions.to_stored(code, byte, types.U8)
    places.fill(code, pointer_of(code, destination), filler, operand_as(code, count, INT))
    return NONE


@primitive(pointers.prefetch)
def _prefetch(code: Builder, address: Value, for_writing: Value = NONE) -> Value:
    intent, keep_in_all_caches, data_cache = f"i32 {int(bool(calls.constant_of(for_writing)))}", "i32 3", "i32 1"
    code.call_llvm(
        "void", "llvm.prefetch.p0", code.typed(pointer_of(code, address)), intent, keep_in_all_caches, data_cache
    )
    return NONE


@primitive(pointers.acquire_fence, "acquire")
@primitive(pointers.release_fence, "release")
@primitive(pointers.full_fence, "seq_cst")
@primitive(pointers.compiler_fence, 'syncscope("singlethread") seq_cst')
def _fence(ordering: str, code: Builder) -> Value:
    code.emit(f"fence {ordering}")
    return NONE


@primitive(pointers.spin_hint)
def _spin_hint(code: Builder) -> Value:
    if code.target.spin_intrinsic:
        code.call_llvm("void", code.target.spin_intrinsic)
    return NONE


def _allocate(allocator: object, code: Builder, element: Type, count: Value) -> Scalar:
    """Return zeroed elements from an allocator, or from the frame if there is none."""
    if allocator is not None:
        size = operators.binary(code, ast.Mult, count, Constant(element.size))
        return conversions.reinterpret(code, calls.call_python(code, allocator, size), types.pointer_to(element))
    array = places.frame_array(code, element, calls.constant_of(count))
    places.fill(code, array, "0", str(element.size * calls.constant_of(count)))
    return array


@primitive(memory.new_array, memory.allocate_zeroed)
@primitive(memory.scratch_array, memory.allocate_scratch)
@primitive(memory.local_array, None)
def _allocate_array(allocator: object, code: Builder, kind: Value, count: Value) -> Value:
    return _allocate(allocator, code, attributes.type_argument(code, kind), count)


@primitive(memory.new, memory.allocate_zeroed)
@primitive(memory.scratch, memory.allocate_scratch)
@primitive(memory.local, None)
def _allocate_struct(allocator: object, code: Builder, kind: Value, /, **fields: Value) -> Value:
    struct = attributes.type_argument(code, kind).value_type
    if not isinstance(struct, types.StructType):
        raise SubsetError(f"{struct} is not a Struct: allocate an array of one")
    instance = Scalar(struct, _allocate(allocator, code, types.inline_type(struct), Constant(1)).text)
    for name, value in fields.items():
        try:
            places.initialize(code, places.field_place(code, instance, types.field_of(struct, name)), value)
        except SubsetError as error:
            raise SubsetError(f"the field {name}: {error}") from error
    return instance


def _require_bare(code: Builder, what: str) -> None:
    if not code.function.traits.bare:
        raise SubsetError(f"only a @bare function can use {what}")


@primitive(pointers.tail)
def _tail(code: Builder, destination: Value) -> Value:
    def jump(positional: list[Value], keywords: dict[str, Value]) -> Value:
        _require_bare(code, "tail")
        if not code.is_tail_call:
            raise SubsetError("a tail call must be what the @bare function returns, outside any try or with")
        code.is_tail_call = False
        pointer = conversions.coerce_scalar(code, destination, types.BARE_FUNCTION)
        if not isinstance(destination, Constant):
            return conventions.call_pointer(code, pointer, positional, is_tail=True)
        callee = code.program.only_function(destination.python)
        arguments = signature_of(destination.python).arrange(positional, keywords)
        kinds = [kind for kind in callee.parameters if isinstance(kind, Type)]
        coerced = [conversions.coerce(code, *pair) for pair in zip(arguments, kinds, strict=True)]
        return conventions.call_function(code, callee, coerced, is_tail=True)

    return Invocable(jump)


@primitive(pointers.caller_stack_pointer)
def _caller_stack_pointer(code: Builder) -> Value:
    _require_bare(code, "caller_stack_pointer")
    depth = code.target.caller_frame_depth
    address = code.call_llvm("ptr", code.target.caller_frame_intrinsic, *([] if depth is None else [f"i32 {depth}"]))
    return places.displaced(code, Scalar(ADDRESS, address), code.target.caller_frame_offset)


@primitive(pointers.return_address)
def _return_address(code: Builder) -> Value:
    _require_bare(code, "return_address")
    return Scalar(ADDRESS, code.call_llvm("ptr", "llvm.returnaddress", "i32 0"))


@primitive(pointers.stack_pointer)
def _stack_pointer(code: Builder) -> Value:
    return Scalar(ADDRESS, code.call_llvm("ptr", "llvm.stacksave.p0"))


primitive(vectors.load_vector)(lambda code, source, count: lanes.load(code, source, count))
primitive(vectors.vector)(lambda code, kind, *values: lanes.build(code, kind, *values))
primitive(vectors.splat)(lambda code, kind, count, value: lanes.splat(code, kind, count, value))
