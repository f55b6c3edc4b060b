"""The conversation between the VM and the compiler. A compilation is a pure function of the answers that it gets.

All is little-endian 64-bit words. A message is its type, its length in words, and those words. A *fact* is a question
with its answer:

    question, subject, operand, operand | handle count, number count, text length | handles | numbers | padded text

An empty answer means "not known yet". Answering never loads, links or initializes anything.

A *handle* names what an earlier answer mentioned, so its meaning is the path of questions that led to it from the
method being compiled. A class that came from a profile has no such path, and is found again by its description, which
holds a digest of its bytes. Classes and methods have even handles, which last as long as the compiler's process. The
odd handle after a class's is its mirror's. Other objects have negative handles, for one compilation. Null is 0.
"""

from enum import IntEnum, IntFlag

WORD_SIZE = 8
MESSAGE_HEADER_WORDS = 2
QUESTION_WORDS = 4
FACT_HEADER_WORDS = 7
COMPILED_HEADER_WORDS = 4
WHOLE_METHOD = -1
ELEMENTS = -1  # In place of a field's index.
RESULT = -1  # The position of a method's result among its arguments.


class Message(IntEnum):
    # From the VM.
    COMPILE = 1  # The method's handle, the bci and the Mode; then descriptions.
    ANSWERS = 2  # A fact for each question, then the descriptions of handles that are new.
    # From the compiler.
    READY = 3
    QUESTIONS = 4
    # The counts of names, of the facts' words and of the blob's bytes, and whether THOROUGH would do better. Then the
    # names, of which the method is the first; the facts; and the blob.
    COMPILED = 5
    FAILED = 6  # The length of a message, and the message.


class Mode(IntFlag):
    NONE = 0
    PORTABLE = 1  # The result will be saved: describe every handle, and embed none of the program's run-time data.
    DUMP = 2  # Write every stage to standard error.
    THOROUGH = 4  # Its first code has proved hot, so inline more.


class Question(IntEnum):
    """Each comment gives the subject and operands, then the answer's handles; numbers; and text."""

    DESCRIBE_CLASS = 1  # class: superclass, component, interfaces; flags, traits, size, element, depth, digest; name
    DESCRIBE_METHOD = 2  # method: holder; flags, traits, Linker, vtable index, size; name and descriptor
    DESCRIBE_OBJECT = 3  # object: class; length
    WELL_KNOWN = 4  # null, WellKnown or an array's element Kind: class
    CODE = 5  # method: ; locals, stack, then each handler's start, end, target and type; bytecode
    CLASS = 6  # class, pool index: class
    ARRAY_CLASS = 7  # class: class
    INITIALIZED = 8  # class: ; 1
    FIELD = 9  # method, pool index, opcode: holder; offset, Kind, flags, traits, index; name
    FIELD_TYPE = 10  # class, a field's index: class
    ARGUMENT_TYPE = 11  # method, a parameter's position or RESULT: class
    CONSTANT = 12  # class, pool index: object; Kind, bits, and a 1 if it is private, with a box's offset as bits
    CALL = 13  # method, bci: target, the class named, the receiver's required class, appendix; Binding
    SELECT = 14  # class, method: method
    READ = 15  # object, offset, Kind: object; Kind, bits
    HANDLE_TARGET = 16  # a method handle or a member name, Linker: method
    HANDLE_LAYOUT = 17  # null: ; the offsets of a handle's form, the form's member name, and that one's Method
    # The answers to these two can change, and then code that assumed them is invalidated.
    UNIQUE_TARGET = 18  # class, method: the method that all its concrete subclasses select
    CALL_SITE_TARGET = 19  # a CallSite: method handle
    # This is a hint, and no part of what code depends on.
    PROFILE = 20  # method: ; invocations, then each Site's bci, type, length and counts
    SOURCE = 21  # method: ; the line of each bci; the file's name. Only for showing a compilation.
    # Value classes. When the first is defined, all code is invalidated.
    HAS_VALUES = 22  # null: ; whether any has been defined
    CELLS = 23  # a value class: ; the number of cells, then each one's offset and Kind
    FLAT = 24  # class, a flat field's index or ELEMENTS: the value class; the rest of a graph.flat.Flat
    ACCESSOR = 25  # null, Accessor: method
    TWIN = 27  # method: its twin or null, then the class of the result and of each argument if that goes as cells
    # A hint: the class was initialized after the method got warm, so saved code must test its state.
    LATE_CLASS = 26  # class: ; 1
    INITIALIZING = 28  # class: ; 1. Also a hint.


TAKE_TWO_HANDLES = (Question.SELECT, Question.UNIQUE_TARGET)


class WellKnown(IntEnum):
    CLASS = 1


class Accessor(IntEnum):
    """The methods of Unsafe that reach any element, flat or not."""

    LOAD = 0
    STORE = 1


class Binding(IntEnum):
    DIRECT = 0
    VIRTUAL = 1
    INTERFACE = 2


class Site(IntEnum):
    """What a profile's counts mean."""

    BRANCH = 0  # Not taken, taken.
    SWITCH = 1  # The default, then each case.
    CALL = 2
    TYPES = 3  # Other classes, nulls, then pairs of a class's handle and its count.
    LOOP = 4
    HANDLER = 5
    TRAPS = 6  # A bit for each Reason.


class ClassTrait(IntFlag):
    NONE = 0
    HAS_FINALIZER = 1
    HIDDEN = 2
    BOOT = 4
    PRIMITIVE = 8
    REFERENCE = 16  # A java.lang.ref.Reference.
    VALUE = 32
    FLAT = 64  # An array whose elements are flat.


class MemberTrait(IntFlag):
    NONE = 0
    FORCE_INLINE = 1
    DONT_INLINE = 2
    LAMBDA_FORM = 4
    STABLE = 8
    EXCLUDED = 32  # A flag keeps it interpreted.
    FLAT = 64
    NULL_RESTRICTED = 128


class Linker(IntEnum):
    """The synthetic methods, with no code, through which method handles call."""

    NONE = 0
    INVOKE_BASIC = 1
    LINK_TO_VIRTUAL = 2
    LINK_TO_STATIC = 3
    LINK_TO_SPECIAL = 4
    LINK_TO_INTERFACE = 5
    LINK_TO_NATIVE = 6
