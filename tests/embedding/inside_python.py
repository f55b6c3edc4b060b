"""Java inside this Python process, through JPype. A process can start only one VM, so test_jpype.py runs this file."""

import faulthandler
import os
import signal
import threading
import time

import jpype
import pytest

import samovar


@pytest.fixture(scope="module")
def java():
    # JPype tells both Java and Python of a Ctrl-C. The usual handler could raise after the Java call had ended.
    signal.signal(signal.SIGINT, lambda _number, _frame: None)
    jpype.startJVM(samovar.jvm_path(), "-Xmn2m", interrupt=False)
    return jpype.JPackage("java")


def test_it_is_samovar_under_faulthandler(java):
    assert java.lang.System.getProperty("java.vm.name") == "samovar"
    assert faulthandler.is_enabled()


def test_objects_arrays_and_buffers(java):
    words = java.util.TreeMap({f"чай {number}": number for number in range(1000)})
    assert (words.firstKey(), sum(words.values())) == ("чай 0", 499500)
    numbers = jpype.JArray(jpype.JInt)([3, 1, 2])
    java.util.Arrays.sort(numbers)
    assert list(numbers) == [1, 2, 3] == memoryview(bytes(memoryview(numbers))).cast("i").tolist()
    shared = bytearray(4)
    jpype.nio.convertToDirectBuffer(shared).putInt(0x01020304)
    assert shared == b"\1\2\3\4"


def test_exceptions_cross_both_ways(java):
    with pytest.raises(java.lang.NumberFormatException, match="tea"):
        java.lang.Integer.parseInt("tea")
    with pytest.raises(java.lang.NullPointerException):
        java.util.Objects.requireNonNull(None)
    with pytest.raises(ZeroDivisionError):
        java.util.Optional.of("tea").map(lambda _: 1 / 0)


def test_callbacks_from_hot_code_and_from_java_threads(java):
    squares = java.util.stream.LongStream.range(0, 50_000).parallel().map(lambda number: number * number)
    assert squares.sum() == sum(number * number for number in range(50_000))


def test_python_threads_call_java_while_it_collects(java):
    counts = java.util.concurrent.ConcurrentHashMap()

    def count():
        for number in range(2000):
            counts.merge(str(number % 10), java.lang.Long(1), lambda old, new: java.lang.Long(old + new))
            jpype.JArray(jpype.JByte)(1000)
        java.lang.Thread.detach()

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert list(counts.values()) == [800] * 10


def test_ctrl_c_interrupts_a_java_call(java):
    sleep = java.lang.Thread.sleep
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.monotonic()
    with pytest.raises((KeyboardInterrupt, java.lang.InterruptedException)):
        sleep(60_000)
    assert time.monotonic() - start < 30
    java.lang.Thread.interrupted()
    assert java.lang.Math.max(1, 2) == 2
