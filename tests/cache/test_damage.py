"""Whatever happens to the cache's files, a run is at worst slower."""

import os
import random
import resource
import subprocess
import time

import pytest

RECORDS_START = 4096 + (8 << 20)


@pytest.mark.parametrize("kept", [0, 5000, RECORDS_START + 40])
def test_a_truncated_store(warm, kept):
    os.truncate(warm.store, kept)
    assert warm.run()["loaded"] == 0


def test_a_corrupted_store_is_ignored_and_refilled(warm):
    content, draw = bytearray(warm.store.read_bytes()), random.Random(1)
    for position in range(RECORDS_START, len(content), 61):
        content[position] ^= 1 << draw.randrange(8)
    warm.store.write_bytes(content)
    counters = warm.run(compiles=True)
    assert (counters["loaded"], counters["saved"]) == (0, 1)
    assert warm.run()["loaded"] == 1


def test_a_store_of_noise(warm):
    warm.store.write_bytes(random.Random(2).randbytes(warm.store.stat().st_size))
    assert warm.run()["loaded"] == 0


@pytest.mark.parametrize("what", ["folder", "store"])
def test_a_cache_that_others_can_write_is_not_used(warm, what):
    path = getattr(warm, what)
    assert path.stat().st_mode & 0o077 == 0
    path.chmod(path.stat().st_mode | 0o020)
    assert warm.run()["loaded"] == 0


def test_a_read_only_cache_is_used(warm):
    warm.store.chmod(0o400)
    warm.folder.chmod(0o500)
    assert warm.run()["loaded"] == 1


def test_a_folder_that_cannot_be_made(empty):
    empty.folder.write_text("a file is in the way")
    assert empty.run(compiles=True)["saved"] == 0


def start(cache, compiles, **settings):
    command = [cache.samovar.java, *cache.flags(compiles), *cache.arguments()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **settings)


def test_a_disk_that_fills_in_the_middle_of_a_record(empty):
    room = RECORDS_START + 300
    process = start(empty, True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert process.communicate()[0] == empty.hotspot.run(*empty.arguments()).stdout
    assert empty.store.stat().st_size == room
    assert empty.run(compiles=True)["saved"] == 1
    assert empty.run()["loaded"] == 1


def test_a_writer_that_is_killed(empty):
    with start(empty, True) as process:
        while process.poll() is None and not any(path.stat().st_size for path in empty.folder.glob("*.code")):
            time.sleep(0.0005)
        process.kill()
    empty.run(compiles=True)
    assert empty.run()["loaded"] == 1


def test_twenty_at_once(empty):
    """Three write while the others read."""
    processes = [start(empty, number % 7 == 0) for number in range(20)]
    assert {process.communicate()[0] for process in processes} == {empty.hotspot.run(*empty.arguments()).stdout}
    assert empty.run()["loaded"] == 1


def test_the_size_limit(warm):
    """Dead records and other builds' stores go, and live code stays."""
    limit = 16 << 20
    store = warm.store
    os.truncate(store, limit)
    (old := warm.folder / "0123-4567.code").write_bytes(bytes(limit))
    assert warm.run("-Ddoubled=true", f"-XX:CodeCacheDirectoryLimit={limit}", compiles=True)["saved"] == 1
    assert not old.exists()
    assert store.stat().st_size < RECORDS_START + (1 << 20)
    assert warm.run("-Ddoubled=true")["loaded"] == 1
