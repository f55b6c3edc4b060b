"""Reading the annotations that instruct the VM.

No format check covers annotations, so this reader stops quietly at anything malformed.
"""

from __future__ import annotations

from samovar.lowlevel import Address, Span, u8
from samovar.vm.classfile.constants import ConstantPool, Tag, u2_at
from samovar.vm.classfile.members import VALUE_TRAITS, Trait
from samovar.vm.classfile.symbols import known_symbol

DEEPEST_NESTING = 32

_ANNOTATIONS = tuple(
    (known_symbol(f"L{name};"), trait)
    for name, trait in {
        "jdk/internal/vm/annotation/ForceInline": Trait.FORCE_INLINE,
        "jdk/internal/vm/annotation/IntrinsicCandidate": Trait.INTRINSIC_CANDIDATE,
        "jdk/internal/vm/annotation/Stable": Trait.STABLE,
        "jdk/internal/vm/annotation/Hidden": Trait.HIDDEN,
        "jdk/internal/vm/annotation/DontInline": Trait.DONT_INLINE,
        "jdk/internal/vm/annotation/Contended": Trait.CONTENDED,
        "jdk/internal/vm/annotation/ReservedStackAccess": Trait.RESERVED_STACK_ACCESS,
        "jdk/internal/reflect/CallerSensitive": Trait.CALLER_SENSITIVE,
        "jdk/internal/misc/ScopedMemoryAccess$Scoped": Trait.SCOPED,
        "java/lang/invoke/LambdaForm$Compiled": Trait.LAMBDA_FORM,
        "samovar/ValueClass": Trait.VALUE_CLASS,
        "samovar/LooselyConsistent": Trait.LOOSELY_CONSISTENT,
        "samovar/NullRestricted": Trait.NULL_RESTRICTED,
    }.items()
)


def traits_in(pool: ConstantPool, annotations: Span[u8], is_privileged: bool) -> Trait:
    """The traits that a RuntimeVisibleAnnotations attribute declares."""
    traits = Trait.NONE
    position = annotations.start + 2
    end = annotations.start + len(annotations)
    while end - position >= 4 and pool.has(u2_at(position), Tag.UTF8):
        annotation = pool.symbol_at(u2_at(position))
        for descriptor, trait in _ANNOTATIONS:
            if annotation is descriptor:
                traits |= trait
        position = _skip_annotation(position, end, 0)
    return traits if is_privileged else traits & VALUE_TRAITS


def _skip_annotation(position: Address, end: Address, depth: int) -> Address:
    if end - position < 4:
        return end
    pairs = u2_at(position + 2)
    position += 4
    while pairs and position < end:
        position = _skip_value(position + 2, end, depth)
        pairs -= 1
    return position


def _skip_value(position: Address, end: Address, depth: int) -> Address:
    """Skip an element value (JVMS 4.7.16.1)."""
    if end - position < 3 or depth > DEEPEST_NESTING:
        return end
    tag = position[0]
    if tag == ord("@"):
        return _skip_annotation(position + 1, end, depth + 1)
    if tag == ord("e"):
        return position + 5
    remaining = u2_at(position + 1) if tag == ord("[") else 0
    position += 3
    while remaining and position < end:
        position = _skip_value(position, end, depth + 1)
        remaining -= 1
    return position
