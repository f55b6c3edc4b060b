"""Answers any question of the compiler's, from what is already loaded and resolved."""

from __future__ import annotations

from samovar.lowlevel import NULL, Ref, scratch_scope, u8
from samovar.spec.layout import Kind
from samovar.spec.questions import QUESTION_WORDS, RESULT, Binding, Linker, MemberTrait, Question, WellKnown
from samovar.vm.classfile.constants import Tag
from samovar.vm.classfile.descriptors import class_name_of, kind_of, parameters, result_of
from samovar.vm.classfile.members import Method
from samovar.vm.classfile.symbols import lookup
from samovar.vm.code.conversation import descriptions
from samovar.vm.code.conversation.answer import answer
from samovar.vm.code.conversation.handles import handles
from samovar.vm.code.conversation.value_classes import tell_accessor, tell_cells, tell_flat, tell_twin
from samovar.vm.code.conversation.words import Words
from samovar.vm.code.dependencies import unique_target
from samovar.vm.code.queueing import Request
from samovar.vm.code.saved.profiles import add_saved_profile
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.heap.access import field_at, load_ref_volatile
from samovar.vm.linking.arrays import primitive_array_class
from samovar.vm.linking.call_sites import peek_call_site
from samovar.vm.linking.classes import Class, Dispatch, State
from samovar.vm.linking.common import CLASS
from samovar.vm.linking.constants import peek_constant
from samovar.vm.linking.dispatch import peek_selection
from samovar.vm.linking.handles import FORM, VM_ENTRY, VM_TARGET, call_site_target, form_target, member_target
from samovar.vm.linking.initialization import runs_no_initializer
from samovar.vm.linking.loading import find_loaded
from samovar.vm.linking.resolution import peek_class, peek_field
from samovar.vm.linking.subtypes import is_subtype
from samovar.vm.natives.boxing import load_primitive, unbox, value_offset
from samovar.vm.value_classes.forms import usage

SHORT_INITIALIZATION = 100  # Classes initialized in the course of one.
BINDINGS = tuple(Binding[dispatch.name] for dispatch in Dispatch)


def ask(question: int, subject: int, first: int, second: int) -> None:
    """Leave the answer in `answer`. Its text may lie in scratch memory."""
    answer.clear()
    match question:
        case Question.DESCRIBE_CLASS:
            descriptions.describe_class(handles.klass(subject))
        case Question.DESCRIBE_METHOD:
            descriptions.describe_method(handles.method(subject))
        case Question.DESCRIBE_OBJECT:
            descriptions.describe_object(handles.object(subject))
        case Question.CODE:
            descriptions.describe_code(handles.method(subject))
        case Question.HAS_VALUES:
            answer.add_numbers(usage.has_begun)
        case Question.CELLS:
            tell_cells(handles.klass(subject))
        case Question.FLAT:
            tell_flat(handles.klass(subject), first)
        case Question.TWIN:
            tell_twin(handles.method(subject))
        case Question.ACCESSOR:
            tell_accessor(first)
        case Question.SOURCE:
            descriptions.describe_source(handles.method(subject))
        case Question.PROFILE:
            descriptions.describe_profile(handles.method(subject))
            if is_saving():
                add_saved_profile(handles.method(subject))
        case Question.LATE_CLASS if is_late(handles.klass(subject), answer.request):
            answer.add_numbers(1)
        case Question.WELL_KNOWN:
            answer.add_class(CLASS.peek() if first == WellKnown.CLASS else primitive_array_class(Kind(first)))
        case Question.CLASS:
            answer.add_class_if_known(peek_class(handles.klass(subject).pool, first))
        case Question.ARRAY_CLASS:
            answer.add_class_if_known(handles.klass(subject).array_class)
        case Question.INITIALIZING if handles.klass(subject).state == State.INITIALIZING:
            answer.add_numbers(1)
        case Question.INITIALIZED if handles.klass(subject).is_initialized:
            answer.add_numbers(1)
        case Question.FIELD:
            tell_field(handles.method(subject), first, second)
        case Question.FIELD_TYPE:
            tell_type(handles.klass(subject), handles.klass(subject).fields[first].descriptor.text)
        case Question.ARGUMENT_TYPE:
            tell_argument_type(handles.method(subject), first)
        case Question.CONSTANT:
            tell_constant(handles.klass(subject), first)
        case Question.CALL:
            tell_call(handles.method(subject), first)
        case Question.SELECT:
            answer.add_method_if_known(peek_selection(handles.klass(subject), handles.method(first)))
        case Question.READ:
            tell_value(handles.object(subject), first, Kind(second))
        case Question.HANDLE_TARGET:
            named = handles.object(subject)
            answer.add_method_if_known(form_target(named) if first == Linker.INVOKE_BASIC else member_target(named))
        case Question.HANDLE_LAYOUT:
            answer.add_numbers(FORM.offset(), VM_ENTRY.offset(), VM_TARGET.offset())
        case Question.UNIQUE_TARGET:
            answer.add_method_if_known(unique_target(handles.klass(subject), handles.method(first)))
        case Question.CALL_SITE_TARGET:
            answer.add_object(call_site_target(handles.object(subject)))


