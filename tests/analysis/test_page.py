"""The report page, as headless Chromium draws it."""

import json
import re
import subprocess
from functools import reduce
from html.parser import HTMLParser
from pathlib import Path

import pytest


class Page(HTMLParser):
    """Each element as (tag, attributes, the text that it starts with)."""

    def __init__(self, path, place=""):
        super().__init__()
        self.elements = []
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --enable-logging=stderr"
        address = Path(path).resolve().as_uri() + place
        command = ["chromium", *flags.split(), "--user-data-dir=profile", "--dump-dom", address]
        browser = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
        # The page's policy forbids every request, so an attempt at one shows here too.
        self.console = [line for line in browser.stderr.splitlines() if ":CONSOLE" in line]
        self.feed(browser.stdout)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes), []))

    def handle_data(self, text):
        if self.elements:
            self.elements[-1][2].append(text)

    def texts(self, style):
        return [
            text[0] for _, attributes, text in self.elements if style in attributes.get("class", "").split() and text
        ]


def embedded(path, name="data"):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', Path(path).read_text(), re.DOTALL)[1])


@pytest.mark.parametrize("target", ["dgemm --size 32 --what-if", "sgemm-lds --size 64 --chip hd5870"])
def test_the_page_shows_the_figures_of_the_json(cli, target):
    stats = cli.json(f"run {target} --report r.html")
    page = Page("r.html")
    assert page.console == []
    assert [a for _, a, _ in page.elements if a.get("src") or a.get("href", "data:,") != "data:,"] == []
    figures = [(attributes["data-key"], text[0]) for _, attributes, text in page.elements if "data-key" in attributes]
    assert {"cycles", "gflops.sp", "alu.utilization", "simd_cycles.alu", "l1.hit_rate"} <= dict(figures).keys()
    for key, text in figures:
        value, shown = reduce(dict.get, key.split("."), stats), float(text.replace(",", "").rstrip("%"))
        if text.endswith("%"):
            assert shown == pytest.approx(100 * value, abs=0.0501), key
        else:
            assert shown == (value if isinstance(value, int) else pytest.approx(value, rel=0.005)), key
    assert set(page.texts("basis")) >= {"documented", "reported", "assumed"}
    assert any(text.startswith("MULADD_64 ") for text in page.texts("fused")) == ("dgemm" in target)


@pytest.mark.parametrize("target", ["dgemm --size 32", "reduce --size 20000 --chip hd5870"])
def test_the_page_s_own_tables_add_up_to_the_counters(cli, target):
    stats = cli.json(f"run {target} --report r.html")
    check_tables(embedded("r.html"), stats)


def check_tables(data, stats):
    assert data["stats"] == stats

    def total(table, *columns):
        return sum(reduce(lambda product, column: product * row[column], columns, 1) for row in data[table])

    assert total("instructions", "executions", "bundles") == stats["alu"]["bundles"]
    assert total("channels", "bytes_read") == stats["dram"]["bytes_read"]
    assert total("banks", "transfers") == stats["dram"]["row_hits"] + stats["dram"]["row_misses"]
    assert total("lds", "conflict_cycles") == stats.get("lds", {}).get("conflict_cycles", 0)
    assert total("activity", "cycles") == stats["cycles"]
    assert total("activity", "alu", "cycles") == pytest.approx(stats["load"]["alu"] * stats["cycles"])
    assert total("activity", "l1_misses", "cycles") == pytest.approx(stats["l1"]["misses"] + stats["l1"]["uncached"])


def test_double_constants_show_as_doubles(cli):
    lines = [
        "il_ps_2_0",
        "dcl_output_generic o0",
        "dcl_cb cb0[1]",
        "dcl_literal l0, 0, 0x3fe00000, 0x9999999a, 0x3fb99999",
    ]
    lines += ["dmad r0.xy, cb0[0].xy, cb0[0].zw, l0.xy", "dmul r0.zw, r0.xy, l0.zw", "mov o0, r0", "end"]
    Path("k.il").write_text("\n".join(lines))
    cli("run k.il --domain 8x8 --in cb0=1,2:float64 --report r.html")
    shown = ["".join(text) for _, _, text in Page("r.html").elements]
    assert any(text.endswith(", 0.5") for text in shown)
    assert any(text.endswith(", 0.1") for text in shown)


