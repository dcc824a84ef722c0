"""The timeline, the waveforms and the cache requests, against the counters of the same run."""

import csv
import json
import subprocess
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

import vliw5

RUNS = [
    "dgemm --size 32",
    "dgemm --size 16 --set fp64.issue=looped1",
    "dgemm --size 16 --set fp64.issue=dedicated",
    "sgemm-lds --size 64 --chip hd5870",
    "reduce --size 20000 --chip hd4870",
    "histogram --size 2048 --chip hd5870",
]
VIEWS = ["--report r.html", "--trace t.json", "--vcd w.vcd", "--mem-trace m.csv"]


def without_host(stats):
    return {key: value for key, value in stats.items() if key != "host"}


def read_waves(path="w.vcd"):
    """Through GTKWave's reader and back. For each (scope, signal), its (cycle, level) up to the last cycle."""
    subprocess.run(["vcd2fst", path, "w.fst"], check=True)
    names, waves, cycle, scope = {}, defaultdict(list), 0, ""
    lines = subprocess.check_output(["fst2vcd", "w.fst"], text=True).splitlines()
    for words in filter(None, map(str.split, lines)):
        if words[0] == "$scope":
            scope = words[2]
        elif words[0] == "$var":
            names[words[3]] = (scope, words[4])
        elif words[0][0] == "#":
            cycle = int(words[0][1:])
        elif names and words[0][0] in "b01":
            level, code = (words[0][1:], words[1]) if len(words) == 2 else (words[0][0], words[0][1:])
            waves[names[code]].append((cycle, None if "z" in level else int(level, 2)))
    return {name: [*changes, (cycle, 0)] for name, changes in waves.items()}


def area(waves, signal):
    return sum(
        level * (end - start)
        for (_, name), changes in waves.items()
        if name == signal
        for (start, level), (end, _) in pairwise(changes)
    )


