"""The documents keep up with the code."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_table_of_flags_is_current(tmp_path):
    page = (ROOT / "docs/flags.md").read_text()
    (tmp_path / "flags.md").write_text(page)
    subprocess.run([sys.executable, "-m", "samovar.toolchain.flag_table", tmp_path / "flags.md"], check=True)
    assert (tmp_path / "flags.md").read_text() == page, "run `make docs`"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}
