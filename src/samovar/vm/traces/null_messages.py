"""Helpful NullPointerException messages (JEP 358): what could not be done, and the expression that was null.

They are worked out from the bytecode when someone asks, so throwing pays nothing for them.
"""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, i8, i16
from samovar.spec.layout import KIND_SLOTS, Kind
from samovar.spec.opcodes import Op
from samovar.vm.classfile.attributes import LOCAL_VARIABLE_TABLE, attributes_in
from samovar.vm.classfile.bytecode import load_at, operation_at, pool_operand
from samovar.vm.classfile.constants import u2_at
from samovar.vm.classfile.descriptors import parameters, source_type
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import INIT
from samovar.vm.heap.strings import new_string
from samovar.vm.launch.flags import flag
from samovar.vm.natives.entry import native
from samovar.vm.traces.backtraces import throw_site, unpacked
from samovar.vm.traces.origins import UNKNOWN, Origins, State, effect_at, origins_up_to

ENABLED = flag("ShowCodeDetailsInExceptionMessages", True, "Say what was null in a NullPointerException's message.")

DEEPEST_EXPRESSION = 5
VARIABLE_ENTRY_SIZE = 10
ARRAY_NAMES = ("int", "long", "float", "double", "object", "byte/boolean", "char", "short")


def abbreviated(type_name: str) -> str:
    is_familiar = type_name.startswith("java.lang.Object") or type_name.startswith("java.lang.String")
    return type_name.removeprefix("java.lang.") if is_familiar else type_name


def member_name(method: Method, bci: int) -> str:
    return method.pool.member_name_at(pool_operand(method.code, bci)).text


def qualified_name(method: Method, bci: int) -> str:
    pool = method.pool
    holder = pool.class_name_at(pool.member_class_index(pool_operand(method.code, bci))).text.replace("/", ".")
    is_familiar = holder in ("java.lang.Object", "java.lang.String")
    return f"{abbreviated(holder) if is_familiar else holder}.{member_name(method, bci)}"


def call_text(method: Method, bci: int) -> str:
    types = ""
    for parameter in parameters(method.pool.member_descriptor_at(pool_operand(method.code, bci)).text):
        separator = ", " if types else ""
        types = f"{types}{separator}{abbreviated(source_type(parameter))}"
    return f"{qualified_name(method, bci)}({types})"


def declared_name(method: Method, bci: int, local: int) -> str:
    for name, body in attributes_in(method.pool, method.code_attributes):
        if name is LOCAL_VARIABLE_TABLE:
            for offset in range(2, len(body), VARIABLE_ENTRY_SIZE):
                entry = body.start + offset
                start, length, name_index, slot = u2_at(entry), u2_at(entry + 2), u2_at(entry + 4), u2_at(entry + 8)
                if slot == local and start <= bci <= start + length:
                    return method.pool.text_at(name_index)
    return ""


def local_text(method: Method, bci: int, local: int, is_unchanged: bool) -> str:
    if name := declared_name(method, bci, local):
        return name
    if is_unchanged:
        slot = 0
        for position, kind in enumerate(method.argument_kinds):
            if slot == local:
                number = position + 1 if method.is_static else position
                return "this" if number == 0 else f"<parameter{number}>"
            slot += KIND_SLOTS[kind]
    return f"<local{local}>"


def is_call(op: Op) -> bool:
    return Op.INVOKEVIRTUAL <= op <= Op.INVOKEINTERFACE


def expression(origins: Origins, user: State, slots_down: int, depth: int) -> str:
    """The source of an operand, or nothing if it is too deep or too intricate to tell."""
    bci = user.origin(slots_down)
    if bci == UNKNOWN or depth == DEEPEST_EXPRESSION or (state := origins.states[bci]) is None:
        return ""
    method = origins.method
    op = operation_at(method.code, bci)
    load = load_at(method.code, bci)
    if load.kind in (Kind.INT, Kind.REFERENCE):
        return local_text(method, bci, load.local, not user.is_written(load.local))
    if Op.ICONST_M1 <= op <= Op.ICONST_5:
        return f"{op - Op.ICONST_0}"
    match op:
        case Op.ACONST_NULL:
            return "null"
        case Op.BIPUSH:
            return f"{i8(method.code[bci + 1])}"
        case Op.SIPUSH:
            return f"{i16(u2_at(method.code + bci + 1))}"
        case Op.IALOAD | Op.AALOAD:
            array, index = expression(origins, state, 1, depth + 1), expression(origins, state, 0, depth)
            return f"{array if array else '<array>'}[{index if index else '...'}]"
        case Op.GETSTATIC:
            return qualified_name(method, bci)
        case Op.GETFIELD:
            holder = expression(origins, state, 0, depth + 1)
            return f"{holder}.{member_name(method, bci)}" if holder else member_name(method, bci)
        case _:
            return call_text(method, bci) if is_call(op) else ""


def failed_action(method: Method, bci: int) -> str:
    """Nothing if the instruction cannot fail on a null, as when the program constructs the exception itself."""
    op = operation_at(method.code, bci)
    if Op.IALOAD <= op <= Op.SALOAD:
        return f"load from {ARRAY_NAMES[op - Op.IALOAD]} array"
    if Op.IASTORE <= op <= Op.SASTORE:
        return f"store to {ARRAY_NAMES[op - Op.IASTORE]} array"
    match op:
        case Op.ARRAYLENGTH:
            return "read the array length"
        case Op.ATHROW:
            return "throw exception"
        case Op.MONITORENTER:
            return "enter synchronized block"
        case Op.MONITOREXIT:
            return "exit synchronized block"
        case Op.GETFIELD:
            return f'read field "{member_name(method, bci)}"'
        case Op.PUTFIELD:
            return f'assign field "{member_name(method, bci)}"'
        case Op.INVOKEVIRTUAL | Op.INVOKESPECIAL | Op.INVOKEINTERFACE if member_name(method, bci) != INIT.text:
            return f'invoke "{call_text(method, bci)}"'
        case _:
            return ""


def cause(method: Method, bci: int) -> str:
    origins = origins_up_to(method, bci)
    state = origins.states[bci]
    slots_down = max(effect_at(method, bci).popped - 1, 0)  # It is always the first operand that was null.
    if state is None or not (text := expression(origins, state, slots_down, 0)):
        return ""
    is_result = is_call(operation_at(method.code, state.origin(slots_down)))
    return f' because {"the return value of " if is_result else ""}"{text}" is null'


@native("java/lang/NullPointerException", "getExtendedNPEMessage", "()Ljava/lang/String;")
def extended_message(exception: Ref) -> Ref:
    site = throw_site(exception)
    if site == 0 or not ENABLED.value:
        return NULL
    method, bci = unpacked(site)
    if method.is_native or not (action := failed_action(method, bci)):
        return NULL
    return new_string(f"Cannot {action}{cause(method, bci)}")
