"""Skipping the checks of the classes that an earlier run of the application verified.

A *proof* is the verifier's premises, under a hash of the class's bytes. An application's proofs are one record, which
the loader thread reads. Until it has, classes are checked as usual.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Dict,
    Inline,
    Mutex,
    Ptr,
    Struct,
    align_up,
    bytes_of,
    copy_bytes,
    keep,
    local,
    reinterpret,
    size_of,
    static,
    text_of,
    u8,
)
from samovar.vm.code.saved.hashing import combine, hash_text
from samovar.vm.code.saved.settings import is_saving
from samovar.vm.code.saved.shelf import shelf
from samovar.vm.code.saved.store import ALIGNMENT, Buffer
from samovar.vm.launch.flags import flag
from samovar.vm.launch.options import MIB, options

USE_PROOFS = flag("UseSavedVerification", True, "Skip the checks of a class that an earlier run verified.")

PROOFS = 2  # The record's subject.
LARGEST_SIZE = 8 * MIB  # Past this, the application starts afresh.
TOLERATED_CHANGE = 32  # The record is rewritten when it would grow by more than one part in this many.


class Proof(Struct):
    """The premises follow it. A key of zero ends the record."""

    key: int
    length: int

    @property
    def premises(self) -> str:
        return text_of(reinterpret(Ptr[u8], self) + size_of(Proof), self.length)

    @property
    def following(self) -> Proof:
        return reinterpret(Proof, bytes_of(self.premises) + align_up(self.length, ALIGNMENT))


class Proofs(Struct):
    lock: Inline[Mutex]
    by_key: Inline[Dict[int, str]]
    size: int
    saved_size: int
    saved: Inline[Buffer]

    def find(self, key: int) -> str | None:
        with self.lock:
            return self.by_key.get(key)

    def add(self, key: int, premises: str) -> None:
        with self.lock:
            if self.size < LARGEST_SIZE:
                self.by_key[key] = keep(premises)
            self.size += size_of(Proof) + len(premises)

    def read(self) -> None:
        if not shelf.read(PROOFS, shelf.application, self.saved):
            return
        proof = reinterpret(Proof, self.saved.content)
        with self.lock:
            self.size = 0  # What was verified before this point would be so again.
            while proof.key != 0:
                self.by_key[proof.key] = proof.premises
                self.size += size_of(Proof) + proof.length
                proof = proof.following
            self.saved_size = self.size

    def save(self) -> None:
        if (self.size - self.saved_size) * TOLERATED_CHANGE <= self.saved_size:
            return
        buffer = local(Buffer)
        with buffer.words:
            buffer.clear()
            with self.lock:
                if self.size < LARGEST_SIZE or self.saved_size == 0:
                    for key, premises in self.by_key.items():
                        proof = reinterpret(Proof, buffer.grow(size_of(Proof) + len(premises)))
                        proof.key, proof.length = key, len(premises)
                        copy_bytes(bytes_of(proof.premises), bytes_of(premises), len(premises))
            buffer.grow(size_of(Proof))
            shelf.write(PROOFS, False, buffer)


proofs = static(Proofs)


def keeps_proofs() -> bool:
    return is_saving() and USE_PROOFS.value


def proof_key(fingerprint: int, expected_name: str) -> int:
    """Of all that the checks depend on, apart from other classes. It is never zero."""
    return combine(fingerprint, hash_text(options.preview_enabled, expected_name)) | 1
