"""`samovar ir show` writes a page that works in a real browser, whatever the names in it."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

FIELD = '<img src=x onerror="title=1">'
PLACEHOLDER = "f" * len(FIELD)
COMMENT = "</script><script>document.title = 2</script><!-- &amp;"
SOURCE = f"""
public class Hot {{
    static int {PLACEHOLDER};
    static int mix(int a, int b) {{
        int product = a * b; // {COMMENT}
        return product ^ {PLACEHOLDER};
    }}
    public static void main(String[] args) {{
        for (int i = 0; i < 5000; i++) mix(i, i + 1);
    }}
}}
"""
# Runs after the page's own script, and leaves its findings in the document.
PROBE = """<script>
const chosen = () => Object.fromEntries([...document.querySelectorAll("section")].map(section =>
    [section.dataset.stage, [...section.querySelectorAll(".chosen")].map(row => row.textContent.trim())]));
const row = (stage, text) =>
    [...document.querySelectorAll(`[data-stage="${stage}"] .row`)].find(row => row.textContent.includes(text));
const findings = {images: document.images.length, title: document.title};
row("merging", "multiply").querySelector(".value").click();
findings.product = chosen();
row("bytecode", "getstatic").click();
findings.field = chosen();
document.body.append(Object.assign(document.createElement("output"), {textContent: JSON.stringify(findings)}));
</script>"""
QUIET_BROWSER = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


def ir_show(*arguments, cwd):
    command = [Path(sys.executable).with_name("samovar"), "ir", "show", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, cwd=cwd)


def open_in_browser(page):
    browser = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("needs chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [browser, *QUIET_BROWSER, *as_root, f"--user-data-dir={page.parent}/profile", "--dump-dom", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r"<output>(.*)</output>", document)[1]))


def test_a_click_follows_a_value_through_every_stage(javac, tmp_path):
    compiled = (javac("Hot", SOURCE) / "Hot.class").read_bytes()
    (tmp_path / "Hot.class").write_bytes(compiled.replace(PLACEHOLDER.encode(), FIELD.encode()))
    done = ir_show("Hot.mix", "-cp", ".", "Hot", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    page = tmp_path / "Hot.mix.html"
    assert not re.search(r"https?://", page.read_text())
    page.write_text(page.read_text() + PROBE)
    findings = open_in_browser(page)
    assert (findings["images"], findings["title"]) == (0, "Hot.mix(II)I")
    product = findings["product"]
    assert [line.endswith(COMMENT) for line in product.pop("source")] == [True]
    assert {"bytecode", "merging", "llvm", "optimized llvm", "machine code"} <= product.keys()
    assert all(any("mul" in line for line in lines) for lines in product.values()), product
    assert findings["field"]["bytecode"] == [f"5  getstatic {FIELD}"]
    assert [FIELD in line for line in findings["field"]["merging"]] == [True]


def test_a_method_that_never_gets_hot(javac, tmp_path):
    done = ir_show("Hot.cold", "-cp", javac("Hot", SOURCE), "Hot", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.endswith("samovar: Hot.cold was not compiled: it is misspelt, or never got hot\n")
