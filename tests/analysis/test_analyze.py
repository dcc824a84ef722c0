"""Static analysis, against clauses that are small enough to work out by hand."""

import re
from pathlib import Path

import numpy as np
import pytest

import vliw5


def analyze(listing, chip="hd3870", **options):
    return vliw5.analyze(listing.encode(), chip, listing=True, **options)


def first_bundle(listing, chip="hd3870"):
    bundle = analyze(listing, chip)["bundles"][0]
    return [bundle[slot] for slot in "xyzwt"]


ADD_64 = "x: ADD_64 R{0}.x, R0.y, R1.y\ny: ADD_64 R{0}.y, R0.x, R1.x\n"
MUL_64 = (
    "x: MUL_64 R2.x, R0.y, R1.y\ny: MUL_64 R2.y, R0.y, R1.y\nz: MUL_64 ____, R0.y, R1.y\nw: MUL_64 ____, R0.x, R1.x\n"
)
FOUR_MOVES = "".join(f"{slot}: MOV R5.{slot}, R0.{slot}\n" for slot in "xyzw")


@pytest.mark.parametrize(
    ("listing", "reasons"),
    [
        ("0 x: MOV R1.x, R0.x", "filled clause_end clause_end clause_end clause_end"),
        ("0 x: MOV R1.x, R0.x\n1 y: MOV R1.y, PV0.x", "filled dependence dependence dependence dependence"),
        ("0 x: MOV R1.x, R0.x\n1 y: MOV R1.y, R0.y", "filled unpacked dependence dependence dependence"),
        ("0 t: SIN R1.x, R0.x\n1 t: COS R1.y, R0.y", "t_only t_only t_only t_only filled"),
        ("0 x: MOV R3.x, R0.x\n1 " + MUL_64, "filled grouping grouping grouping grouping"),
        ("0 x: MOV R3.x, R0.x\n1 " + ADD_64.format(2), "filled grouping unpacked unpacked dependence"),
        ("0 " + FOUR_MOVES + "1 x: MOVA_INT ____, R1.x", "filled filled filled filled vector_only"),
        # A fourth register of channel x, or a fifth literal, is one too many.
        ("0 x: MULADD R4.x, R0.x, R1.x, R2.x\n1 y: MOV R4.y, R3.x", "filled" + " read_ports" * 4),
        (
            "0 x: ADD R4.x, 2.5f, 3.5f\ny: ADD R4.y, 4.5f, 5.5f\n1 z: MOV R4.z, 6.5f",
            "filled filled" + " read_ports" * 3,
        ),
    ],
)
def test_why_slots_are_empty(listing, reasons):
    assert first_bundle(listing) == reasons.split()


def test_a_result_of_the_bundle_before_needs_no_port():
    answer = analyze("0 x: MOV R3.x, R0.y\n1 x: MULADD R4.x, R0.x, R1.x, R2.x\n2 y: MOV R4.y, R3.x")
    assert answer["bundles"][1]["y"] == "unpacked"


@pytest.mark.parametrize(
    ("bundles", "critical_path", "lower_bound"),
    [
        ([f"x: MOV R{n}.x, R0.x" for n in range(1, 12)], 1, 3),
        (["x: ADD R0.x, R0.x, R0.y"] * 7, 7, 7),
        ([f"t: SIN R{n}.x, R0.x" for n in range(1, 5)], 1, 4),
        ([ADD_64.format(n) for n in range(2, 7)], 1, 3),
        # Six operations wait for the first, and five fit in a bundle.
        (["x: MOV R1.x, R0.x"] + [f"x: MOV R{n}.x, R1.x" for n in range(2, 8)], 2, 3),
    ],
)
def test_bounds(bundles, critical_path, lower_bound):
    chip = analyze("\n".join(f"{n} {bundle}" for n, bundle in enumerate(bundles)))["chips"][0]
    assert (chip["bundles"], chip["critical_path"], chip["lower_bound"]) == (len(bundles), critical_path, lower_bound)


def test_the_critical_path_skips_what_has_slack():
    answer = analyze("0 x: MUL R1.x, R0.x, R0.y\n1 y: MOV R1.y, R0.z\n2 t: SIN R1.z, R1.x\n3 w: ADD R1.w, PS2, R1.y")
    assert answer["clauses"][0]["path"] == ["0.x MUL", "2.t SIN", "3.w ADD"]


