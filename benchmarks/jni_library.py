"""The native half of programs/Jni.java."""

from benchmarks.libraries import Env, call, main
from samovar.lowlevel import Address, c_string, export, i32, local_array, reinterpret, scratch_scope, variable
from samovar.spec.jni import SLOTS

ELEMENTS = 4

next_method, step_field = variable(int), variable(int)


@export("Java_Jni_findMembers")
def find_members(env: Env, klass: int) -> None:
    with scratch_scope():
        next_method.value = call(env, SLOTS["GetMethodID"], klass, int(c_string("next")), int(c_string("(I)I")))
        step_field.value = call(env, SLOTS["GetFieldID"], klass, int(c_string("step")), int(c_string("I")))


@export("Java_Jni_add")
def add(_env: Env, _klass: int, left: i32, right: i32) -> i32:
    return left + right


@export("Java_Jni_scale")
def scale(_env: Env, _this: int, _unused: int, value: float, factor: int) -> float:
    return value * float(factor)


@export("Java_Jni_callBack")
def call_back(env: Env, this: int, count: i32) -> i32:
    value = 0
    for _ in range(count):
        value = i32(call(env, SLOTS["CallIntMethod"], this, next_method.value, value))
        if call(env, SLOTS["ExceptionCheck"]) & 1:
            break
    return value


@export("Java_Jni_inspect")
def inspect(env: Env, this: int, numbers: int, text: int) -> i32:
    first = local_array(i32, ELEMENTS)
    call(env, SLOTS["GetIntArrayRegion"], numbers, 0, ELEMENTS, int(first))
    letters = call(env, SLOTS["GetStringUTFChars"], text)
    total = first[0] + first[ELEMENTS - 1] + reinterpret(Address, letters)[0]
    call(env, SLOTS["ReleaseStringUTFChars"], text, letters)
    return total + call(env, SLOTS["GetIntField"], this, step_field.value)


if __name__ == "__main__":
    main()
