"""Each field that the decoders read, and each modifier that the IL parser takes, acts, is refused, or is listed in
docs/conformance.md. A case is a program with a choice, written <<one|other>>. test_manuals.py checks the values."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, Program

TABLE = (ROOT / "docs/conformance.md").read_text().split("## Fields without effect")[1].split("### Refused")[0]
WITHOUT_EFFECT = {name for cell in re.findall(r"^\| (`.*?) \|", TABLE, re.M) for name in re.findall("`(.*?)`", cell)}


def choices(text):
    return [re.sub(r"<<(.*?)\|(.*?)>>", rf"\{side}", text, flags=re.S).replace(";", "\n") for side in (1, 2)]


def sources(pattern):
    return "".join(path.read_text() for path in ROOT.glob(pattern))


SET = "ALU:;x: MOV R2.x, 7"
OTHER = ";ALU:;y: MOV R2.y, 9"
SPLIT = "ALU_PUSH_BEFORE:;0 x: PRED_SETE_INT ____, R0.x, 0 UPDATE_EXEC_MASK UPDATE_PRED;"
INDEX = "ALU:;0 x: MOVA_INT ____, 1;1 x: SET_CF_IDX0 ____;"
LOOP = "vliw5:Loop = 0, 1, 1, 0;LOOP_START i0;{};ENDLOOP i0"
STORE = "MEM_RAT_CACHELESS_STORE_RAW: RAT(0)[R0], R3"
VFETCH = "TEX:;VFETCH R2, R0.x, fc0 "
SAMPLE = "TEX:;SAMPLE R2, R5, t0, s0 "
READ = "TEX:;MEM_RD_SCATTER R2, DWORD_PTR[0+R0.x], "
LDS = "vliw5:LdsBytes = 4096;"
OWNED = LDS + "TEX:;LDS_WRITE (0) R3, STRIDE(8);LDS_WRITE (4) R4, STRIDE(8);TEX:;LDS_READ R2, R0.xy "
GDS = "GDS:;GDS_ADD_RET R2.x___, R0.yxx "

# What follows "R700 ", "R600 " or "CAYMAN " runs on that generation, and the rest on Evergreen.
ACTS = {
    "cf.target": f"JUMP CND(FALSE) ADDR(<<1|2>>);{SET}{OTHER}",
    "cf.pop_count": f"{SPLIT}POP (<<0|1>>);{SET}",
    "cf.condition": f"JUMP CND(<<ACTIVE|FALSE>>) ADDR(2);{SET}{OTHER}",
    "cf.cf_const": f"JUMP CND(BOOL) CF_CONST(<<0|1>>) ADDR(2);{SET}{OTHER}",
    "cf.count": f"CALL CALL_CNT(<<32|33>>) ADDR(2);NOP END_OF_PROGRAM;{SET};RETURN",
    "cf.call_count": f"R700 CALL CALL_CNT(<<32|33>>) ADDR(2);NOP END_OF_PROGRAM;{SET};RETURN",
    "cf.end_of_program": f"NOP <<|END_OF_PROGRAM>>;{SET}",
    "links.clause_last": f"{SET}<<|;y: MOV R2.y, 9>>",
    "windows.buffer": "ALU: KCACHE0(CB<<0|1>>:0-15);x: MOV R2.x, KC0[0].x",
    "windows.line": "ALU: KCACHE0(CB0:<<0-15|16-31>>);x: MOV R2.x, KC0[0].x",
    "windows.mode": "vliw5:Loop = 0, 1, 16, 0;LOOP_START i0;"
    "ALU: KCACHE0(CB0:0-31<<|+AL>>);x: MOV R2.x, KC0[0].x;ENDLOOP i0",
    "links.next_index_modes": INDEX + "ALU: KCACHE0(CB0:0-15) <<|KCACHE0_INDEX(IDX0)>>;x: MOV R2.x, KC0[0].x",
    "cf.kcache": INDEX + "ALU: KCACHE2(CB0:0-15) <<|KCACHE2_INDEX(IDX0)>>;x: MOV R2.x, KC2[0].x",
    "out.rat_id": "MEM_RAT_CACHELESS_STORE_RAW: RAT(<<0|1>>)[R0], R3",
    "out.rat_op": "MEM_RAT_<<ADD|SUB>>: RAT(0)[R0], R3",
    "out.rat_index_mode": INDEX + "MEM_RAT_CACHELESS_STORE_RAW: RAT(0<<|+IDX0>>)[R0], R3",
    "out.array_base": "MEM_EXPORT_WRITE: DWORD_PTR[<<0|4>>], R3",
    "out.type": "MEM_EXPORT_WRITE<<: DWORD_PTR[0|_IND: DWORD_PTR[0+R0.x>>], R3",
    "out.gpr": "MEM_EXPORT_WRITE: DWORD_PTR[0], R<<3|4>>",
    "out.gpr_rel": LOOP.format("MEM_EXPORT_WRITE: DWORD_PTR[0], <<R3|R3[AL]>>"),
    "out.index_gpr": "MEM_EXPORT_WRITE_IND: DWORD_PTR[0+R<<0|1>>.x], R3",
    "out.elem_size": "MEM_EXPORT_WRITE: DWORD_PTR[0], R3, BURST_CNT(1) ELEM_SIZE(<<1|3>>)",
    "out.array_size": STORE + ", BURST_CNT(1) ARRAY_SIZE(<<4|8>>)",
    "out.comp_mask": "MEM_EXPORT_WRITE: DWORD_PTR[0]<<|.x___>>, R3",
    "out.burst_count": STORE + ", BURST_CNT(<<0|1>>)",
    "out.sel": "PIXEL EXP_DONE: PIX0, R3<<|.wzyx>>",
    "source.sel": "ALU:;x: MOV R2.x, R<<3|4>>.x",
    "source.chan": "ALU:;x: MOV R2.x, R3.<<x|y>>",
    "source.neg": "ALU:;x: MOV R2.x, <<|->>R3.x",
    "source.rel": LOOP.format("ALU:;x: MOV R2.x, <<R3|R3[AL]>>.x"),
    "alu.src": "ALU:;x: MOV R2.x, <<R6.x||R6.x|>>",
    "alu.update_exec_mask": f"ALU:;x: PRED_SETE_INT ____, R0.x, 0 <<|UPDATE_EXEC_MASK>>;{SET}",
    "alu.update_pred": "ALU:;0 x: PRED_SETE_INT ____, R0.x, 0 <<|UPDATE_PRED>>;1 x: MOV R2.x, 7 PRED_SEL_ONE",
    "alu.pred_sel": "ALU:;0 x: PRED_SETE_INT ____, R0.x, 0 UPDATE_PRED;1 x: MOV R2.x, 7 <<|PRED_SEL_ONE>>",
    "alu.write": "ALU:;x: MOV <<R2.x|____>>, 7",
    "alu.omod": "ALU:;x: MOV<<|*2>> R2.x, R3.x",
    "alu.clamp": "ALU:;x: MOV R2.x, R6.x <<|CLAMP>>",
    "alu.index_mode": LOOP.format("ALU:;0 x: MOVA_INT ____, 0;1 x: MOV R2.x, R3[<<AL|AR.x>>].x"),
    "alu.dst_chan": "ALU:;t: RECIP_IEEE R2.<<x|y>>, R3.x",
    "alu.dst_gpr": "ALU:;x: MOV R<<2|3>>.x, 7",
    "alu.dst_rel": LOOP.format("ALU:;x: MOV <<R2|R2[AL]>>.x, 7"),
    "alu.lds_offset": LDS + "ALU:;0 x: LDS_WRITE_REL ____, 0, R3.x, R3.y OFFSET(<<1|2>>);"
    "1 x: LDS_READ_RET QA, 4;2 x: MOV R2.x, QA.pop",
    "fetch.src_gpr": "TEX:;VFETCH R2, R<<0|1>>.x, fc0",
    "fetch.src_sel": "TEX:;VFETCH R2, R0.<<x|y>>, fc0",
    "fetch.src_rel": LOOP.format("TEX:;VFETCH R2, <<R0|R0[AL]>>.x, fc0"),
    "fetch.dst_gpr": "TEX:;VFETCH R<<2|3>>, R0.x, fc0",
    "fetch.dst_sel": "TEX:;VFETCH R2<<|.wzyx>>, R0.x, fc0",
    "fetch.dst_rel": LOOP.format("TEX:;VFETCH <<R2|R2[AL]>>, R0.x, fc0"),
    "fetch.resource": "TEX:;VFETCH R2, R0.x, fc<<0|1>>",
    "fetch.resource_index_mode": INDEX + VFETCH + "<<|RESOURCE_INDEX(IDX0)>>",
    "fetch.data_format": VFETCH + "FORMAT(<<8|16>>)",
    "fetch.num_format": VFETCH + "FORMAT(32) NUM_FORMAT(<<NORM|INT>>)",
    "fetch.format_signed": VFETCH + "FORMAT(8_8_8_8) FORMAT_COMP(<<UNSIGNED|SIGNED>>)",
    "fetch.srf_mode": VFETCH + "FORMAT(8) FORMAT_COMP(SIGNED) <<|SRF_MODE(NO_ZERO)>>",
    "fetch.endian_swap": VFETCH + "FORMAT(32_FLOAT) <<|ENDIAN_SWAP(8IN32)>>",
    "fetch.use_const_fields": VFETCH + "FORMAT(8) <<|USE_CONST_FIELDS>>",
    "fetch.offset_bytes": VFETCH + "<<|OFFSET(4)>>",
    "fetch.no_stride": VFETCH + "<<|CONST_BUF_NO_STRIDE>>",
    "fetch.mega_fetch": VFETCH + "<<MEGA|MINI>>(4)",
    "fetch.mega_fetch_count": VFETCH + "MEGA(<<4|8>>)",
    "alu.mask_op": "CAYMAN " + LOOP.format(SPLIT.replace("PRED;", "PRED <<|BREAK>>;") + f"POP;{SET}"),
    "alu.mova_destination": "CAYMAN ALU:;0 x: MOVA_INT ____, 1 <<|MOVA_DST(CF_IDX0)>>;"
    + VFETCH
    + "RESOURCE_INDEX(IDX0)",
    "fetch.inst_mod": "TEX:;GATHER4 R2, R5, t0, s0 INST_MOD(<<0|1>>)",
    "fetch.normalized": SAMPLE + "<<|UNNORM(XY)>>",
    "fetch.offset_half_texels": SAMPLE + "<<|XOFFSET(1)>>",
    "fetch.sampler": "TEX:;SAMPLE R2, R5, t0, s<<0|1>>",
    "fetch.sampler_index_mode": INDEX + SAMPLE + "<<|SAMPLER_INDEX(IDX0)>>",
    "fetch.elem_size": READ + "BURST_CNT(1) ELEM_SIZE(<<1|3>>)",
    "fetch.burst_count": READ + "BURST_CNT(<<0|1>>)",
    "fetch.indexed": "TEX:;MEM_RD_SCATTER R2, DWORD_PTR[0<<|+R0.x>>]",
    "fetch.array_base": "TEX:;MEM_RD_SCATTER R2, DWORD_PTR[<<0|4>>]",
    "fetch.array_size": "MaxScratchRegsNeeded = 128;MEM_SCRATCH_WRITE: VEC_PTR[1], R3;"
    "TEX:;MEM_RD_SCRATCH R2, VEC_PTR[0+R0.x], ARRAY_SIZE(<<1|2>>)",
    "fetch.lds_index": "R700 " + OWNED + "<<|OFFSET(4)>>",
    "fetch.lds_mux": "R700 " + OWNED + "<<|WORD_SELECT>>",
    "fetch.lds_stride": "R700 " + LDS + "TEX:;LDS_WRITE (0) R3, STRIDE(<<4|8>>);TEX:;LDS_READ R2, R0.xy OFFSET(4)",
    "fetch.lds_group_relative": "R700 "
    + LDS
    + "TEX:;LDS_WRITE (0) R0, STRIDE(4) <<|SIMD_ABS>>;TEX:;LDS_READ R2, R0.xy",
    "fetch.broadcast": GDS + "<<|BCAST_FIRST_REQ>>",
    "fetch.alloc_consume": GDS + "UAV(1) <<|ALLOC_CONSUME>>",
    "fetch.lod_bias": SAMPLE + "<<|LOD(1)>>",
    "fetch.second_gpr": "GDS:;GDS_READ_REL_RET R2, R0.yyy OFFSET_GPR(<<1|2>>)",
}

INERT = {
    "cf.barrier": "ALU: <<|NO_BARRIER>>;x: MOV R2.x, 7",
    "cf.jumptable_sel": "NOP <<|JUMPTABLE_SEL(1)>>",
    "cf.uses_waterfall": "ALU: <<|ALT_CONST>>;x: MOV R2.x, 7",
    "cf.whole_quad_mode": SPLIT + "ALU: <<|WHOLE_QUAD>>;x: MOV R2.x, 7",
    "cf.valid_pixel_mode": STORE + " <<|VPM>>",
    "links.clause_address": "ALU: ADDR(<<16|32>>);x: MOV R2.x, 7",
    "out.mark": STORE + " <<|MARK>>",
    "alu.bank_swizzle": "ALU:;x: ADD R2.x, R3.x, R4.y VEC_<<012|120>>",
    "fetch.whole_quad": SPLIT + VFETCH + "<<|WHOLE_QUAD>>",
    "fetch.alt_const": VFETCH + "<<|ALT_CONST>>",
    "fetch.fetch_type": VFETCH + "<<|FETCH_TYPE(INSTANCE_DATA)>>",
    "fetch.uncached": READ + "<<|UNCACHED>>",
    "fetch.request_size": "R700 " + READ + "<<|MEM_REQ_SIZE(1)>>",
    "fetch.waterfall": "R700 " + OWNED + "<<|WATERFALL>>",
    "fetch.coalesced": "CAYMAN " + VFETCH + "<<|COALESCED_READ>>",
    "fetch.lds_address_sel": "CAYMAN " + VFETCH + "<<|SRC_SEL_Y(Z)>>",
    "odd_bits": "NOP <<|FLIP_BITS(0x08000000, 0)>>",
}

# A field, a program that runs only with the first choice, and words of the refusal.
REFUSED = [
    ("alu.fog_merge", "R600 PIXEL ALU:;x: MOV R2.x, 7 <<|FOG_MERGE>>", "FOG_MERGE"),
    ("fetch.semantic_id", "TEX:;<<VFETCH R2|SEMANTIC SEM1>>, R0.x, fc0", "SEMANTIC"),
    ("fetch.inst_mod", "TEX:;LD R2, R0, t0 <<|INST_MOD(1)>>", "multisampled"),
    ("fetch.inst_mod", "R700 " + SAMPLE + "<<|BC_FRAC_MODE>>", "border"),
    ("fetch.sampler", "TEX:;SAMPLE R2, R5, t0, s<<17|18>>", "s17"),
    ("fetch.alt_const", "PIXEL " + SAMPLE + "<<|ALT_CONST>>", "ALT_CONST"),
    ("fetch.num_format", VFETCH + "FORMAT(8) <<|NUM_FORMAT(RESERVED)>>", "NUM_FORMAT"),
    ("fetch.endian_swap", VFETCH + "FORMAT(32_32) <<|ENDIAN_SWAP(8IN64)>>", "ENDIAN_SWAP"),
    ("fetch.endian_swap", VFETCH + "FORMAT(16) <<|ENDIAN_SWAP(8IN32)>>", "ENDIAN_SWAP"),
    ("fetch.fetch_type", VFETCH + "<<|FETCH_TYPE(RESERVED)>>", "FETCH_TYPE"),
    ("fetch.lds_mux", "R700 " + OWNED + "<<|MUX_CNTL(3)>>", "MUX_CNTL"),
    ("fetch.structured", "CAYMAN " + VFETCH + "<<|STRUCTURED_READ(1)>>", "STRUCTURED_READ"),
    ("fetch.to_lds", "CAYMAN " + VFETCH + "<<|LDS_REQ>>", "LDS_REQ"),
    ("alu.mova_destination", "CAYMAN ALU:;x: MOVA_INT ____, 1 <<|MOVA_DST(CF_PC)>>", "CF_PC"),
    ("cf.pop_count", "CALL <<|POP_CNT(1)>> ADDR(2);NOP END_OF_PROGRAM;RETURN", "POP_CNT"),
    ("cf.uses_waterfall", "PIXEL ALU: <<|ALT_CONST>>;x: MOV R2.x, 7", "ALT_CONST"),
    ("alu.clamp", "ALU:;x: ADD_INT R2.x, R0.x, 1 <<|CLAMP>>", "integer result"),
    ("alu.pred_sel", "ALU:;x: GROUP_BARRIER ____ <<|PRED_SEL_ONE>>", "whole wavefront"),
    ("out.elem_size", "MEM_SCRATCH_WRITE_IND: VEC_PTR[0+R1.x], R3, ELEM_SIZE(<<3|0>>)", "ELEM_SIZE"),
]


def command(*words):
    return subprocess.run([Program.path, *words], capture_output=True, text=True, timeout=300)


def outcome(text):
    """The machine code, and everything that the program leaves; or the refusal."""
    chips = {"R600 ": "hd3870", "R700 ": "hd4870", "CAYMAN ": "hd6970"}
    chip = next((chip for word, chip in chips.items() if word in text), "hd5870")
    pixel = "PIXEL " in text
    text = re.sub("R[67]00 |CAYMAN |PIXEL ", "", text)
    Path("k.isa").write_text(f"ShaderType = IL_SHADER_{'PIXEL' if pixel else 'COMPUTE'}\n{text}\nEND_OF_PROGRAM\n")
    random = np.random.default_rng(1)
    options = ["--domain", "128x1"] if pixel else ["--grid", "128", "--group", "128"]
    options += ["--sampler", "s1=linear", "--in", "bool1=1", "--in", "R5=0.4", "--in", "R6=-2"]
    shapes = dict.fromkeys(["R3", "R4", "cb0", "cb1", "fc0", "fc1", "g", "uav0", "uav1", "gds"], (128, 4))
    for name, shape in {**shapes, "i0": (4, 4, 4), "i0.mip1": (2, 2, 4)}.items():
        if name != "gds" or chip == "hd5870":
            np.save(f"{name}.npy", random.random(shape, np.float32))
            options += ["--in", f"{name}={name}.npy"]
    saved = ["R2", "R3", "g", "uav0", "uav1"] + ["o0"] * ("PIX0" in text)
    options += [word for name in saved for word in ("--out", f"{name}=out-{name}.npy")]
    done = command("run", "k.isa", "--chip", chip, "--functional", *options)
    if done.returncode != 0:
        return done.stderr
    assert command("asm", "k.isa", "--chip", chip, "--raw", "-o", "k.bin").returncode == 0
    return Path("k.bin").read_bytes(), [np.load(f"out-{name}.npy").tobytes() for name in saved]


def both_outcomes(case):
    outcomes = [outcome(text) for text in choices(case)]
    assert not any(isinstance(one, str) for one in outcomes), outcomes
    return outcomes


def test_no_field_of_an_encoding_is_forgotten():
    code = re.sub(r"(windows)\[\d\]", r"\1", sources("isa/*_words.cpp"))
    fields = set(re.findall(r"\b(?:cf|out|alu|fetch|source|links|windows)\.\w+", code))
    fields = {"odd_bits" if name.endswith(".odd_bits") else name for name in fields}
    fields -= {"cf.op", "alu.op", "fetch.op", "cf.out"}  # Opcodes have a test of their own.
    assert fields == set(ACTS) | set(INERT) | {name for name, _, _ in REFUSED}
    assert set(INERT) == {name for name in WITHOUT_EFFECT if not name.startswith(("_", "dcl"))}


@pytest.mark.parametrize("field", ACTS)
def test_a_field_acts(field):
    (_, one), (_, other) = both_outcomes(ACTS[field])
    assert one != other


@pytest.mark.parametrize("field", INERT)
def test_a_field_in_the_table_changes_the_code_and_no_result(field):
    (code, results), (other_code, other_results) = both_outcomes(INERT[field])
    assert code != other_code
    assert results == other_results


@pytest.mark.parametrize("field, case, words", REFUSED)
def test_a_value_is_refused(field, case, words):
    accepted, refused = (outcome(text) for text in choices(case))
    assert not isinstance(accepted, str), accepted
    assert "cannot run" in refused and words in refused and "k.isa:" in refused


RESOURCE = "dcl_resource_id({})_type(2d)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float);"
TEXTURES = RESOURCE.format(0) + RESOURCE.format(1)
IL_LDS = "COMPUTE dcl_lds_size_per_thread 8;"
IL_ACTS = {
    **{name: f"add<<|{name}>> r0, r1, r2" for name in ["_sat", "_x2", "_x4", "_x8", "_d2", "_d4", "_d8"]},
    **{name: f"mov r0, r1<<|{name}>>" for name in ["_neg", "_abs", "_invert", "_bias", "_bx2", "_sign"]},
    "_divcomp": "mov r0, r1<<|_divcomp(w)>>",
    "_ieee": "mul<<|_ieee>> r0, r1, r2",
    "_zeroop": "rcp_zeroop(<<zero|infinity>>) r0, r1",
    "_relop": "set_relop(<<eq|lt>>) r0, r1, r2",
    "_cmpval": "cmp_relop(eq)_cmpval(<<0.0|0.5>>) r0, r1, r2, r1",
    "_nrm4": "nrm<<|_nrm4>> r0, r1",
    "_normalize": "reflect<<|_normalize>> r0, r1, r2",
    "_matrix": "mmul_matrix(<<4x4|3x4>>) r0, r1, cb0[0]",
    "_fine": "dsx<<|_fine>> r0, r1",
    "_id": "dcl_raw_uav_id(0);dcl_raw_uav_id(1);uav_raw_load_id(<<0|1>>) r0, r1.x",
    "_resource": TEXTURES + "sample_resource(<<0|1>>)_sampler(0) r0, r1",
    "_sampler": TEXTURES + "sample_resource(0)_sampler(<<0|1>>) r0, r1",
    "_stage": TEXTURES + "texld_stage(<<0|1>>) r0, r1",
    **{n: TEXTURES + f"sample_resource(0)_sampler(0)<<|{n}(1,0,0)>> r0, r1" for n in ["_aoffimmi", "_addroffimmi"]},
    "_coordtype": TEXTURES + "sample_resource(0)_sampler(0)<<|_coordtype(unnormalized)>> r0, r1",
    "_compselect": TEXTURES + "fetch4_resource(0)_sampler(0)<<|_compselect(y)>> r0, r1",
    "_uint": TEXTURES + "resinfo_resource(0)<<|_uint>> r0, r1",
    "_uav": TEXTURES + "dcl_raw_uav_id(0);bufinfo_resource(0)<<|_uav>> r0",
    "_cached": "dcl_raw_uav_id(0);uav_raw_store_id(0) mem, r1.x, r2;uav_raw_load_id(0)<<|_cached>> r0, r2.y",
    "_size": "dcl_arena_uav_id(8);uav_arena_load_id(8)_size(<<byte|short>>) r0, r1.x",
    "_neighborexch": "R700 " + IL_LDS + "lds_read_vec<<|_neighborExch>> r0, r1.xy",
    "_sharingmode": "R700 " + IL_LDS + "lds_write_vec<<|_sharingMode(abs)>> mem, r1",
    "_loffset": IL_LDS + "lds_write_vec<<|_lOffset(4)>> mem, r1",
    **{n: f"R700 {IL_LDS}dcl_lds_sharing_mode <<_wavefrontRel|_wavefrontAbs>>;lds_write_vec mem, r1"
       for n in ["_wavefrontrel", "_wavefrontabs"]},
    "_threads": "COMPUTE fence_lds<<|_threads>>",
    **{n: f"COMPUTE mov g[1], r1;fence_lds<<|{n}>>" for n in ["_memory", "_mem_write_only", "_mem_read_only"]},
    "_type": "dcl_resource_id(0)_type(<<1d|2d>>);sample_resource(0)_sampler(0) r0, r1",
    "_coordmode": "dclpt_stage(0)_type(2d)<<|_coordmode(unnormalized)>>;texld_stage(0) r0, r1",
    "_centered": "dclpi_x(*)<<|_centered>> vWinCoord0;mov r0, vWinCoord0",
}  # fmt: skip
IL_INERT = {
    "_prec": "add<<|_prec>> r0, r1, r2",
    "_precmask": "add<<|_precmask(xy)>> r0, r1, r2",
    "_nrm3": "nrm<<|_nrm3>> r0, r1",
    "_shadowmode": TEXTURES + "texld_stage(0)<<|_shadowmode(never)>> r0, r1",
    **{n: f"dcl_raw_uav_id(0);uav_raw_load_id(0)<<|{n}>> r0, r1.x" for n in ["_uncached", "_aligned"]},
    "_arena": "dcl_arena_uav_id(8);uav_add_id(8)<<|_arena>> r1.x, r2.x",
    **{n: f"loop<<|{n}>> r1;add r0, r0, r2;endloop" for n in ["_rep", "_repeat"]},
    **{n: f"COMPUTE fence_threads<<|{n}>>" for n in ["_lds", "_sr", "_gds"]},
    "_outline": "mdef(1)_out(1)_in(1)<<|_outline>>;mov out0, in0;mend;mcall(1) (r0), (r1)",
    "_float4": "dcl_literal<<|_float4>> l0, 1.0, 2.0, 3.0, 4.0;mov r0, l0",
    **{f"_fmt{c}": f"dcl_resource_id(0)_type(2d)<<|_fmt{c}(uint)>>;load_resource(0) r0, r1" for c in "xyzw"},
    **{n.split("(")[0]: f"dcl_input<<|{n}>> v1;mov r0, v1"
       for n in ["_generic", "_position", "_usage(generic)", "_interp(linear)"]},
    "_color": "dcl_output<<|_color>> o0",
    **{n.split("(")[0]: f"dclpi<<|{n}>> v1;mov r0, v1" for n in ["_x(*)", "_y(0)", "_z(1)", "_w(*)", "_center"]},
    "dcl_global_flags": "<<|dcl_global_flags refactoringAllowed>>",
    "dcl_total_num_thread_group": "COMPUTE <<|dcl_total_num_thread_group 4>>",
}  # fmt: skip
IL_REFUSED = [
    ("_in", "mdef(1)_out(1)_in(<<1|2>>);mov out0, in0;mend;mcall(1) (r0), (r1)"),
    ("_out", "mdef(1)_out(<<1|2>>)_in(1);mov out0, in0;mend;mcall(1) (r0), (r1)"),
    ("_abs", "i64add r0.xy, r1<<|_abs>>, r2"),
    ("_interp", "dcl_input_interp(<<linear|constant>>) v1"),
    ("_usage", "dcl_input_usage(<<generic|primitiveid>>) v1"),
    ("_generic", "dcl_input_<<generic|isfrontface>> v1"),
    ("_fmtx", "dcl_resource_id(0)_type(2d)_fmtx(<<unorm|srgb>>)"),
]


def compiled(text):
    chip = "hd4870" if "R700 " in text else "hd5870"
    head, target = ("il_cs_2_0\ndcl_num_thread_per_group 128", "g[0]") if "COMPUTE " in text else ("il_ps_2_0", "o0")
    body = re.sub("R700 |COMPUTE ", "", text)
    start = "dcl_cb cb0[4]\nmov r0, cb0[0]\nmov r1, cb0[1]\nmov r2, cb0[2]"
    Path("k.il").write_text(f"{head}\n{start}\n{body}\nmov {target}, r0\nend\n")
    return command("compile", "k.il", "--chip", chip)


def test_no_modifier_of_il_is_forgotten():
    modifiers = set(re.findall(r'"(_[a-z][a-z0-9_]*)"', sources("frontend_il/parse/*.cpp")))
    modifiers.remove("_xyzw01")  # The letters of a swizzle.
    assert modifiers == {n for n in [*IL_ACTS, *IL_INERT, *dict(IL_REFUSED)] if n.startswith("_")}
    assert set(IL_INERT) == {name for name in WITHOUT_EFFECT if name.startswith(("_", "dcl"))}


@pytest.mark.parametrize("modifier", [*IL_ACTS, *IL_INERT])
def test_a_modifier_changes_the_code_unless_it_is_in_the_table(modifier):
    one, other = (compiled(text) for text in choices((IL_ACTS | IL_INERT)[modifier]))
    assert one.returncode == other.returncode == 0, one.stderr + other.stderr
    assert (one.stdout == other.stdout) == (modifier in IL_INERT)


@pytest.mark.parametrize("modifier, case", IL_REFUSED)
def test_a_modifier_is_refused(modifier, case):
    accepted, refused = (compiled(text) for text in choices(case))
    assert (accepted.returncode, refused.returncode) == (0, 2), accepted.stderr
    assert re.search(r"k\.il:\d+", refused.stderr)
