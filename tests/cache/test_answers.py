"""Saved code never changes an answer, whatever has changed since it was saved."""

import os
import shutil
import struct
from pathlib import Path


def test_a_second_run_needs_no_compiler(warm):
    counters = warm.run(compiles=True)
    assert (counters["loaded"], counters["processes"]) == (1, 0)


def test_a_class_edited_with_its_size_and_time_kept(warm, edited, tmp_path):
    classes = shutil.copytree(warm.classes, tmp_path / "classes")
    point = classes / "Subject$Point.class"
    before = point.stat()
    point.write_bytes((edited("return 11;", "return 12;") / point.name).read_bytes())
    os.utime(point, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert point.stat().st_size == before.st_size
    assert warm.run(classes=classes)["loaded"] == 0


def test_reordered_fields(warm, edited):
    assert warm.run(classes=edited("int x = 3; int y = 5;", "int y = 5; int x = 3;"))["loaded"] == 0


def test_an_edit_elsewhere_loses_nothing(warm, edited):
    assert warm.run(classes=edited("return 1000;", "return 2000;"))["loaded"] == 1


def test_a_new_subclass(warm):
    counters = warm.run(words=["subclass"])
    assert counters["loaded"] == 1
    assert counters["invalidations"] + counters["deoptimizations"] > 0


def test_static_finals_with_other_values(warm):
    assert warm.run("-Dkey=99", "-Dword=other")["loaded"] == 1
    assert warm.run("-Ddoubled=true")["loaded"] == 0


def test_a_class_that_is_not_initialized_yet(warm):
    """The code is installed all the same, and the initializer runs when it always would."""
    counters = warm.run(words=["later"])
    assert (counters["loaded"], counters["deoptimizations"]) == (1, 1)


def test_one_name_in_several_loaders(warm, edited):
    assert warm.run(words=["", f"{edited('return 11;', 'return 12;')}/", f"{warm.classes}/"])["loaded"] == 2


def test_another_jdk_class(warm, javac, hotspot, tmp_path):
    """A changed library class that the code mentions, as another build of the JDK would have."""
    source = tmp_path / "patch/java/util/function/IntUnaryOperator.java"
    source.parent.mkdir(parents=True)
    source.write_text("package java.util.function; public interface IntUnaryOperator { int applyAsInt(int value); }")
    assert hotspot.run(f"--patch-module=java.base={tmp_path / 'patch'}", source, tool="javac").status == 0
    assert warm.run(f"--patch-module=java.base={tmp_path / 'patch'}")["loaded"] == 0


def test_other_flags(warm):
    assert warm.run("-XX:-MergeStores")["loaded"] == 0
    assert warm.run("-Xmx32m", "-Xmn1m", "-XX:-UsePostCallNops")["loaded"] == 1


def test_another_build(warm):
    warm.store.rename(warm.folder / f"0123-{warm.store.name.partition('-')[2]}")
    assert warm.run()["loaded"] == 0


def made_with_features(cache, change):
    store = cache.store.rename(cache.folder / f"{cache.store.name.partition('-')[0]}-0.code")
    with store.open("r+b") as file:
        features = change(file.read(4096).rstrip(b"\0").split())
        file.seek(0)
        file.write(b" ".join(features).ljust(4096, b"\0"))


def test_code_from_a_lesser_processor_is_used(warm):
    made_with_features(warm, lambda features: features[1:])
    assert warm.run()["loaded"] == 1


def test_code_from_a_greater_processor_is_not(warm):
    made_with_features(warm, lambda features: [b"telepathy", *features])
    assert warm.run()["loaded"] == 0


def test_no_secret_is_saved(empty):
    key, word = 0x5EC2E7C0DE15B16, "swordfish-in-the-cache"
    assert empty.run(f"-Dkey={key}", f"-Dword={word}", compiles=True)["saved"] == 1
    content = b"".join(path.read_bytes() for path in empty.folder.iterdir())
    for secret in (struct.pack("=q", key), struct.pack("=I", key & 0xFFFFFFFF), str(key).encode(), word.encode()):
        assert secret not in content


def test_nor_one_that_a_bootstrap_method_supplies(empty, javac):
    classes = javac("Secrets", Path(__file__).with_name("Secrets.java").read_text())
    for key, compiles, counter in ((0x5EC2E7C0DE15B17, True, "saved"), (12345, False, "loaded")):
        arguments = (f"-Dkey={key}", "-cp", classes, "Secrets")
        outcome = empty.samovar.run(*empty.flags(compiles), *arguments)
        assert outcome.stdout == empty.hotspot.run(*arguments).stdout
        assert outcome.statistics["compiler"][counter] == 1
        assert struct.pack("=q", key) not in empty.store.read_bytes()
