"""Runs the examples of the README and the docs, and checks the output that is shown beside them.

pages.py has the markup. scripts/update-expected writes the output into the pages again, and with --slow also that of
the examples that take minutes, which the tests leave out.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pages import blocks, prose

ROOT = Path(__file__).parents[2]
PAGES = [str(path.relative_to(ROOT)) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
UPDATE, SLOW = (bool(os.environ.get(name)) for name in ("VLIW5_UPDATE_EXPECTED", "VLIW5_SLOW_EXAMPLES"))


def runs(block):
    return block.is_example and (SLOW or "slow" not in block.options)


@pytest.fixture
def run_example(cli, capfd, monkeypatch):
    """Runs an example in a folder that looks like the checkout, and gives what it printed."""
    for name in ("examples", "docs", "bench", "scripts"):
        Path(name).symlink_to(ROOT / name)
    Path("build").symlink_to(cli.path.parent)
    monkeypatch.setenv("PATH", f"{cli.path.parent}:{Path(sys.executable).parent}", prepend=os.pathsep)
    variables = {}

    def run(block):
        if block.language == "sh":
            subprocess.run(["bash", "-eo", "pipefail", "-c", block.text], check=True)
        else:
            exec(block.text, variables)
        captured = capfd.readouterr()
        return captured.err if "stderr" in block.options else captured.out

    return run


@pytest.mark.parametrize("name", [name for name in PAGES if any(map(runs, blocks((ROOT / name).read_text())))])
def test_a_page_runs_and_shows_what_it_prints(run_example, name):
    page = (ROOT / name).read_text()
    pieces, copied, printed = [], 0, None
    for block in blocks(page):
        if "title" in block.options:
            Path(block.options["title"]).write_text(block.text)
        elif block.is_example:
            printed = run_example(block) if runs(block) else None
        elif "output" in block.options and printed is not None:
            start, end = block.span
            pieces += [page[copied:start], block.excerpt(printed)]
            copied = end
    current = "".join(pieces) + page[copied:]
    if UPDATE:
        (ROOT / name).write_text(current)
        pytest.skip("updated")
    assert page == current, "the figures are stale; run scripts/update-expected"


def squeezed(code):
    """Without comments and spaces, and without the end of a declaration, which a header may replace by a body."""
    return re.sub(r"//.*|/\*|\*/|\s", "", code).removesuffix(";")


def test_quoted_code_is_in_its_files():
    for block in blocks("".join((ROOT / name).read_text() for name in PAGES)):
        if "quotes" in block.options:
            code = squeezed("".join(path.read_text() for path in ROOT.glob(block.options["quotes"])))
            assert [line for line in block.text.splitlines() if squeezed(line) not in code] == []


def test_the_reference_is_current(cli):
    script = [sys.executable, ROOT / "scripts/update_reference.py", "--check", "--program", cli.path]
    subprocess.run(script, check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_a_page_and_a_heading(page):
    page = ROOT / page
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page.read_text())):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
