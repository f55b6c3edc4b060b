"""java.lang.IdentityException, which JDK 25's class library lacks. Its class file is written when the VM is built."""

from __future__ import annotations

from samovar.lowlevel import Span, build_time, static_array, u8
from samovar.spec.class_writer import ClassWriter, counted, numbers
from samovar.spec.modifiers import ACC_PUBLIC, ACC_SUPER
from samovar.spec.opcodes import Op
from samovar.vm.classfile.symbols import known_symbol
from samovar.vm.value_classes.identity import IDENTITY_EXCEPTION

SUPERCLASS = "java/lang/RuntimeException"
PARAMETER_LISTS = ((), ("String",), ("Throwable",), ("String", "Throwable"))


@build_time
def _class_file() -> bytes:
    """A RuntimeException with the four usual constructors."""
    writer = ClassWriter()
    methods = []
    for parameters in PARAMETER_LISTS:
        descriptor = f"({''.join(f'Ljava/lang/{kind};' for kind in parameters)})V"
        words = 1 + len(parameters)
        code = bytes([*range(Op.ALOAD_0, Op.ALOAD_0 + words), Op.INVOKESPECIAL])
        code += numbers(writer.method(SUPERCLASS, "<init>", descriptor)) + bytes([Op.RETURN])
        body = writer.attribute("Code", numbers(words, words, 0, len(code)) + code + numbers(0, 0))
        methods.append(numbers(ACC_PUBLIC, writer.text("<init>"), writer.text(descriptor)) + counted([body]))
    return writer.finish(ACC_PUBLIC | ACC_SUPER, [IDENTITY_EXCEPTION, SUPERCLASS], methods, [])


NAME = known_symbol(IDENTITY_EXCEPTION)
_CONTENT = tuple(_class_file())
_content = static_array(u8, _CONTENT)


def class_file() -> Span[u8]:
    return Span[u8](_content, len(_CONTENT))
