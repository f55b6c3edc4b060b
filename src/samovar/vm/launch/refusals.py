"""Telling the user what is wrong with their options, in the words and on the streams that `java` uses."""

from __future__ import annotations

from typing import NoReturn

from samovar.lowlevel import Error, libc, write_text


class Refusal(Error):
    """The VM will not start, and has said why."""


def refuse(message: str) -> Refusal:
    write_text(libc.STDERR, f"{message}\n")
    return Refusal()


def refuse_unsupported(option: str, what: str) -> Refusal:
    return refuse(f"Unsupported option: {option} (samovar has no {what})")


def fail_initialization(message: str) -> NoReturn:
    write_text(libc.STDOUT, f"Error occurred during initialization of VM\n{message}\n")
    libc.exit(1)


def warn(message: str) -> None:
    write_text(libc.STDERR, f"samovar warning: {message}\n")
