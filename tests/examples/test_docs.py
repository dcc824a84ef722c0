"""Runs what the README and the docs show.

A page's fenced `sh` and `python` blocks run in order, in one folder, which has the examples. A block with
`title="NAME"` after its language is saved there under that name. Commands that need minutes or outside programs are
indented instead.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
FILES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {str(path.relative_to(ROOT)): BLOCK.findall(path.read_text()) for path in FILES}


@pytest.mark.parametrize("page", [name for name, blocks in PAGES.items() if {"sh", "python"} & {b[0] for b in blocks}])
def test_a_page_runs(cli, page):
    Path("examples").symlink_to(ROOT / "examples")
    Path("scale.il").symlink_to(ROOT / "examples/scale.il")
    Path("build").symlink_to(cli.path.parent)
    path = os.pathsep.join([str(cli.path.parent), os.path.dirname(sys.executable), os.environ["PATH"]])
    variables = {}
    for _, title, text in PAGES[page]:
        if title:
            Path(title).write_text(text)
    for language, _, text in PAGES[page]:
        if language == "sh":
            subprocess.run(["bash", "-eo", "pipefail", "-c", text], env=os.environ | {"PATH": path}, check=True)
        elif language == "python":
            exec(text, variables)


def test_the_reference_is_current(cli):
    script = [sys.executable, ROOT / "scripts/update_reference.py", "--check", "--program", cli.path]
    subprocess.run(script, check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_a_page_and_a_heading(page):
    page = ROOT / page
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
