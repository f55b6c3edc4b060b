"""A few quick tests from each area of OpenJDK's suite."""

import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = """
    java/lang/annotation/EqualityTest.java java/lang/Class/forName/arrayClass/ExceedMaxDim.java
    java/lang/ref/ReferenceEnqueue.java java/lang/StackWalker/SanityTest.java
    java/lang/Throwable/SuppressedExceptions.java
    java/lang/invoke/ClassValueTest.java java/lang/invoke/InvokeGenericTest.java
    java/lang/invoke/condy/CondyWrongType.java
    java/lang/Thread/virtual/ThreadLocals.java java/lang/Thread/virtual/Reflection.java
    java/util/concurrent/CountDownLatch/Basic.java java/util/concurrent/atomic/Serial.java
    runtime/verifier/TestANewArray.java runtime/verifier/VerifyProtectedConstructor.java
    compiler/c2/Test6661247.java compiler/c2/Test6805724.java
""".split()


@pytest.mark.external
def test_sample(tmp_path):
    command = [sys.executable, "-m", "tests.jtreg", "--timeout-factor=3", "--work", tmp_path, *SAMPLE]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    _, passed, _, counted, *_ = done.stdout.splitlines()[-1].replace(";", "").split()
    assert int(passed) == int(counted) >= len(SAMPLE)
