"""One file of records, found by 64-bit keys, which any number of processes read and write at once.

    processor features | buckets of slots | records, in the order of their writing

Readers take no lock, and trust a record only if its checksum is right. A writer locks the file, appends a record, and
then points a slot at it. So a crash, a full disk or any other damage loses records, and can do no more.
"""

from __future__ import annotations

from samovar.lowlevel import (
    Address,
    Inline,
    List,
    Span,
    Struct,
    align_up,
    bytes_of,
    free,
    libc,
    local,
    local_array,
    new_array,
    reinterpret,
    scratch_array,
    size_of,
    text_at,
    u8,
    u32,
    u64,
)
from samovar.vm.code.saved import files
from samovar.vm.code.saved.files import flock, pwrite
from samovar.vm.code.saved.hashing import hash_bytes
from samovar.vm.launch.files import Status, read_status

FEATURES_SIZE = 4096
BUCKET_COUNT = 1 << 14
BUCKET_LENGTH = 32  # Enough for the records that fill the default limit.
ALIGNMENT = 8
LARGEST_RECORD = 1 << 26


class Slot(Struct):
    key: int
    position: u32  # In units of ALIGNMENT.
    size: u32

    @property
    def offset(self) -> int:
        return self.position * ALIGNMENT


class Seal(Struct):
    """Precedes a record's content."""

    checksum: int  # Of what follows.
    subject: int  # What the record is about. All the keys that lead to it are made from this.


BUCKET_SIZE = BUCKET_LENGTH * size_of(Slot)
RECORDS_START = FEATURES_SIZE + BUCKET_COUNT * BUCKET_SIZE


