"""Where options come from: the launcher, two variables of the environment, and the files that options name."""

from __future__ import annotations

from samovar.lowlevel import List, keep, libc, local, scratch_array, text_at, text_of, u8, write_text
from samovar.vm.launch.files import read_file
from samovar.vm.launch.refusals import refuse

BLANKS = " \t\n\r\f\v"
OPTIONS_FILE, FLAGS_FILE = "-XX:VMOptionsFile=", "-XX:Flags="


def gather_options(given: List[str], found: List[str]) -> None:
    """In the order in which they take effect. They last for good. Raises Refusal."""
    add_environment_options("JAVA_TOOL_OPTIONS", found)
    for option in given:
        add_option(keep(option), found)
    add_environment_options("_JAVA_OPTIONS", found)
    for position in reversed(range(len(found))):
        if found[position].startswith(FLAGS_FILE):
            insert_flags(found.pop(position).removeprefix(FLAGS_FILE), found)
            return


def add_environment_options(variable: str, found: List[str]) -> None:
    if text := text_at(libc.getenv(variable)):
        write_text(libc.STDERR, f"Picked up {variable}: {text}\n")
        with local(List[str]) as words:
            split_words(text, variable, words)
            for word in words:
                add_option(word, found)


def add_option(option: str, found: List[str]) -> None:
    if not option.startswith(OPTIONS_FILE):
        found.append(option)
        return
    path = option.removeprefix(OPTIONS_FILE)
    start = len(found)
    split_words(content_of(path, f"Could not open options file '{path}'"), path, found)
    if any(word.startswith(OPTIONS_FILE) for word in found.span[start:]):
        raise refuse(f"A VM options file may not refer to a VM options file, as '{path}' does.")


def insert_flags(path: str, found: List[str]) -> None:
    """Such a file leaves out each `-XX:`, and any other option wins over it."""
    with local(List[str]) as words:
        split_words(content_of(path, f"Could not open settings file {path}"), path, words, has_comments=True)
        for position, word in enumerate(words):
            found.insert(position, keep(f"-XX:{word}"))


def content_of(path: str, complaint: str) -> str:
    text = read_file(path)
    if text is None:
        raise refuse(complaint)
    if "\0" in text:
        raise refuse(f"{path} has zero bytes, as UTF-16 does. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def split_words(text: str, source: str, words: List[str], has_comments: bool = False) -> None:
    """Blanks separate them, except within quotes. A comment runs from a word that starts with # to the line's end."""
    word = scratch_array(u8, len(text) + 1)
    length = 0
    quote = ""
    is_comment = False
    for character in f"{text}\n":
        if is_comment or (has_comments and character == "#" and length == 0 and not quote):
            is_comment = character not in "\r\n"
        elif character == quote:
            quote = ""
        elif not quote and character in "'\"":
            quote = character
        elif quote or character not in BLANKS:
            word[length] = ord(character)
            length += 1
        elif length:
            words.append(keep(text_of(word, length)))
            length = 0
    if quote:
        raise refuse(f"Unmatched quote in {source}")