def is_late(klass: Class, request: Request) -> bool:
    """A method's own constants matter most, so it waits for the end of its own class's initializer, if that is near."""
    horizon = request.horizon + (SHORT_INITIALIZATION if is_subtype(request.method.holder, klass) else 0)
    return klass.is_initialized and request.horizon != 0 and not runs_no_initializer(klass, horizon)


def tell_field(caller: Method, index: int, opcode: int) -> None:
    field = peek_field(caller, index, opcode)
    if field is not None:
        answer.add_class(field.holder)
        traits = descriptions.traits_of(field) | (MemberTrait.NONE if field.flat is None else MemberTrait.FLAT)
        answer.add_numbers(field.offset, field.kind, field.flags, traits, field.index)
        answer.text = field.name.text


def tell_type(holder: Class, descriptor: str) -> None:
    name = lookup(class_name_of(descriptor)) if kind_of(descriptor) == Kind.REFERENCE else None
    if name is not None:
        answer.add_class_if_known(find_loaded(name, holder.loader))


def tell_argument_type(method: Method, wanted: int) -> None:
    if wanted == RESULT:
        tell_type(method.holder, result_of(method.descriptor))
    for position, descriptor in enumerate(parameters(method.descriptor.text)):
        if position == wanted:
            tell_type(method.holder, descriptor)


def tell_number(kind: Kind, bits: int) -> None:
    answer.add_object(NULL)
    answer.add_numbers(kind, bits)


def tell_object(ref: Ref) -> None:
    answer.add_object(ref)
    answer.add_numbers(Kind.REFERENCE, 0)


def tell_value(holder: Ref, offset: int, kind: Kind) -> None:
    if kind == Kind.REFERENCE:
        tell_object(load_ref_volatile(holder, offset))
    else:
        tell_number(kind, int(load_primitive(kind, field_at(u8, holder, offset))))


def tell_constant(holder: Class, index: int) -> None:
    pool = holder.pool
    tag = pool.tag_at(index)
    if tag == Tag.INTEGER or tag == Tag.FLOAT:
        tell_number(Kind.INT if tag == Tag.INTEGER else Kind.FLOAT, pool.int_at(index))
    elif tag == Tag.LONG or tag == Tag.DOUBLE:
        tell_number(Kind.LONG if tag == Tag.LONG else Kind.DOUBLE, pool.long_at(index))
    elif tag == Tag.CLASS:
        klass = peek_class(holder.pool, index)
        if klass is not None:
            tell_object(klass.mirror)
    elif (root := peek_constant(holder.pool, index)) is not None:
        kind = kind_of(pool.member_descriptor_at(index).text) if tag == Tag.DYNAMIC else Kind.REFERENCE
        if tag == Tag.DYNAMIC and is_saving() and not holder.loader.is_boot:
            answer.add_object(root.get())
            answer.add_numbers(kind, value_offset(kind), 1)
        elif kind == Kind.REFERENCE:
            tell_object(root.get())
        else:
            tell_number(kind, int(unbox(root.get(), kind)))


def tell_call(caller: Method, bci: int) -> None:
    site = peek_call_site(caller, bci)
    if site is not None:
        answer.add_method(site.target)
        answer.add_class(site.referenced)
        answer.add_class(site.receiver_check)
        answer.add_object(NULL if site.appendix is None else site.appendix.get())
        answer.add_numbers(BINDINGS[site.dispatch])


def write_fact(message: Words, question: int, subject: int, first: int = 0, second: int = 0) -> None:
    message.append(question)
    message.append(subject)
    message.append(first)
    message.append(second)
    with scratch_scope():
        ask(question, subject, first, second)
        answer.write(message)


def write_descriptions(message: Words) -> None:
    """Describe every handle that the compiler has not been told about."""
    while handles.described_metadata < len(handles.metadata):
        handles.described_metadata += 1
        handle = 2 * handles.described_metadata
        write_fact(message, Question.DESCRIBE_METHOD if handles.is_method(handle) else Question.DESCRIBE_CLASS, handle)
    while handles.described_objects < len(handles.objects):
        handles.described_objects += 1
        write_fact(message, Question.DESCRIBE_OBJECT, -handles.described_objects)


def write_answers(message: Words, questions: Words) -> None:
    for start in range(0, len(questions), QUESTION_WORDS):
        write_fact(message, questions[start], questions[start + 1], questions[start + 2], questions[start + 3])
    write_descriptions(message)
