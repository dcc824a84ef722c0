import json
import re
import subprocess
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


def files_with(pattern, start_of_line):
    return [path for path in ROOT.glob(pattern) if re.search(start_of_line, path.read_text(), re.MULTILINE)]


def test_every_file_of_tests_is_run(cli):
    """A sanitized build has no Python package, and so leaves suites out."""
    build = cli.path.parent
    suites = json.loads(subprocess.check_output(["ctest", "--test-dir", build, "--show-only=json-v1"]))["tests"]
    folders = {Path(suite["command"][-1]) for suite in suites if "pytest" in suite.get("command", ())}
    python = files_with("tests/**/*.py", r"^\s*def test_")
    assert [path for path in python if not path.name.startswith("test_")] == []
    if "VLIW5_SANITIZE:BOOL=ON" not in (build / "CMakeCache.txt").read_text():
        assert [path for path in python if folders.isdisjoint(path.parents)] == []

    def is_run(path):
        lists = path.with_name("CMakeLists.txt")
        names = re.findall(r"vliw5_test\((\w+)", lists.read_text()) if lists.exists() else []
        return any(suite["name"] in names for suite in suites)

    native = files_with("tests/**/*.cpp", r"^(TEST|RC_GTEST)\w*\(")
    assert [path for path in native if not is_run(path)] == []
    assert python and native
