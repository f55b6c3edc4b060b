"""The graph's operations. Each comment gives a node's inputs and, after a semicolon, its `data`.

Arithmetic means what it means in Java. Nothing here checks for null, a range or a zero divisor: guards do that first.
"""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from samovar.compiler.graph.entities import JavaClass, JavaMethod
from samovar.spec.layout import Kind


@dataclass(frozen=True, eq=False, slots=True)
class Operation:
    name: str
    pure: bool = False  # The result depends on the inputs and data alone.
    removable: bool = False  # May be deleted when nothing uses the result.


def _pure(name: str) -> Operation:
    return Operation(name, pure=True, removable=True)


def _removable(name: str) -> Operation:
    return Operation(name, removable=True)


class Ordering(Enum):
    PLAIN = "plain"
    FLEETING = "fleeting"  # A plain load whose value is good only until the next safepoint.
    OPAQUE = "opaque"
    ACQUIRE = "acquire"
    RELEASE = "release"
    VOLATILE = "volatile"


class Access(NamedTuple):
    """A place in memory. Loads widen `kind` to the node's kind, and stores truncate to it."""

    kind: Kind
    offset: int = 0  # Of a field. Plain fields with another kind or offset never alias, nor do arrays of other kinds.
    ordering: Ordering = Ordering.PLAIN
    name: str = ""  # For the text form.
    immutable: bool = False  # A trusted final field, which no call changes.
    initializes: bool = False  # A store into an object allocated since the last safepoint, which needs no barrier.
    reach: Kind = Kind.VOID  # Of a raw access that can touch only elements of this kind. Native memory counts as bytes.


class Packed(NamedTuple):
    """Neighbouring elements or fields, taken as one integer in the platform's byte order."""

    kind: Kind  # CHAR, INT or LONG.
    element: Kind
    offset: int = 0  # Of the first field. Elements have an index instead.


class Dispatch(Enum):
    DIRECT = "direct"  # To `method` itself.
    VIRTUAL = "virtual"  # Through the receiver's vtable, at `method.vtable_index`.
    INTERFACE = "interface"  # To what the receiver's class selects for the interface method.
    INDIRECT = "indirect"  # To the Method whose address, a long, is the last input. `method` is None.


class Call(NamedTuple):
    dispatch: Dispatch
    method: JavaMethod | None


class Trap(NamedTuple):
    """Why code deoptimizes. The VM counts traps by the innermost method, its bci and the reason."""

    reason: int  # A `samovar.spec.traps.Reason`.
    invalidates: bool  # A speculation failed, so the code must go. Otherwise the interpreter just takes this case.


class TypeTest(NamedTuple):
    klass: JavaClass
    exact: bool  # Compare the class alone, rather than test for a subtype.


# These belong to no block, and may be used anywhere.
CONSTANT = _pure("constant")  # ; an int, or a float's or double's bits. Null is the reference 0.
OBJECT = _pure("object")  # ; a JavaObject. Load it anew after a call, unless it is `pinned`.
CLASS = _pure("class")  # ; a JavaClass. An int: the address of its Class, as in an object's header.
PARAMETER = _pure("parameter")  # ; the argument's position. At a loop entry: the frame's slot, with -1 for its monitor.

PHI = _removable("phi")  # One value for each of the block's predecessors, in their order; an int's bounds, if known

ADD = _pure("add")  # a, b. These five take any numeric kind. ; for ints, whether it is known not to wrap
SUBTRACT = _pure("subtract")
MULTIPLY = _pure("multiply")
DIVIDE = _pure("divide")  # MIN / -1 is MIN.
REMAINDER = _pure("remainder")
NEGATE = _pure("negate")  # a, a float or double
AND = _pure("and")  # a, b. These three also take conditions.
OR = _pure("or")
XOR = _pure("xor")
SHIFT_LEFT = _pure("shift_left")  # a, an int count of which only the low bits matter
SHIFT_RIGHT = _pure("shift_right")
SHIFT_RIGHT_UNSIGNED = _pure("shift_right_unsigned")
CONVERT = _pure("convert")  # a. Java's cast from a's kind to the node's. A condition becomes 0 or 1.
NARROW = _pure("narrow")  # an int; Kind.BYTE, CHAR or SHORT
REINTERPRET = _pure("reinterpret")  # a. The same bits as another kind: int and float, long and double.
SWAP_BYTES = _pure("swap_bytes")  # a; Kind.CHAR, INT or LONG, which says how many of its low bytes
COMPARE = _pure("compare")  # a, b; a predicate as LLVM's icmp or fcmp spells it. Gives a condition.
SELECT = _pure("select")  # condition, if true, if false

