"""Text that is gathered while the world may be stopped, and sent afterwards."""

from __future__ import annotations

from samovar.lowlevel import List, bytes_of, copy_bytes, text_of, u8


def add_text(report: List[u8], text: str) -> None:
    start = len(report)
    if start + len(text) > report.capacity:
        report.reserve(2 * (start + len(text)))
    report.length = start + len(text)
    copy_bytes(report.span.start + start, bytes_of(text), len(text))


def text_in(report: List[u8]) -> str:
    return text_of(report.span.start, len(report))
