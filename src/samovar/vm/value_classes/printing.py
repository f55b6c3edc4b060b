"""-XX:+PrintFieldLayout."""

from __future__ import annotations

from samovar.lowlevel import libc, write_text
from samovar.spec.layout import KIND_SHIFTS
from samovar.vm.classfile.descriptors import source_type
from samovar.vm.launch.flags import flag
from samovar.vm.linking.classes import Class
from samovar.vm.value_classes.forms import Flat
from samovar.vm.value_classes.shapes import flat_element

PRINT_LAYOUT = flag("PrintFieldLayout", False, "Print the layout of each class outside the JDK as it is loaded.")


def _flat_text(flat: Flat) -> str:
    nulls = f"null marker at +{flat.form.marker}" if flat.is_nullable else "null-free"
    return f"flat, {'atomic' if flat.is_atomic else 'non-atomic'}, {nulls}"


def print_layout(klass: Class) -> None:
    text = f"Layout of {'value ' if klass.value is not None else ''}class {klass}: {klass.instance_size} bytes\n"
    for offset in range(klass.instance_size):
        for ancestor in klass.lineage():
            for field in ancestor.fields:
                if field.offset == offset and not field.is_static:
                    size = 1 << KIND_SHIFTS[field.kind] if field.flat is None else field.flat.size
                    text += f"  @{offset} {source_type(field.descriptor.text)} {field.name}: {size} bytes"
                    text += "\n" if field.flat is None else f", {_flat_text(field.flat)}\n"
    if klass.value is not None and not klass.is_abstract:
        element = flat_element(klass)
        text += f"  in arrays: {'references' if element is None else f'{element.size} bytes, {_flat_text(element)}'}\n"
    write_text(libc.STDOUT, text)
