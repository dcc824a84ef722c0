"""`vliw5 exec`: what it adds up, and how it ends."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest


def launches(saved):
    return [(kernel["kernel"]["name"], kernel["launches"]) for kernel in saved["kernels"]]


def without(result, *keys):
    return {key: value for key, value in result.items() if key not in keys}


def test_the_totals_are_those_of_the_launches(execute, cli):
    steps = "write=4000 step=3 threads=6400 trips=50 square threads=64 square read=1000 exit=7"
    options = "--set launch.overhead_us=10 --set launch.transfer_gb_per_s=2"
    saved, _, summary = execute(steps, options, status=7, env=os.environ | {"VLIW5_STATS": "each.jsonl"})
    each = [json.loads(line) for line in Path("each.jsonl").read_text().splitlines()]
    assert launches(saved) == [("step", 3), ("square", 2)]
    assert saved["config"]["name"] == "hd5870"
    assert saved["cycles"] == sum(launch["cycles"] for launch in each)
    assert saved["kernels"][1]["flops"]["sp"] == (6400 + 64) * (1 + 2 * 50)
    weighted = sum(launch["alu"]["utilization"] * launch["cycles"] for launch in each) / saved["cycles"]
    assert saved["alu"]["utilization"] == pytest.approx(weighted)
    assert saved["transfers"]["to_device"] == {"count": 1, "bytes": 4000, "seconds": 2e-6}
    assert saved["transfer_bytes"] == 5000
    assert saved["end_to_end_seconds"] == pytest.approx(saved["seconds"] + 5 * 10e-6 + 2.5e-6)
    assert saved["program"]["seconds"] == pytest.approx(saved["end_to_end_seconds"], abs=5e-9)
    assert re.search(
        r"^square +2 .*\nstep +3 .*\nAll kernels +5 (.|\n)*4,000 bytes(.|\n)*^Total", summary, re.MULTILINE
    )

    # The file's lines give the same, but for transfers, which they do not have.
    summed = cli.json("totals each.jsonl")
    apart = "transfer_bytes", "end_to_end_seconds", "host"
    assert [without(kernel, *apart) for kernel in summed["kernels"]] == [without(k, *apart) for k in saved["kernels"]]
    assert cli.json("totals saved.json each.jsonl")["cycles"] == 2 * saved["cycles"]


def test_kernels_of_one_name_stay_apart_if_their_code_differs(execute, cli):
    saved, _, summary = execute("square build square=2 build=0 square")
    assert launches(saved) == [("square", 2), ("square", 2)]
    assert "square #2" in summary


def test_two_programs_compare_by_kernel(execute, cli):
    first, *_ = execute("step trips=100 square")
    Path("saved.json").rename("first.json")
    second, *_ = execute("trips=100 square=2", "--chip first.json --set clock.engine_mhz=425")
    compared = cli.json("compare first.json saved.json")
    assert compared["settings"] == [{"key": "clock.engine_mhz", "a": 850, "b": 425}]
    step, square = compared["kernels"]
    assert (step["name"], "b" in step) == ("step", False)
    assert square["ratio"] == second["seconds"] / first["kernels"][1]["seconds"]
    assert re.search(r"square +1 in .* 2 in ", cli("compare first.json saved.json").stdout)


def test_a_result_of_many_kernels_opens(execute, cli):
    saved, *_ = execute("step")
    Path("many.json").write_text(json.dumps(saved | {"kernels": saved["kernels"] * 60}))
    assert len(cli.json("compare many.json saved.json")["kernels"]) == 60
    assert cli.json("totals many.json")["launches"] == 60
    assert "hd5870" in cli("chips many.json").stdout


def test_a_fault_comes_last_though_the_program_ignores_it(execute):
    saved, _, summary = execute("step endless step", status=3)
    assert saved["program"]["status"] == 0
    assert [kernel.get("faulted_launches") for kernel in saved["kernels"]] == [None, 1]
    assert "fault" in saved
    assert re.search(r"^endless .*FAULTED", summary, re.MULTILINE)
    assert summary.splitlines()[-1].startswith("vliw5: fault: 1 of 3 launches faulted, first in kernel endless")


def test_a_killed_program_keeps_its_totals(execute):
    saved, _, summary = execute(f"step=1500 signal={signal.SIGKILL} step", status=128 + signal.SIGKILL)
    assert launches(saved) == [("step", 1500)]
    assert "ended by signal 9" in summary


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_goes_to_the_program(cli, host, number):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([cli.path, "exec", "--", host, "step=2", "status", "input"], text=True, **pipes) as running:
        running.stdout.readline()
        running.send_signal(number)
        assert running.wait() == 128 + number
        assert "2 launches of 1 kernel" in running.stderr.read()


def test_forks_and_other_programs_count_once(execute, host):
    script = f"cd /; {host} step=2 fork step=10 & {host} square=3; wait; VLIW5_SET=simd.count=2 {host} step"
    saved, _, summary = execute(["sh", "-c", script])
    assert sorted(launches(saved)) == [("square", 3), ("step", 22)]
    assert "another chip or other settings" in summary


def test_without_timing(execute):
    saved, _, summary = execute("step=2 read=8", "--functional --chip hd4870")
    assert (saved["launches"], "cycles" in saved, saved["transfers"]["to_host"]) == (2, False, {"count": 1, "bytes": 8})
    assert "on hd4870, without timing" in summary


def test_the_program_gets_its_words_and_keeps_its_output(cli):
    words = ["printf", "[%s]", "--help", "", "a b", "--", "--chip"]
    done = subprocess.run([cli.path, "exec", "--", *words], capture_output=True, text=True, check=True)
    assert done.stdout == "[--help][][a b][--][--chip]"
    assert "0 launches" in done.stderr


def test_it_leaves_nothing_behind(execute):
    folder = Path("temporary files").resolve()
    folder.mkdir()
    assert execute("step", env=os.environ | {"TMPDIR": str(folder)})[0]["launches"] == 1
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--save a.json -- ./absent", "cannot run ./absent: No such file"),
        ("--chip hd5780 -- touch ran", "did you mean"),
        ("--clock wall -- touch ran", "simulated or host"),
        ("--devices 17 -- touch ran", "--devices"),
        ("--save no/folder.json -- touch ran", "no/folder.json"),
        ("--save a --report ./a -- touch ran", "the same file"),
        ("--functional --report a.html -- touch ran", "no timing"),
        ("--", "PROGRAM is missing"),
    ],
)
def test_bad_options_are_refused_before_the_program_starts(cli, words, cause):
    assert cause in cli.error(f"exec {words}")
    assert list(Path().iterdir()) == []


def test_a_bad_line_of_statistics_is_named(cli):
    line = json.dumps(cli.json("run copy --size 8"))
    Path("cut.jsonl").write_text(f"\ufeff{line}\r\n\r\n{line[:100]}")
    assert "cut.jsonl:3" in cli.error("totals cut.jsonl")
    Path("mixed.jsonl").write_text(f"{line}\n{json.dumps(cli.json('run copy --size 8 --set simd.count=2'))}\n")
    assert re.search(r"mixed.jsonl:2: .* differ in simd.count", cli.error("totals mixed.jsonl"))


def test_a_terminal_shows_progress_and_gets_its_last_row_back(cli, host):
    ours, theirs = pty.openpty()
    command = [cli.path, "exec", "--", host, "step=3", "input"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as running:
        os.close(theirs)
        shown = b""
        while b"vliw5: 3 launches" not in shown:
            shown += os.read(ours, 4096)
        running.stdin.close()
        while b"Total" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert shown.rindex(b"\033[r") > shown.rindex(b"\033[1;23r")


def test_a_sampled_program_takes_the_timing_of_earlier_launches(execute):
    steps = "threads=65536 step=40 read"
    full, wanted, _ = execute(steps)
    sampled, printed, summary = execute(steps, "--sample")
    assert printed == wanted
    assert sampled["alu"]["bundles"] == full["alu"]["bundles"]
    assert sampled["cycles"] == pytest.approx(full["cycles"], rel=sampled["sampling"]["error"])
    assert sampled["kernels"][0]["sampling"]["share"] == sampled["sampling"]["share"] < 0.2
    assert "~" in summary and "is an estimate" in summary