LOAD_CLASS = _pure("load_class")  # object. Gives what CLASS would.
ARRAY_LENGTH = _pure("array_length")  # array
INSTANCE_OF = _pure("instance_of")  # an object, never null; a TypeTest. Gives a condition.
IS_SUBCLASS = _pure("is_subclass")  # class, superclass: both as LOAD_CLASS gives them. Gives a condition.
CAN_STORE = _pure("can_store")  # array, a value that may be null. Gives the condition that aastore checks.
MAY_USE = _pure("may_use")  # class. The condition that it is initialized, or that this thread is initializing it.
MIRROR_OF = _pure("mirror_of")  # class. Gives its java.lang.Class.
CLASS_OF_MIRROR = _pure("class_of_mirror")  # a java.lang.Class. Gives its class.

LOAD_FIELD = _removable("load_field")  # object; an Access. A static's object is its class's mirror.
STORE_FIELD = Operation("store_field")  # object, value; an Access
LOAD_ELEMENT = _removable("load_element")  # array, index (a long after merging); an Access
STORE_ELEMENT = Operation("store_element")  # array, index, value; an Access
LOAD_PACKED = _removable("load_packed")  # a holder, or an array and an index; a Packed
STORE_PACKED = Operation("store_packed")  # the same, then the value; a Packed
# Flat values. A place is a holder, or an array and an index.
LOAD_CELL = _removable("load_cell")  # place; a FlatCell
LOAD_WORD = _removable("load_word")  # place; a Flat that is atomic. Gives its word, which no safepoint may see.
UNPACK = _removable("unpack")  # the word; a FlatCell
STORE_FLAT = Operation("store_flat")  # place, then each cell; a Flat
# Unsafe's accesses: an object or null, and a long offset. They may be unaligned if plain, and alias all in reach.
LOAD_RAW = _removable("load_raw")  # base, offset; an Access
STORE_RAW = Operation("store_raw")  # base, offset, value; an Access
COMPARE_EXCHANGE = Operation("compare_exchange")  # base, offset, expected, new; an Access. Gives the old value.
EXCHANGE = Operation("exchange")  # base, offset, new; an Access. Gives the old value.
FETCH_ADD = Operation("fetch_add")  # base, offset, addend; an Access. Gives the old value.
FENCE = Operation("fence")  # the new object that it publishes, if any; an Ordering: ACQUIRE, RELEASE or VOLATILE
ENTER = Operation("enter")  # Checks the stack's depth and polls. Only ever the first node of a whole method.
KEEP_ALIVE = Operation("keep_alive")  # object; whether it is a referent, which the collector must be told about
# source, start, destination, start, length; the elements' Kind. Every check has been made. The ranges may overlap.
COPY_ELEMENTS = Operation("copy_elements")
# The method's arguments; its key in the back end's table. It neither throws nor collects, but may read and write.
INTRINSIC = Operation("intrinsic")
READING_INTRINSIC = _removable("reading_intrinsic")  # The same, for one that changes nothing.
PURE_INTRINSIC = _pure("pure_intrinsic")  # The same, for one that touches no memory.

# The rest have a `state`. An exception unwinds the frame, or deoptimizes it first if `state.catches`.
GUARD = Operation("guard")  # condition; a Trap. Deoptimizes unless the condition holds.
POLL = Operation("poll")
NEW_OBJECT = _removable("new_object")  # ; a JavaClass, which is initialized
NEW_ARRAY = _removable("new_array")  # a length that is not negative; the array's JavaClass
LOCK = Operation("lock")  # object
UNLOCK = Operation("unlock")  # object
CALL = Operation(
    "call"
)  # arguments; a Call. One with an exception edge is the last node of a block that ends in CATCH.
NEW_MULTI_ARRAY = Operation("new_multi_array")  # an int array of lengths; the outermost array's JavaClass

CAUGHT = Operation("caught")  # Takes the exception in flight. The first node of a CATCH's second successor.

# These end a block.
JUMP = Operation("jump")
BRANCH = Operation("branch")  # condition; the probability that it holds. Successors: if true, if false.
SWITCH = Operation("switch")  # an int; a tuple of keys. Successors: one for each key, then the default.
CATCH = Operation("catch")  # Successors: the block's last call returned, or it threw. Each has no other predecessor.
RETURN = Operation("return")  # the result, if any
UNWIND = Operation("unwind")  # an exception, never null. Throws it to the caller.
DEOPTIMIZE = Operation("deoptimize")  # an exception to throw there, if any; a Trap. Has a state.
