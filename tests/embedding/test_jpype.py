"""`samovar.jvm_path()` gives JPype a VM to start."""

import subprocess
import sys
from pathlib import Path

from tests.support.vms import DEFAULT_TIMEOUT, clean_environment


def test_java_runs_inside_python():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", Path(__file__).with_name("inside_python.py")]
    done = subprocess.run(command, env=clean_environment(), capture_output=True, text=True, timeout=DEFAULT_TIMEOUT)
    assert done.returncode == 0 and "6 passed" in done.stdout, done.stdout + done.stderr