class Buffer(Struct):
    """Room for a record that is being read or written."""

    words: Inline[List[int]]

    def clear(self) -> None:
        self.words.clear()
        self.grow(size_of(Seal))

    def grow(self, size: int) -> Address:
        """Add zeros, to a whole number of words, and give their address. Earlier addresses become stale."""
        start = len(self.words)
        for _ in range(align_up(size, ALIGNMENT) // ALIGNMENT):
            self.words.append(0)
        return reinterpret(Address, self.words.span.start + start)

    @property
    def seal(self) -> Seal:
        return reinterpret(Seal, self.words.span.start)

    @property
    def content(self) -> Address:
        return reinterpret(Address, self.seal) + size_of(Seal)

    @property
    def size(self) -> int:
        return len(self.words) * ALIGNMENT


def checksum_of(seal: Seal, size: int) -> int:
    return hash_bytes(0, reinterpret(Address, seal) + size_of(int), size - size_of(int))


def bucket_offset(key: int) -> int:
    return FEATURES_SIZE + int(u64(key) % BUCKET_COUNT) * BUCKET_SIZE


class Store(Struct):
    path: str
    features: str
    descriptor: int  # Negative if there is no file.
    is_writable: bool
    limit: int

    def open(self, is_writable: bool) -> bool:
        manner = libc.O_RDWR | libc.O_CREAT if is_writable else libc.O_RDONLY
        self.descriptor = files.open_trusted(self.path, manner)
        self.is_writable = is_writable and self.descriptor >= 0
        return self.descriptor >= 0

    def saved_features(self) -> str:
        """In scratch memory."""
        text = scratch_array(u8, FEATURES_SIZE + 1)
        libc.pread(self.descriptor, text, FEATURES_SIZE, 0)
        return text_at(text)

    def read(self, key: int, subject: int, buffer: Buffer) -> bool:
        """The content stays valid until the buffer's next use."""
        bucket = local_array(Inline[Slot], BUCKET_LENGTH)
        libc.pread(self.descriptor, reinterpret(Address, bucket), BUCKET_SIZE, bucket_offset(key))
        for slot in Span[Inline[Slot]](bucket, BUCKET_LENGTH):
            if slot.key == key and self.read_record(slot, buffer):
                return buffer.seal.subject == subject
        return False

    def read_record(self, slot: Slot, buffer: Buffer) -> bool:
        if not size_of(Seal) <= slot.size <= LARGEST_RECORD:
            return False
        buffer.words.clear()
        buffer.words.reserve(slot.size // ALIGNMENT + 1)
        is_read = libc.pread(self.descriptor, reinterpret(Address, buffer.seal), slot.size, slot.offset) == slot.size
        return is_read and buffer.seal.checksum == checksum_of(buffer.seal, slot.size)

    def write(self, keys: Span[int], subject: int, buffer: Buffer) -> bool:
        """One thread of a process may write at a time."""
        buffer.seal.subject = subject
        buffer.seal.checksum = checksum_of(buffer.seal, buffer.size)
        if not self.is_writable or buffer.size > min(LARGEST_RECORD, self.limit // 4) or not self.lock():
            return False
        end = libc.lseek(self.descriptor, 0, libc.SEEK_END)
        if end + buffer.size > self.limit:
            end = self.compact(end)
        if 0 <= end < RECORDS_START:
            end = self.start_file(self.descriptor)
        end = align_up(end, ALIGNMENT)
        is_written = (
            end > 0 and pwrite(self.descriptor, reinterpret(Address, buffer.seal), buffer.size, end) == buffer.size
        )
        for key in keys:
            is_written = is_written and self.point(key, end, buffer.size)
        flock(self.descriptor, files.UNLOCK)
        return is_written

    def lock(self) -> bool:
        """Lock the file that has the name now: another process may have replaced or removed ours."""
        status = local(Status)
        while flock(self.descriptor, files.LOCK_EXCLUSIVELY) == 0 and read_status(self.descriptor, status):
            if status.links > 0:
                return True
            flock(self.descriptor, files.UNLOCK)
            if not self.switch_to(files.open_trusted(self.path, libc.O_RDWR | libc.O_CREAT)):
                break
        return False

    def switch_to(self, descriptor: int) -> bool:
        """Keep the same descriptor's number, which another thread may be reading from."""
        is_switched = descriptor >= 0 and files.dup3(descriptor, self.descriptor, libc.O_CLOEXEC) >= 0
        libc.close(descriptor)
        return is_switched

    def start_file(self, descriptor: int) -> int:
        """Give where the first record goes, or -1."""
        size = min(len(self.features), FEATURES_SIZE)
        is_started = (
            files.ftruncate(descriptor, 0) == 0 and pwrite(descriptor, bytes_of(self.features), size, 0) == size
        )
        return RECORDS_START if is_started and files.ftruncate(descriptor, RECORDS_START) == 0 else -1

    def point(self, key: int, offset: int, size: int) -> bool:
        """Take the key's own slot, or else the bucket's oldest."""
        bucket = local_array(Inline[Slot], BUCKET_LENGTH)
        libc.pread(self.descriptor, reinterpret(Address, bucket), BUCKET_SIZE, bucket_offset(key))
        chosen = 0
        for index in range(BUCKET_LENGTH):
            if bucket[index].key == key:
                chosen = index
                break
            if bucket[index].position < bucket[chosen].position:
                chosen = index
        slot = local(Slot, key=key, position=offset // ALIGNMENT, size=size)
        place = bucket_offset(key) + chosen * size_of(Slot)
        return pwrite(self.descriptor, reinterpret(Address, slot), size_of(Slot), place) == size_of(Slot)

    def compact(self, end: int) -> int:
        """Replace the locked file by one with the newest records that fill half the limit. Give its end, or -1."""
        draft = f"{self.path}.new"
        libc.unlink(draft)
        descriptor = files.open_trusted(draft, libc.O_RDWR | libc.O_CREAT | libc.O_EXCL)
        slots = Span[Inline[Slot]](new_array(Inline[Slot], BUCKET_COUNT * BUCKET_LENGTH), BUCKET_COUNT * BUCKET_LENGTH)
        table, table_size = reinterpret(Address, slots.start), BUCKET_COUNT * BUCKET_SIZE
        libc.pread(self.descriptor, table, table_size, FEATURES_SIZE)
        end = self.copy_records(slots, oldest_kept(slots, end, (self.limit - RECORDS_START) // 2), descriptor)
        is_copied = end > 0 and pwrite(descriptor, table, table_size, FEATURES_SIZE) == table_size
        free(table)
        if is_copied and flock(descriptor, files.LOCK_EXCLUSIVELY) == 0 and libc.rename(draft, self.path) == 0:
            flock(self.descriptor, files.UNLOCK)
            return end if self.switch_to(descriptor) else -1
        libc.close(descriptor)
        libc.unlink(draft)
        return -1

    def copy_records(self, slots: Span[Inline[Slot]], oldest: int, descriptor: int) -> int:
        """Copy the sound records from `oldest` on, in order, and update the slots. Give the new end, or -1."""
        end = self.start_file(descriptor)
        buffer = local(Buffer)
        with local(List[Slot]) as kept, buffer.words:
            for slot in slots:
                if slot.offset >= oldest:
                    kept.append(slot)
                else:
                    slot.key = slot.position = slot.size = 0
            kept.sort(key=lambda slot: slot.position)
            old_position = new_position = 0
            for slot in kept:
                if slot.position != old_position:
                    old_position, new_position = slot.position, 0
                    if end > 0 and self.read_record(slot, buffer):
                        is_written = pwrite(descriptor, reinterpret(Address, buffer.seal), slot.size, end) == slot.size
                        new_position = end // ALIGNMENT
                        end = end + slot.size if is_written else -1
                slot.position = new_position
        return end


def oldest_kept(slots: Span[Inline[Slot]], end: int, room: int) -> int:
    """The lowest offset from which the records that are in use fit the room."""
    low, high = RECORDS_START, end
    while low < high:
        middle = (low + high) // 2
        used = 0
        for slot in slots:
            used += slot.size if slot.offset >= middle else 0
        if used > room:
            low = middle + 1
        else:
            high = middle
    return low