def test_a_texture_unit_that_waits_for_l1_is_busy(cli):
    stats = cli.json("run dgemm --size 128")
    assert stats["load"]["texture"] >= stats["load"]["l1"] > 0.5
    assert stats["bottleneck"] == "l1"


def test_names_and_comments_stay_text_and_a_fault_is_shown(cli):
    markup = "</script><!--<script><img src=x onerror=console.log(1)>"
    listing = f"vliw5:Name = {markup}\nLOOP_DX10 i0\nALU:\n x: MOV R0.x, R0.y ; {markup} \xff\n"
    listing += "ENDLOOP i0\nEXP_DONE: PIX0, R0\n"
    Path("k.isa").write_bytes(listing.encode("latin-1"))
    cli("run k.isa --domain 8x8 --max-cycles 1000 --report r.html", status=3)
    page = Page("r.html")
    assert page.console == []
    texts = [(tag, "".join(text)) for tag, _, text in page.elements if tag != "script"]
    assert "img" not in dict(texts)
    assert dict(texts)["h1"].startswith(f"{markup} on hd3870 stopped early")
    assert any(f"; {markup}" in text for _, text in texts)


def test_a_large_kernel_keeps_its_busiest_clauses(cli):
    bundle = "".join(f"{slot}: MULADD R1.{slot}, R1.{slot}, R2.x, R3.y ; {'<' * 200}\n" for slot in "xyzw")
    clause = "ALU:\n" + bundle * 30
    Path("k.isa").write_text(clause * 150 + f"LOOP_DX10 i0\n{clause}ENDLOOP i0\nEXP_DONE: PIX0, R1\n")
    cli("run k.isa --domain 8x8 --max-cycles 100000 --report r.html", status=3)
    data = embedded("r.html")
    assert Path("r.html").stat().st_size < 5_000_000
    assert data["kernels"][0]["left_out"] > 0
    assert max(data["instructions"], key=lambda row: row["executions"] * row["bundles"])["cf"] == 151


@pytest.fixture
def program(cli):
    """Runs steps of the tests' OpenCL program with a report, and gives its totals."""
    host = cli.path.parent / "tests/scripted_host"

    def run(steps):
        cli(f"exec --devices 2 --save r.json --report r.html -- {host} {steps}")
        return json.loads(Path("r.json").read_text())

    return run


def test_a_program_has_a_timeline_and_a_page_for_each_kernel(program):
    # The last two launches of square are repeats, which are not simulated.
    saved = program("write=9000 step=3 device=1 square threads=8192 trips=100 square=4 step read=100")
    for place, kernel in enumerate(saved["kernels"]):
        check_tables(embedded("r.html", f"kernel-{place}"), kernel)
    front = Page("r.html")
    assert [(a["href"], text[0]) for tag, a, text in front.elements if tag == "a"] == [
        ("#kernel-1", "square"),
        ("#kernel-0", "step"),
    ]
    assert sum(a.get("class") == "command" for _, a, _ in front.elements) == 11
    page = Page("r.html", "#kernel-1")
    assert front.console == page.console == []
    shown = {a["data-key"]: text[0] for _, a, text in page.elements if "data-key" in a}
    assert shown["cycles"] == f"{saved['kernels'][1]['cycles']:,}"
    assert any("The busy line" in row["text"] for row in embedded("r.html", "kernel-1")["lines"])


def test_a_long_timeline_merges_its_commands(program):
    program("write=50 read=100 " * 5000)
    timeline = embedded("r.html")["timeline"]
    assert len(timeline) < 8000
    for lane, nanoseconds in [(0, 10), (1, 20)]:
        spans = [span for span in timeline if span["lane"] == lane]
        assert sum(span["commands"] for span in spans) == 5000
        assert sum(span["busy"] for span in spans) == 5000 * nanoseconds


def test_a_kernel_that_waits_for_host_memory_has_its_page(cli):
    source = (cli.root / "examples/cal_program.c").read_text()
    Path("remote.c").write_text(source.replace("Local2D(&input, device,", "Remote2D(&input, &device, 1,"))
    cli.build_cal_program("remote.c", "remote")
    cli("exec --set launch.transfer_gb_per_s=0.5 --report r.html -- ./remote")
    page = Page("r.html", "#kernel-0")
    assert page.console == []
    assert any("is limited by the host link" in "".join(text) for _, _, text in page.elements)
