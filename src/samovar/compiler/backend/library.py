"""A step of the build: cuts the IR of the VM's snippets into templates, and finds what they use in the library.

Inlining text costs a compilation almost nothing, and needs no inliner in LLVM's pipeline.
"""

import json
import re
from pathlib import Path

from samovar.compiler.backend.llvm import Llvm
from samovar.compiler.backend.objects import UNDEFINED, ElfFile
from samovar.compiler.backend.snippets import FILE_NAME, Template, alias_tag
from samovar.spec.intrinsics import FOR_BYTECODE, Effect
from samovar.targets import code_generation, machine

# What a snippet touches besides its thread. One that is not here may touch anything.
ALIAS_CLASSES = {
    "after_field_store": "cards",
    "after_element_store": "cards",
    "has_primary_super": "metadata",
    "has_secondary_super": "metadata",
    "is_subtype": "metadata",
    "vtable_entry": "metadata",
    "mirror_of": "metadata",
    "must_poll": "thread",
}
# The calls of these touch nothing that compiled code can see.
UNSEEN_CALLS = {
    "before_store",
    "keep_alive",
    *(each.snippet for each in FOR_BYTECODE.values() if each.effect is Effect.NONE),
}

NAME = r'(?:"[^"]*"|[-\w.$]+)'
DEFINITION = re.compile(rf"^define (.*?)@({NAME})\((.*)\).*\{{\n((?:.*\n)*?)\}}$", re.MULTILINE)
DECLARATION = re.compile(rf"^(?:declare .*?@({NAME})\(.*|@({NAME}) = .*)$", re.MULTILINE)
ATTRIBUTES = re.compile(r"^attributes (#\d+) = \{(.*)\}$", re.MULTILINE)
WEIGHTS = re.compile(r'^(!\d+) = (!\{!"branch_weights".*)$', re.MULTILINE)
ATTACHMENT = re.compile(r",? !([\w.]+) (!\d+)")
LOCAL = re.compile(rf"%({NAME})")
LABEL = re.compile(rf"({NAME}):$")
ACCESS = re.compile(rf"(?:= load|^store) .*ptr (%{NAME}|@{NAME}|getelementptr .*\))(?: \w+)?, align")
RELAXED_LOAD = re.compile(r"load atomic (.*) monotonic,")
OFFSET = re.compile(rf"(%{NAME}) = getelementptr .*?ptr (%{NAME}),")
VALUE_TYPE = re.compile(r"\b(void|ptr|float|double|i\d+)\b")
KEPT_ATTRIBUTES = re.compile(r"\b(?:cold|noreturn|nounwind)\b")


def prepare_snippets(folder: Path) -> None:
    """Read the folder's snippets.ll and libjvm.so, and write what `Snippets` loads."""
    module = Module(Llvm(machine(), for_host=False).simplified((folder / "snippets.ll").read_text()))
    templates = dict(module.template(*found.groups()) for found in DEFINITION.finditer(module.text))
    symbols = ElfFile((folder / "libjvm.so").read_bytes()).symbols()
    used = {*module.declarations, *code_generation().library_symbols}
    offsets = {name: value for name, section, value in symbols if name in used and section != UNDEFINED}
    if missing := [name for name in used if name not in offsets and not name.startswith("llvm.")]:
        raise LookupError(f"a snippet uses {', '.join(missing)}, which the library does not define")
    (folder / FILE_NAME).write_text(json.dumps({"machine": machine().name, "templates": templates, "offsets": offsets}))


def unquoted(name: str) -> str:
    return name.strip('"')


def escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


