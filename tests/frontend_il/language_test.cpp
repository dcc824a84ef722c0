// What the parser takes, and what the parser and the compiler refuse.
#include <gmock/gmock.h>

#include <random>

#include "frontend_il/compiler.hpp"
#include "frontend_il/parser.hpp"
#include "sim/config/chips.hpp"
#include "tests/frontend_il/kernels.hpp"

namespace vliw5::il {
namespace {

using enum Select;
using testing::ElementsAre;
using testing::HasSubstr;

Instruction first(const std::string& line) { return parse(pixel(line), "k.il").main.at(0); }

std::vector<uint32_t> code(const std::string& text, const char* chip = "hd3870") {
  return compile(text, config::built_in_chip(chip).target(), {.source_name = "k.il", .validate = true}).code;
}

std::string refusal(const std::string& text, const char* chip = "hd3870") {
  try {
    code(text, chip);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(IlSyntax, WriteMasksFollowTheSpecificationsExamples) {
  const auto mask = [](const std::string& text) { return first("mov r0." + text + ", r1").results[0].select; };
  EXPECT_THAT(mask("x_zw"), ElementsAre(x, skip, z, w));
  EXPECT_THAT(mask("y_w"), ElementsAre(skip, y, skip, w));
  EXPECT_THAT(mask("__w"), ElementsAre(skip, skip, skip, w));
  EXPECT_THAT(mask("_1_w"), ElementsAre(skip, one, skip, w));
  EXPECT_THAT(mask("y00"), ElementsAre(skip, y, zero, zero));
  EXPECT_THAT(mask("rgb1"), ElementsAre(x, y, z, one));
}

TEST(IlSyntax, ModifiersGoOnEitherSideOfTheSwizzle) {
  for (const char* source : {"r1_neg(yw)_abs.zw", "r1.zw_abs_neg(yw)", "R1_NEG(YW).ZWWW_ABS"}) {
    const Operand operand = first(std::string("mov r0, ") + source).sources[0];
    EXPECT_THAT(operand.select, ElementsAre(z, w, w, w));
    EXPECT_EQ(operand.neg, 0b1010);
    EXPECT_TRUE(operand.abs);
  }
}

TEST(IlSyntax, LiteralsMixKindsAndTheNearestAboveHolds) {
  const Module module = parse(pixel("mov r0, l1\ndcl_literal l1, 0xFF, -1, 1.0, 4294967295\nmov r0, l1\n"
                                    "dcl_literal l1, -0.0, 1e2, 0.5f, 7\nmov r0, l1"),
                              "k.il");
  EXPECT_THAT(module.main[0].sources[0].bits, ElementsAre(0xFF, 0xFFFFFFFF, 0x3F800000, 0xFFFFFFFF));
  EXPECT_EQ(module.main[1].sources[0].bits, module.main[0].sources[0].bits);
  EXPECT_THAT(module.main[2].sources[0].bits, ElementsAre(0x80000000, 0x42C80000, 0x3F000000, 7));
}

TEST(IlSyntax, AFileCompilesTheSameHoweverItWasSaved) {
  const auto clean = code("il_ps_2_0\ndcl_output_generic o0\nftoi r1.y, v0.y\nitof o0, r1.y\nend\n");
  for (const char* text :
       {"\xEF\xBB\xBFil_ps_2_0\r\ndcl_output_generic o0\r\nftoi r1.y, v0.y\r\nitof o0, r1.y\r\nend",
        "; caf\xE9\n\nIL_PS_2_0\n\tDCL_OUTPUT_GENERIC\xC2\xA0O0\nFTOI R1.Y,V0.Y ;x\nITOF O0 , R1.Y\nEND;\n\n",
        "il_ps /* two\nlines */\nftoi r1.y, v0.yitof o0, r1.y\ndcl_output_usage(generic) o0.xyzw\nendmain\nend"}) {
    EXPECT_TRUE(is_il(text));
    EXPECT_EQ(code(text), clean) << text;
  }
  EXPECT_FALSE(is_il("; from il_ps_2_0\n00 ALU: ADDR(32)\n 0 x: MOV R0.x, R1.x\n"));
}

TEST(IlSyntax, Direct3D9sFormsMeanWhatTheLaterOnesDo) {
  EXPECT_EQ(code("il_ps\ndclpi_x(*)_y(*)_center_centered vWinCoord0\ndclpt_stage(1)_coordmode(unnormalized)_type(2d)\n"
                 "def c0, 2, 0.5, 0, 0\ntexld_stage(1)_shadowmode(never) r0, vWinCoord0\nmul oC0.rg, r0, c0\nend"),
            code(pixel("dcl_literal l1, 2.0, 0.5, 0, 0\nflr r1.x, v0.x\nflr r1.y, v0.y\nsample_resource(1)_sampler(1) "
                       "r0, r1\nmul o0.xy, r0, l1")));
}

TEST(IlErrors, NeverHintAtAFloatInstructionForDoubles) {
  EXPECT_THAT(refusal(pixel("dexp r0.xy, r1")), HasSubstr("IL has 'exp' only for floats"));
  for (const char* name : {"dlog", "dsin", "dcos", "dpow", "dabs", "dflr", "dexpp", "dlogg", "dsine"})
    EXPECT_THAT(refusal(pixel(std::string(name) + " r0.xy, r1")),
                testing::Not(testing::ContainsRegex("did you mean '[^d]")))
        << name;
}

TEST(IlErrors, NameTheQuotesOfACString) {
  for (const char* text : {R"("il_ps_2_0\n" "end\n")", "const char* kernel =\n  \"il_cs_2_0\\n\"\n  \"end\\n\";"})
    EXPECT_THAT(refusal(text), HasSubstr("remove the quotes")) << text;
}

TEST(IlErrors, GiveThePlaceTheLineAndTheCause) {
  EXPECT_EQ(refusal(pixel("  dmda r0.xy, r1, r2, r3")),
            "k.il:8:3: unknown instruction 'dmda'; did you mean 'dmad'?\n    dmda r0.xy, r1, r2, r3\n    ^");
  const std::pair<const char*, const char*> cases[] = {
      {"add r0, r1", "8:11: 'add' takes 3 operands"},
      {"add r0, r1, r2, r3", "'add' takes 3 operands"},
      {"add r0 r1, r2", "8:8: expected ','"},
      {"mov r0.yx, r1", "8:9: a write mask"},
      {"mov r0, r1.xyzwx", "8:16: expected the end of the line"},
      {"mov l0, r1", "'l' cannot be written"},
      {"mov r0, vAbsTidFlt", "did you mean 'vAbsTidFlat'?"},
      {"mov r0, vAbsTid", "only a compute kernel"},
      {"mov r0, l9", "8:9: l9 has no dcl_literal"},
      {"mov r0, cb3[0]", "cb3 has no dcl_cb"},
      {"mov r0, v3", "v3 has no dcl_input"},
      {"dadd r0.yz, r1, r2", "a double goes to .xy or to .zw"},
      {"mov o1, r0", "o1 has no dcl_output_generic"},
      {"iadd r0, r1_bias, r2", "takes only _neg and _abs"},
      {"sample_resource(5)_sampler(0) r0, r1", "resource 5 has no dcl_resource_id"},
      {"sample_resource(0)_samplr(0) r0, r1", "expected an option of 'sample'"},
      {"breakc r0, r1", "expected _relop"},
      {"dcl_literal l1, 1, 2, 3", "a literal has four values"},
      {"dcl_literal l1, 1, 2, 3, 0x100000000", "expected a 32-bit value"},
      {"dcl_indexed_temp_array x0[2]\nmov r0, x0[2]", "x0 has 2 elements"},
      {"break", "'break' is in no loop"},
      {"whileloop\nendif", "does not belong to the 'whileloop' of line 8"},
      {"if_logicalz r0", "8:1: this 'if_logicalz' has no 'endif'"},
      {"switch r0\ncase 1\ncase 1\nendswitch", "already has this label"},
      {"call 4", "there is no 'func 4'"},
      {"mdef(1)_out(1)_in(1)\nmend\nmcall(1)(r0),(r1,r2)", "macro 1 declares _out(1)_in(1)"},
      {"texldb_stage(0) r0, r1, r2", "not supported in a pixel or compute kernel"},
      {"end\nmov r0, r1", "text after 'end'"}};
  for (const auto& [body, cause] : cases) EXPECT_THAT(refusal(pixel(body)), HasSubstr(cause)) << body;
  EXPECT_THAT(refusal(""), HasSubstr("expected the program's header"));
  EXPECT_THAT(refusal("My kernel\nil_ps_2_0\nend"), HasSubstr("1:1: expected the program's header"));
  EXPECT_THAT(refusal("il_ps_2_0\nmov r0, r1"), HasSubstr("expected 'end'"));
  EXPECT_THAT(refusal("il_vs_2_0\nend"), HasSubstr("only pixel"));
}

TEST(IlErrors, AMissingFeatureNamesAChipThatHasIt) {
  const std::string raw = "dcl_raw_uav_id(0)\ndcl_raw_uav_id(1)\nuav_raw_store_id(0) mem, l0, l0\n";
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {pixel("dadd o0.xy, r1, r2"), "hd2900xt", "hd3870"},
      {pixel("dadd o0.xy, r1, r2"), "hd5770", "hd5870"},
      {pixel("mov g[0], r1"), "hd2900xt", "hd3870"},
      {pixel("sad o0, r1, r2, r3"), "hd4870", "hd5870"},
      {compute(64, ""), "hd3870", "hd4870"},
      {compute(64, raw + "uav_raw_store_id(1) mem, l0, l0"), "hd4870", "hd5870"},
      {compute(64, "dcl_lds_id(0) 256\nlds_store_id(0) l0, l0"), "hd4870", "hd5870"},
      {compute(64, "dcl_struct_lds_id(0) 16, 64\nlds_store_vec_id(0) mem, l0.y, l0.x, l0"), "hd4870", "hd5870"},
      {compute(64, "dcl_lds_size_per_thread 4\nlds_read_vec_neighborExch r0, l0"), "hd5870", "hd4870"}};
  for (const auto& [text, lacking, having] : cases) {
    EXPECT_THAT(refusal(text, lacking), testing::AllOf(HasSubstr(lacking), HasSubstr(having))) << text;
    EXPECT_EQ(refusal(text, having), "accepted");
  }
}

TEST(IlErrors, WhatPassesALimitIsRefused) {
  EXPECT_THAT(refusal(pixel(repeat(200, "whileloop"))), HasSubstr("nest more than 128 deep"));
  EXPECT_THAT(refusal(pixel("mov r0, g[g[g[g[g[g[0]]]]]]")), HasSubstr("indices nest"));
  EXPECT_THAT(refusal(pixel("call 1\nfunc 1\ncall 1\ncall 1")), HasSubstr("with calls inlined"));
  EXPECT_THAT(refusal(pixel("mdef(1)\nmcall(1)(),()\nmend\nmcall(1)(),()")), HasSubstr("nest more than"));
  EXPECT_THAT(refusal(compute(1024, "dcl_lds_size_per_thread 8\nlds_write_vec mem, l0"), "hd4870"),
              HasSubstr("32768 bytes of LDS"));
  EXPECT_THAT(refusal(compute(1024, "dcl_max_thread_per_group 64\ndcl_lds_size_per_thread 8"), "hd4870"),
              HasSubstr("32768 bytes of LDS"));
}

TEST(IlCompiler, EveryPlainInstructionCompiles) {
  for (const Spelling& spelling : spellings()) {
    if (spelling.op > Opcode::dge) continue;
    std::string line = spelling.name + (spelling.options & option::relop ? "_relop(le)" : "") +
                       (spelling.options & option::matrix ? "_matrix(4x3)" : "") + " r8";
    for (size_t i = 0; i < spelling.source_types().size(); ++i) line += fmt::format(", r{}", i);
    const std::string text = pixel(repeat(5, "sample_resource(0)_sampler({0}) r{0}, v0") + line + "\nmov o0, r8");
    EXPECT_EQ(refusal(text, "hd5870"), "accepted") << line;
    if (spelling.needs < Needs::r700) {
      EXPECT_EQ(refusal(text), "accepted") << line;
    }
  }
}

TEST(IlCompiler, DamagedTextIsCompiledOrRefused) {
  const std::string text = pixel(
      "mdef(1)_out(1)_in(1)\ndadd out0.xy, in0, in0.zw_neg(y)\nmend\ndcl_indexed_temp_array x0[12]\n"
      "sample_resource(0)_sampler(1)_aoffimmi(1,0,0) r1, v0.xy\nwhileloop\nbreakc_relop(ge) r1.x, cb0[r1.y+1].z\n"
      "mcall(1)(r1.xy),(x0[r1.w])\nswitch r1.z\ncase 3\ncall 2\ncontinue\ndefault\nmov g[r1.x], r1\nendswitch\n"
      "endloop\nudiv o0, r1, l0\nendmain\nfunc 2\nret_logicalz r1.w\nmov x0[r1.z].y1, r1_abs\nret");
  ASSERT_EQ(refusal(text), "accepted");
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = text;
    damaged.replace(random() % text.size(), random() % 3, text.substr(random() % text.size(), random() % 3));
    accepted += refusal(damaged) == "accepted";
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 1900);
}

}  // namespace
}  // namespace vliw5::il
