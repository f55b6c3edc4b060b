"""The jar of the annotations that declare value classes. Programs need it to compile, but not to run."""

import zipfile
from pathlib import Path

from samovar.spec.class_writer import ClassWriter, counted, numbers
from samovar.spec.versions import ANNOTATIONS_JAR

TARGETS = {"ValueClass": "TYPE", "LooselyConsistent": "TYPE", "NullRestricted": "FIELD"}
PUBLIC_ANNOTATION_INTERFACE = 0x2601


def write_annotations(home: Path) -> None:
    with zipfile.ZipFile(home / ANNOTATIONS_JAR, "w") as jar:
        for name, target in TARGETS.items():
            jar.writestr(zipfile.ZipInfo(f"samovar/{name}.class"), annotation_class(f"samovar/{name}", target))


def annotation_class(name: str, target: str) -> bytes:
    writer = ClassWriter()

    def type_named(simple_name: str) -> int:
        return writer.text(f"Ljava/lang/annotation/{simple_name};")

    def annotation(simple_name: str, value: bytes) -> bytes:
        return numbers(type_named(simple_name), 1, writer.text("value")) + value

    def constant(enumeration: str, member: str) -> bytes:
        return b"e" + numbers(type_named(enumeration), writer.text(member))

    retention = annotation("Retention", constant("RetentionPolicy", "RUNTIME"))
    targets = annotation("Target", b"[" + counted([constant("ElementType", target)]))
    attribute = writer.attribute("RuntimeVisibleAnnotations", counted([retention, targets]))
    names = [name, "java/lang/Object", "java/lang/annotation/Annotation"]
    return writer.finish(PUBLIC_ANNOTATION_INTERFACE, names, [], [attribute])
