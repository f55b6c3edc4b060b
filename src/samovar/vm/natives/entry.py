"""Decorators that let C code and Java code call an ordinary subset function. Each returns the function unchanged.

Its annotations say how values are converted:

| Annotation | From C | From Java |
|---|---|---|
| `Ref` | a JNI reference | a reference |
| `Class`, `Class \\| None` | a `jclass` | a `java.lang.Class`; null is a NullPointerException unless it may be None |
| `bool` | `jboolean` | `boolean` |
| `str` (parameters only) | a C string; null is empty | |
| `i32`, `int`, `f32`, `float`, … | as they are | `int`, `long`, `float`, `double`, … |
| a pointer or a struct | as it is | a `long` |
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, get_type_hints

from samovar.lowlevel import (
    NULL,
    Address,
    Ptr,
    Ref,
    Variadic,
    build_time,
    c_callable,
    cold,
    export,
    f32,
    i8,
    i16,
    i32,
    inline,
    reinterpret,
    scratch_mark,
    scratch_release,
    scratch_scope,
    signature,
    text_at,
    u8,
    u16,
    u32,
    u64,
    zero,
)
from samovar.vm.exceptions import Thrown, null_pointer, take_exception
from samovar.vm.linking.classes import Class, class_of_mirror
from samovar.vm.natives.binding import Builtin
from samovar.vm.natives.handles import Handle, local_handle, resolve_handle
from samovar.vm.threads.safepoints import resume_running, stop_running
from samovar.vm.threads.thread import Activity, Thread, current_thread
from samovar.vm.values import as_bool, as_double, as_float, as_ref, float_word, word_of

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Converter = Callable[..., Any]

NOTHING = type(None)
INTEGERS = (i8, u8, i16, u16, i32, u32, int, u64)


@build_time
def types_of(function: Callable[..., Any]) -> tuple[list[Any], Any]:
    """The annotations of the parameters, and of the result."""
    hints = get_type_hints(function, include_extras=True)
    result = hints.pop("return")
    return list(hints.values()), None if result is NOTHING else result


@build_time
def named_after(function: Callable[..., Any], wrapper: F, suffix: str) -> F:
    """Make a wrapper recognisable in a debugger or a profile."""
    wrapper.__name__ = f"{function.__name__}_{suffix}"
    wrapper.__qualname__ = f"{function.__qualname__}_{suffix}"
    return wrapper


@inline
def required(obj: Ref) -> Ref:
    if not obj:
        raise null_pointer()
    return obj


def required_class(mirror: Ref) -> Class:
    return class_of_mirror(required(mirror))


@inline
def optional_class(mirror: Ref) -> Class | None:
    return class_of_mirror(mirror) if mirror else None


@inline
def mirror_or_null(klass: Class | None) -> Ref:
    return klass.mirror if klass is not None else NULL


@inline
def unchanged(_thread: Thread, value: T) -> T:
    return value


@inline
def class_from_c(thread: Thread, handle: Handle) -> Class:
    return required_class(resolve_handle(thread, handle))


@inline
def optional_class_from_c(thread: Thread, handle: Handle) -> Class | None:
    return optional_class(resolve_handle(thread, handle))


@inline
def class_to_c(thread: Thread, klass: Class | None) -> Handle:
    return local_handle(thread, mirror_or_null(klass))


@inline
def bool_from_c(_thread: Thread, value: u8) -> bool:
    return value != 0


@inline
def bool_to_c(_thread: Thread, value: bool) -> u8:
    return 1 if value else 0


@inline
def text_from_c(_thread: Thread, start: Address) -> str:
    return text_at(start) if start else ""


class Crossing(NamedTuple):
    """How a type crosses the boundary with C."""

    c_type: Any
    from_c: Converter
    to_c: Converter


CROSSINGS: dict[Any, Crossing] = {
    Ref: Crossing(Handle, resolve_handle, local_handle),
    Class: Crossing(Handle, class_from_c, class_to_c),
    Class | None: Crossing(Handle, optional_class_from_c, class_to_c),
    bool: Crossing(u8, bool_from_c, bool_to_c),
    str: Crossing(Address, text_from_c, unchanged),
}


@build_time
def crossing_of(kind: Any) -> Crossing:
    return CROSSINGS.get(kind, Crossing(kind, unchanged, unchanged))


@cold
def leave_pending(thread: Thread) -> None:
    """Hand the exception in flight to the native code that called."""
    thread.pending_exception = take_exception()


@build_time
def converting(function: Converter, returning: Crossing | None = None) -> tuple[Converter, list[Any], Any]:
    """A function of a thread and of C's values that calls `function`; and the C types of its parameters and result.

    It must not be @inline. Its references need a root frame, which a thread may link and unlink only while RUNNING.
    """
    parameters, result = types_of(function)
    c_parameters = [crossing_of(kind).c_type for kind in parameters]
    converters = tuple(crossing_of(kind).from_c for kind in parameters)
    c_result, _, to_c = returning or crossing_of(result)
    returns_value = result is not None

    @signature(c_parameters, c_result)
    def converted(thread: Thread, *args: Any) -> Any:
        value = function(*[convert(thread, arg) for convert, arg in zip(converters, args, strict=True)])
        if returns_value:
            return to_c(thread, value)

    return named_after(function, converted, "converted"), c_parameters, c_result


@build_time
def c_entry(
    function: Converter, env: bool = True, failure: int = 0, variadic: bool = False, returning: Crossing | None = None
) -> Converter:
    """A C function that enters the VM and calls `function`. If that raises, it returns `failure`, or null.

    With `env`, a JNIEnv precedes the parameters. With `variadic`, the last one, a `VaList`, is C's `...`.
    `returning` overrides the conversion of the result.
    """
    converted, c_parameters, c_result = converting(function, returning)
    if variadic:
        c_parameters[-1] = Variadic
    returns_value = c_result is not None

    def with_env(thread: Thread, *args: Any) -> Any:
        resume_running(thread)
        mark = scratch_mark()
        try:
            return converted(thread, *args)
        except Thrown:
            leave_pending(thread)
            if returns_value:
                return failure if failure != 0 else zero(c_result)
        finally:
            scratch_release(mark)
            stop_running(thread, Activity.NATIVE)

    def without_env(*args: Any) -> Any:
        return with_env(current_thread(), *args)

    signature(c_parameters, c_result)(named_after(function, with_env, "from_c"))
    signature(c_parameters, c_result)(named_after(function, without_env, "from_c_without_env"))
    return c_callable(with_env if env else without_env)


@build_time
def jvm_entry(name: str, env: bool = True) -> Callable[[F], F]:
    """Export a function that runs in the VM. Leave the JNIEnv out of its parameters; say `env=False` if C has none."""

    def decorate(function: F) -> F:
        export(name)(c_entry(function, env))
        return function

    return decorate


@build_time
def jvm_leaf(name: str) -> Callable[[F], F]:
    """Export a function that any thread may call, attached or not. It cannot use a Ref or raise.

    Its parameters are exactly C's, so it names a JNIEnv if there is one.
    """

    def decorate(function: F) -> F:
        converted, c_parameters, c_result = converting(function)

        @signature(c_parameters, c_result)
        def leaf(*args: Any) -> Any:
            with scratch_scope():
                return converted(zero(Thread), *args)

        export(name)(named_after(function, leaf, "from_c"))
        return function

    return decorate


@inline
def from_word(kind: type[T], word: u64) -> T:
    if kind is Ref:
        return as_ref(word)  # type: ignore[return-value]
    if kind is bool:
        return as_bool(word)  # type: ignore[return-value]
    if kind is f32:
        return as_float(word)  # type: ignore[return-value]
    if kind is float:
        return as_double(word)  # type: ignore[return-value]
    if kind in INTEGERS:
        return kind(word)  # type: ignore[call-arg]
    return reinterpret(kind, word)


@inline
def class_from_word(word: u64) -> Class:
    return required_class(as_ref(word))


@inline
def optional_class_from_word(word: u64) -> Class | None:
    return optional_class(as_ref(word))


@inline
def class_word(klass: Class | None) -> u64:
    return word_of(mirror_or_null(klass))


@build_time
def word_reader(kind: Any) -> Converter:
    if kind is Class:
        return class_from_word
    if kind == Class | None:
        return optional_class_from_word

    @inline
    @signature([u64], kind)
    def read(*word: u64) -> Any:
        return from_word(kind, word[0])

    return read


WORD_WRITERS: dict[Any, Converter] = {f32: float_word, Class: class_word, Class | None: class_word}

BUILTINS: dict[str, Builtin] = {}  # By `java/lang/Object.hashCode()I`.


@build_time
def native(class_name: str, name: str, descriptor: str) -> Callable[[F], F]:
    """Implement a native method of a boot class, with no JNI transition. It wins over any library's.

    The function's parameters are the receiver, unless the method is static, and then the method's.
    """

    def decorate(function: F) -> F:
        parameters, result = types_of(function)
        readers = tuple(word_reader(kind) for kind in parameters)
        write = WORD_WRITERS.get(result, word_of)
        returns_value = result is not None

        def builtin(words: Ptr[u64]) -> u64:
            if returns_value:
                return write(function(*[read(words[at]) for at, read in enumerate(readers)]))  # type: ignore[no-any-return]
            function(*[read(words[at]) for at, read in enumerate(readers)])
            return u64(0)

        key = f"{class_name}.{name}{descriptor}"
        if key in BUILTINS:
            raise ValueError(f"{key} is implemented twice")
        BUILTINS[key] = named_after(function, builtin, "from_java")
        return function

    return decorate