def test_figures_agree_with_a_run(cli):
    kernel = cli.root / "examples" / "scale.il"
    answer = cli.json(f"analyze {kernel}")
    assert {row["chip"] for row in answer["chips"] + answer["refused"]} == set(vliw5.chips().index)
    assert {row["chip"] for row in answer["refused"]} == set(vliw5.chips().query("dp_gflops == 0").index)
    assert answer == vliw5.analyze(kernel)
    for row in answer["chips"]:
        inputs = {"i0": np.ones((8, 8, 2)), "cb0": np.ones(2)}
        stats = vliw5.run(kernel, row["chip"], domain=(8, 8), inputs=inputs, outputs={"o0": "float64"}).stats
        assert (row["gprs"], row["bundles"]) == (stats["kernel"]["gprs"], stats["alu"]["bundles"])
        assert row["occupancy"].items() <= stats["occupancy"].items()
        assert row["slots"] == stats["alu"]["slots"]
        assert row["cycles"]["alu"] == stats["simd_cycles"]["alu"]
        slots = stats["config"]["simd"]["slots"]
        assert row["empty_slots"].pop("no_slot") == (5 - slots) * row["bundles"]
        assert sum(row["empty_slots"].values()) == round(slots * row["bundles"] * (1 - row["packing"]))


def test_lds_that_a_listing_does_not_state_limits_occupancy_as_in_a_run():
    listing = "ShaderType = IL_SHADER_COMPUTE\nNumThreadPerGroupFlattened = 64\nALU:\n x: LDS_WRITE ____, R0.x, R0.x\n"
    [row] = analyze(listing, "hd5870")["chips"]
    assert row["occupancy"] == {"wavefronts": 1, "limit": "lds"}


def test_the_estimate_weighs_loops():
    listing = "TEX:\n" + "SAMPLE R1.x___, R0.xy00, t0, s0\n" * 8
    listing += "LOOP_DX10 i0\nALU:\n x: ADD R1.x, R1.x, R1.y\nENDLOOP i0\nEXP_DONE: PIX0, R1.x___"
    once, often = (analyze(listing, "hd4870", trips=trips)["chips"][0] for trips in (1, 1000))
    # Four lanes' addresses a cycle, and four cycles a bundle.
    assert (once["cycles"]["texture"], once["alu_fetch_ratio"], once["bottleneck"]) == (128, 4 / 128, "texture")
    assert often["cycles"]["alu"] == 4000


def test_the_tutorial_reaches_the_bound(cli):
    page = (cli.root / "docs/kernels.md").read_text().split("## Packing a kernel by hand")[1]
    unpacked, refused, packed = re.findall(r"^```asm\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    gpu, source = vliw5.Device(), cli.root / "examples" / "products.il"
    baseline = gpu.assemble(unpacked)
    assert vliw5.analyze(baseline, gpu, listing=True).text.split()[-len(unpacked.split()) :] == unpacked.split()
    assert len(vliw5.analyze(source, gpu, pack="none", listing=True)["bundles"]) == 8

    def with_clause(clause):
        return gpu.assemble(re.sub(r"^\d+ ALU.*?(?=^\d+ EXP)", clause, unpacked, flags=re.DOTALL | re.MULTILINE))

    with pytest.raises(vliw5.InputError, match="read port"):
        with_clause(refused)
    before, after = (vliw5.analyze(kernel, gpu)["chips"][0] for kernel in (baseline, with_clause(packed)))
    assert before["bundles"] > after["bundles"] == after["lower_bound"] == before["lower_bound"]
    a, b, c, d = textures = np.random.default_rng(1).integers(-9, 9, (4, 8, 8, 4)).astype(np.float32)
    inputs = {f"i{n}": texture for n, texture in enumerate(textures)}
    result = gpu.run(with_clause(packed), domain=(8, 8), inputs=inputs, outputs=["o0"])
    assert np.array_equal(
        result.outputs["o0"][..., :2], np.minimum(np.maximum((a * b)[..., :2], a[..., 2:]), (c * d)[..., :2])
    )


def test_a_file_that_no_chip_takes_is_an_error(cli):
    Path("bad.isa").write_text("0 x: MOVE_IT R1.x, R0.x\n")
    assert "bad.isa:1" in cli.error("analyze bad.isa")
