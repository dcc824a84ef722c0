import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def arrows():
    section = (ROOT / "docs/internals.md").read_text().split("## Folders")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\S+)` \|.*\|(.*)\|$", section, re.MULTILINE)
    return {folder: re.findall(r"`(\S+?)`", uses) for folder, uses in rows}


def reachable(table, folder):
    return {folder}.union(*(reachable(table, used) for used in table[folder]))


def layer(table, path):
    return max((folder for folder in table if path.startswith(folder + "/")), key=len, default=None)


def test_includes_follow_the_arrows():
    table = arrows()
    includes = [
        (str(source.relative_to(ROOT)), header)
        for folder in table
        if "/" not in folder
        for source in (ROOT / folder).rglob("*.[ch]pp")
        for header in re.findall(r'^#include "(\S+/\S+)"', source.read_text(), re.MULTILINE)
    ]
    assert len(includes) > 100
    assert [pair for pair in includes if layer(table, pair[1]) not in reachable(table, layer(table, pair[0]))] == []


def test_every_test_file_is_in_a_suite():
    def in_suite(folders, function):
        lists = [folder / "CMakeLists.txt" for folder in folders]
        return any(path.exists() and f"{function}(" in path.read_text() for path in lists)

    python = [path for path in ROOT.glob("tests/**/test_*.py") if not in_suite(path.parents, "vliw5_pytest")]
    native = [path for path in ROOT.glob("tests/**/*_test.cpp") if not in_suite([path.parent], "vliw5_test")]
    assert python + native == []