class Module:
    def __init__(self, text: str) -> None:
        self.text = text
        self._attributes = {
            group: " ".join(KEPT_ATTRIBUTES.findall(words)) for group, words in ATTRIBUTES.findall(text)
        }
        self._weights = dict(WEIGHTS.findall(text))
        self.declarations = {
            unquoted(found[1] or found[2]): self._declaration(found[0]) for found in DECLARATION.finditer(text)
        }

    def _declaration(self, line: str) -> str:
        """Whatever a snippet uses lies in the library, near the code cache."""
        line = re.sub(r"\b(?:dso_local|hidden|protected|local_unnamed_addr) ", "", self._standalone(line))
        return re.sub(r"^declare|= external", r"\g<0> hidden", line)

    def _standalone(self, line: str) -> str:
        """The line without its references to the module's attribute groups and metadata."""
        line = re.sub(r"#\d+", lambda group: self._attributes[group[0]], line)
        return ATTACHMENT.sub(
            lambda found: f", !prof {self._weights[found[2]]}" if found[2] in self._weights else "", line
        )

    def template(self, prefix: str, qualified_name: str, parameter_text: str, body: str) -> tuple[str, Template]:
        name = unquoted(qualified_name).rpartition(".")[2]
        parameters = LOCAL.findall(parameter_text)
        types = [VALUE_TYPE.findall(part)[0] for part in re.split(rf"%{NAME}", parameter_text)[:-1]]
        context = unquoted(parameters[0]).partition(".")[0] if parameters else ""
        context = context if context in ("thread", "mutator") else ""
        lines = [self._standalone(line.partition(" ; ")[0]).strip() for line in body.splitlines()]
        lines = [line for line in lines if line and not line.startswith("#dbg")]
        has_label = LABEL.match(lines[0])
        entry = lines.pop(0)[:-1] if has_label else str(sum(parameter.isdigit() for parameter in parameters))
        lines = annotated(name, lines, {f"%{parameters[0]}"} if context else set())
        lines, last_label, result = ending_in_return(lines)
        names = {parameter: f"{{{position}}}" for position, parameter in enumerate(parameters)} | {entry: "%{here}"}

        def renamed(line: str) -> str:
            if LABEL.match(line):
                return "{p}" + plain(line[:-1]) + ":"
            return LOCAL.sub(lambda found: names.get(found[1]) or "%{p}" + plain(found[1]), escaped(line))

        used = dict.fromkeys(unquoted(symbol) for symbol in re.findall(rf"@({NAME})", body))
        declarations = [self.declarations.get(symbol, "") for symbol in used if not symbol.startswith("llvm.")]
        text, result_type = "\n".join(map(renamed, lines)), VALUE_TYPE.findall(prefix)[-1]
        return name, Template(text, renamed(result), plain(last_label), context, types, result_type, declarations)


def plain(name: str) -> str:
    return re.sub(r"[^-\w.$]", "_", name)


def annotated(snippet: str, lines: list[str], in_thread: set[str]) -> list[str]:
    """Tell LLVM which accesses cannot touch Java's heap."""
    result = []
    for line in lines:
        suffix = ""
        if (offset := OFFSET.match(line)) and offset[2] in in_thread:
            in_thread.add(offset[1])
        elif access := ACCESS.search(line):
            alias_class = "thread" if access[1] in in_thread else ALIAS_CLASSES.get(snippet)
            suffix = f", !tbaa {alias_tag(alias_class)}" if alias_class else ""
            # LLVM folds a volatile load into a comparison, and moves other accesses past it. It does neither if atomic.
            line = RELAXED_LOAD.sub(r"load volatile \1,", line) if alias_class == "thread" else line
        elif snippet in UNSEEN_CALLS and re.search(r"\bcall ", line):
            suffix = " memory(inaccessiblemem: readwrite)"
        result.append(line.replace("tail call ", "call ") + suffix)
    return result


def ending_in_return(lines: list[str]) -> tuple[list[str], str, str]:
    """Move the one block that returns to the end, without its `ret`. Give the lines, its label, and the result."""
    (end,) = [position for position, line in enumerate(lines) if line.startswith("ret ")]
    start = max((position for position in range(end) if LABEL.match(lines[position])), default=0)
    label = LABEL.match(lines[start])
    result = "".join(lines[end].split(" ", 2)[2:])
    return lines[:start] + lines[end + 1 :] + lines[start:end], label[1] if label else "", result
