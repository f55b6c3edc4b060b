"""Installed outside the checkout, samovar runs a program and compiles it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.vms import clean_environment

ROOT = Path(__file__).parent.parent.parent
HOT = """
public class Hot {
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += i;
        System.out.println(System.getProperty("java.vm.name") + " " + sum);
    }
}
"""


def run(*command, cwd):
    """The usual cache is kept, so that a build finds the object files of the checkout's."""
    env = clean_environment() | {"SAMOVAR_LIBRARY": ""}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    (built,) = folder.glob("samovar-*-py3-none-linux_*.whl")
    return built


def repository(_folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.external
@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installation_runs_a_program(source, hotspot, javac, tmp_path):
    scripts = tmp_path / "environment/bin"
    run(sys.executable, "-m", "venv", "--without-pip", scripts.parent, cwd=tmp_path)
    run(sys.executable, "-m", "pip", "--python", scripts / "python", "install", source(tmp_path), cwd=tmp_path)
    (tmp_path / "llvmlite.py").write_text("raise SystemExit('the folder of a program must not supply modules')")
    flags = ["--jdk", hotspot.home, "-Xbatch", "-XX:StatsFile=statistics.json", "-cp", javac("Hot", HOT)]
    assert run(scripts / "samovar", "run", *flags, "Hot", cwd=tmp_path) == "samovar 499999500000\n"
    counters = json.loads((tmp_path / "statistics.json").read_text())["compiler"]
    assert counters["compiled"] > 0 and counters["failed"] == 0