def read_slices(path="t.json"):
    """Checks what the Trace Event Format asks for. Times are in cycles."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    needs = {"M": {"name", "pid", "args"}, "C": {"name", "pid", "ts", "args"}, "X": {"name", "pid", "tid", "ts", "dur"}}
    assert all(needs[event["ph"]] <= event.keys() for event in events)
    slices = [
        e | {"start": round(e["ts"] * 1000), "end": round((e["ts"] + e["dur"]) * 1000)}
        for e in events
        if e["ph"] == "X"
    ]
    open_slices = defaultdict(list)
    for piece in sorted(slices, key=lambda piece: (piece["start"], -piece["end"])):
        stack = open_slices[piece["pid"], piece["tid"]]
        while stack and stack[-1] <= piece["start"]:
            stack.pop()
        assert not stack or piece["end"] <= stack[-1], "the slices of a thread must nest"
        stack.append(piece["end"])
    return slices


def read_requests():
    with open("m.csv") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("target", RUNS)
def test_views_add_up_to_the_counters_and_change_none(cli, target):
    stats = cli.json(f"run {target}")
    for view in VIEWS:
        assert without_host(cli.json(f"run {target} {view}")) == without_host(stats)

    waves = read_waves()
    assert area(waves, "bundles") == 4 * stats["alu"]["bundles"]
    for slot in "xyzwt":
        assert area(waves, slot) == round(4 * stats["alu"]["slots"][slot] * stats["alu"]["passes"])

    slices = read_slices()
    kinds = Counter(piece["cat"] for piece in slices)
    assert (kinds["launch"], kinds["wavefront"]) == (stats["launches"], stats["work"]["wavefronts"])
    assert kinds["texture"] + kinds["vertex"] + kinds["gds"] == stats["work"]["fetch_clauses"]
    assert max(piece["end"] for piece in slices) == stats["cycles"]
    assert sum(piece["end"] - piece["start"] for piece in slices if piece["cat"] == "wavefront") == area(
        waves, "resident"
    )

    requests = Counter((row["cache"], row["outcome"]) for row in read_requests())
    for cache in ("l1", "l2", "kcache"):
        for outcome, key in {"hit": "hits", "merge": "merges", "miss": "misses", "uncached": "uncached"}.items():
            assert requests[cache, outcome] == stats[cache].get(key, 0)


def test_a_window_keeps_just_its_part_of_the_whole(cli):
    command = "run dgemm --size 64 --quiet " + " ".join(VIEWS)
    cli(command)
    waves, slices, requests = read_waves(), read_slices(), read_requests()
    cli(command + " --trace-cycles 1000:3000 --trace-simds 1-2")

    kept = [row for row in requests if 1000 <= int(row["cycle"]) < 3000 and row["simd"] in "12"]
    assert read_requests() == kept != []

    def level(changes, cycle):
        return [level for start, level in changes[:-1] if start <= cycle][-1]

    part = read_waves()
    assert {scope for scope, _ in part} == {"simd1", "simd2"}
    for name, changes in part.items():
        assert all(level(changes, cycle) == level(waves[name], cycle) for cycle in range(1000, 3000, 20))

    def clauses(pieces):
        inside = [p for p in pieces if p["cat"] == "alu" and p["end"] > 1000 and p["start"] < 3000]
        return sorted((p["pid"], p["name"], max(p["start"], 1000), min(p["end"], 3000)) for p in inside)

    assert clauses(read_slices()) == [clause for clause in clauses(slices) if clause[0] - 2 in (1, 2)] != []


def test_steps_that_overlap_get_tracks_of_their_own(cli):
    listing = "TEX:\n SAMPLE R1, R0.xy00, t0, s0\nALU: NO_BARRIER\n x: MOV R2.x, R0.x\nEXP_DONE: PIX0, R1\n"
    Path('<script>"\\.isa').write_text(listing)
    cli('run <script>"\\.isa --domain 8x8 --in i0=zeros:8x8 --trace t.json')
    slices = {piece["cat"]: piece for piece in read_slices()}
    assert slices["alu"]["start"] < slices["texture"]["end"]
    assert slices["alu"]["tid"] != slices["texture"]["tid"]
    assert slices["launch"]["args"]["kernel"] == '<script>"\\.isa'
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert [tracks[slices[kind]["tid"]] for kind in ("texture", "alu")] == ["Place 00", "Place 00 overlap 1"]


@pytest.mark.usefixtures("kernels")
def test_files_are_whole_after_the_cycle_limit(cli):
    stats = cli.json("run endless.isa --domain 16x16 --max-cycles 5001 " + " ".join(VIEWS), status=3)
    assert max(piece["end"] for piece in read_slices()) == stats["cycles"] == 5001
    assert area(read_waves(), "bundles") == 4 * stats["alu"]["bundles"]
    with pytest.raises(vliw5.ProgramFault):
        vliw5.run("endless.isa", domain=(16, 16), max_cycles=5001, vcd="python.vcd")
    assert Path("python.vcd").read_text() == Path("w.vcd").read_text()


def test_python_writes_the_same_files(cli):
    cli("run copy --size 32 --trace t.json --mem-trace m.csv --trace-cycles 100: --trace-simds 0,3")
    vliw5.run("copy", size=32, trace="p.json", mem_trace=Path("p.csv"), trace_cycles=(100, None), trace_simds=[0, 3])
    assert Path("p.json").read_text() == Path("t.json").read_text()
    assert Path("p.csv").read_text() == Path("m.csv").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--trace old --vcd old", "both"),
        ("--trace old --out target=old", "one file"),
        ("--trace old --trace-cycles 9:3", "cycles"),
        ("--trace old --trace-simds 4", "SIMDs"),
        ("--report old --trace-cycles 0:9", "needs a trace"),
        ("--trace old --functional", "no timing"),
        ("--trace old --vcd no/folder.vcd", "no/folder.vcd"),
    ],
)
def test_a_refusal_leaves_old_files_alone(cli, options, cause):
    Path("old").write_text("kept")
    assert cause in cli.error(f"run copy --size 8 {options}")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old", "kept")]
