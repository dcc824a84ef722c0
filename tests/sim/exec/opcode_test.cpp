// What each ALU opcode computes, by cases worked out from the manuals' pages.
#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "sim/exec/alu/behaviours.hpp"
#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/alu/half.hpp"
#include "tests/sim/exec/rig.hpp"

namespace vliw5::exec {
namespace {

using enum isa::AluOp;
using isa::AluOp;
using testing::Each;

constexpr uint32_t inf = 0x7F800000, minus = 0x80000000, qnan = 0xFFC00000, biggest = 0x7F7FFFFF, tiny = 5, all = ~0U;
constexpr uint32_t one = f(1), two = f(2), three = f(3);
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double double_from(uint64_t bits) { return std::bit_cast<double>(bits); }
constexpr double default_nan = double_from(0xFFF8000000000000), ones = double_from(~0ULL);

const char* chip_for(AluOp op) {
  return isa::slots(op, isa::Generation::r600)        ? "hd3870"
         : isa::slots(op, isa::Generation::evergreen) ? "hd5870"
                                                      : "hd6970";
}

// Sources are R0, R1 and R2: doubles in xy, and words in x, y and z. The result goes to R3.
std::string listing(AluOp op, isa::Generation generation) {
  const isa::AluOpInfo& row = info(op);
  std::string text;
  for (int slot = 0; slot < row.width(); ++slot) {
    const bool t = row.width() == 1 && (isa::slots(op, generation) & isa::t_slot_only);
    text += fmt::format("{}: {} R3.{}", t ? 't' : "xyzw"[slot], row.name, "xyzw"[slot]);
    for (int i = 0; i < row.sources; ++i) {
      const bool high_word = row.width() == 4 && op != FREXP_64 ? slot < 3 : slot == 0;
      if (row.kind != isa::OpKind::fp64)
        text += fmt::format(", R{}.{}", i, "xyz"[i]);
      else if (row.width() == 1)
        text += i == 0 ? ", R0.y" : ", R0.x";
      else
        text += fmt::format(", R{}.{}", i, high_word && row.source_types[i] == isa::ValueType::f64 ? 'y' : 'x');
    }
    text += "\n";
  }
  return text;
}

Rig run_words(AluOp op, const std::vector<Words>& sources, const char* chip = nullptr) {
  Rig rig(chip ? chip : chip_for(op));
  for (size_t i = 0; i < sources.size(); ++i) rig.set(fmt::format("R{}.{}", i, "xyz"[i]), sources[i]);
  rig.run(listing(op, rig.config.isa.generation));
  return rig;
}

struct Case {
  AluOp op;
  Words sources;
  uint32_t result;
  const char* chip = nullptr;
};

// clang-format off
const std::vector<Case> cases = {
    {ADD, {f(1.5), f(2.25)}, f(3.75)}, {ADD, {inf, inf | minus}, qnan}, {ADD, {tiny | minus, tiny | minus}, minus},
    {ADD, {f(0x1.8p-126), f(-0x1p-126)}, 0},
    {MUL, {two, three}, f(6)}, {MUL, {0, inf}, 0}, {MUL, {qnan, tiny}, 0}, {MUL_IEEE, {0, inf}, qnan},
    {MUL_IEEE, {f(-1), 0}, minus},
    {MULADD, {0, inf, two}, two}, {MULADD_IEEE, {0, inf, two}, qnan}, {MULADD, {f(-1), 0, minus}, 0},
    {MULADD, {0, inf, two}, two, "hd5870"}, {MULADD_IEEE, {0, inf, two}, qnan, "hd5870"},
    // (1 + 2^-12 + 2^-23)^2 - 1 = 2^-11 + 2^-22 + 2^-24 + 2^-34 + 2^-46: cut, rounded twice, and fused.
    {MULADD, {f(0x1.001002p0), f(0x1.001002p0), f(-1)}, f(0x1p-11 + 0x1p-22 + 0x1p-24 + 0x1p-26)},
    {MULADD, {f(0x1.001002p0), f(0x1.001002p0), f(-1)}, f(0x1p-11 + 0x1p-22 + 0x1p-23), "hd5870"},
    {FMA, {f(0x1.001002p0), f(0x1.001002p0), f(-1)}, f(0x1p-11 + 0x1p-22 + 0x1p-24 + 0x1p-34)},
    // The product is a tie, which the tiniest addend breaks.
    {MULADD_IEEE, {f(0x1.001p0), f(0x1.001p0), f(0x1p-100)}, f(0x1.002002p0)},
    {MULADD_M2, {two, three, one}, f(14)}, {MULADD_M4, {two, three, one}, f(28)}, {MULADD_D2, {two, three, one}, f(3.5)},
    {MULADD_IEEE_M2, {two, three, one}, f(14)}, {MULADD_IEEE_M4, {two, three, one}, f(28)},
    {MULADD_IEEE_D2, {two, three, one}, f(3.5)},
    {MUL_LIT, {two, three, one}, f(6)}, {MUL_LIT, {two, three, 0}, biggest | minus}, {MUL_LIT, {two, qnan, one}, biggest | minus},
    {MUL_LIT_M2, {two, three, one}, f(12)}, {MUL_LIT_M4, {two, three, one}, f(24)}, {MUL_LIT_D2, {two, three, one}, three},
    {MAX, {one, two}, two}, {MAX, {qnan, two}, two}, {MAX, {two, qnan}, qnan}, {MAX, {tiny, f(-1)}, 0},
    {MIN, {one, two}, one}, {MIN, {one, qnan}, qnan},
    {MAX_DX10, {two, qnan}, two}, {MAX_DX10, {qnan, two}, two}, {MAX_DX10, {minus, 0}, 0},
    {MIN_DX10, {two, qnan}, two}, {MIN_DX10, {0, minus}, minus}, {MIN_DX10, {three, two}, two},
    {CNDE, {minus, 1, 2}, 1}, {CNDE, {qnan, 1, 2}, 2}, {CNDGT, {0, 1, 2}, 2}, {CNDGT, {one, 1, 2}, 1},
    {CNDGE, {0, 1, 2}, 1}, {CNDGE, {f(-1), 1, 2}, 2},
    {FRACT, {f(-1.25)}, f(0.75)}, {TRUNC, {f(-1.75)}, f(-1)}, {CEIL, {f(1.25)}, two}, {CEIL, {tiny}, 0},
    {FLOOR, {f(-1.25)}, f(-2)}, {RNDNE, {f(2.5)}, two}, {RNDNE, {f(3.5)}, f(4)},
    {MOV, {minus}, minus}, {MOV, {tiny}, tiny}, {MOV, {inf | 1}, inf | 1},

    {EXP_IEEE, {0}, one}, {EXP_IEEE, {inf | minus}, 0}, {EXP_IEEE, {f(128)}, inf}, {EXP_IEEE, {f(-127)}, 0}, {EXP_IEEE, {qnan}, qnan},
    {LOG_IEEE, {one}, 0}, {LOG_IEEE, {tiny}, inf | minus}, {LOG_IEEE, {f(-1)}, qnan}, {LOG_IEEE, {inf}, inf},
    {LOG_CLAMPED, {0}, biggest | minus}, {LOG_CLAMPED, {f(8)}, three},
    {RECIP_IEEE, {minus}, inf | minus}, {RECIP_CLAMPED, {minus}, biggest | minus}, {RECIP_FF, {minus}, minus},
    {RECIPSQRT_IEEE, {0}, inf}, {RECIPSQRT_CLAMPED, {0}, biggest}, {RECIPSQRT_FF, {0}, 0}, {RECIPSQRT_IEEE, {f(4)}, f(0.5)},
    {SQRT_IEEE, {f(9)}, three}, {SQRT_IEEE, {f(-1)}, qnan},
    {SIN, {f(std::numbers::pi_v<float> / 2)}, one}, {SIN, {f(0.25)}, one, "hd4870"}, {SIN, {f(256.25)}, 0, "hd5870"},
    {SIN, {minus}, minus}, {COS, {0}, one}, {COS, {f(0.5)}, f(-1), "hd4870"}, {COS, {f(300.5)}, one, "hd5870"},

    {FLT_TO_INT, {f(-2.75)}, 0U - 2}, {FLT_TO_INT, {inf}, 0x7FFFFFFF}, {FLT_TO_INT, {inf | minus}, minus}, {FLT_TO_INT, {qnan}, 0},
    {FLT_TO_INT, {f(2.75)}, 2, "hd5870"},
    {FLT_TO_UINT, {f(3e9)}, 3000000000}, {FLT_TO_UINT, {f(5e9)}, all}, {FLT_TO_UINT, {f(-1)}, 0}, {FLT_TO_UINT, {qnan}, 0},
    {INT_TO_FLT, {0U - 16777219}, f(-16777220)}, {UINT_TO_FLT, {all}, f(0x1p32)}, {UINT_TO_FLT, {16777217}, f(16777216)},
    {FLT_TO_INT_RPI, {f(-2.5)}, 0U - 2}, {FLT_TO_INT_RPI, {f(0.49999997)}, 0}, {FLT_TO_INT_FLOOR, {f(-2.25)}, 0U - 3},
    {FLT_TO_INT_FLOOR, {inf | minus}, minus + 1}, {OFFSET_TO_FLT, {0b1001}, f(-0.4375)},
    {FLT32_TO_FLT16, {f(65504)}, 0x7BFF}, {FLT32_TO_FLT16, {f(65520)}, 0x7C00}, {FLT32_TO_FLT16, {f(-0x1p-24)}, 0x8001},
    {FLT16_TO_FLT32, {0x12348001}, f(-0x1p-24)}, {FLT16_TO_FLT32, {0x3555}, f(0x1.554p-2)}, {FLT16_TO_FLT32, {0x7C00}, inf},
    {UBYTE0_FLT, {0xFF030201}, one}, {UBYTE1_FLT, {0xFF030201}, two}, {UBYTE2_FLT, {0xFF030201}, three},
    {UBYTE3_FLT, {0xFF030201}, f(255)},

    {AND_INT, {12, 10}, 8}, {OR_INT, {12, 10}, 14}, {XOR_INT, {12, 10}, 6}, {NOT_INT, {1}, all - 1},
    {ADD_INT, {all, 3}, 2}, {SUB_INT, {5, 3}, 2}, {ADDC_UINT, {all, 1}, 1}, {ADDC_UINT, {all, 0}, 0},
    {SUBB_UINT, {1, all}, 1}, {SUBB_UINT, {1, 1}, 0},
    {MAX_INT, {all, 1}, 1}, {MIN_INT, {all, 1}, all}, {MAX_UINT, {all, 1}, all}, {MIN_UINT, {all, 1}, 1},
    {ASHR_INT, {minus, 33}, 0xC0000000}, {LSHR_INT, {minus, 33}, 0x40000000}, {LSHL_INT, {3, 33}, 6},
    {ASHR_INT, {minus, 33}, all, "hd2900xt"}, {LSHR_INT, {minus, 33}, 0, "hd2900xt"}, {LSHL_INT, {3, 32}, 0, "hd2900xt"},
    {MULLO_INT, {0U - 3, 5}, 0U - 15}, {MULLO_UINT, {0x10001, 0x10001}, 0x20001},
    {MULHI_INT, {0U - 3, 5}, all}, {MULHI_UINT, {0U - 3, 5}, 4},
    {MUL_UINT24, {0xFF000003, 5}, 15}, {MULHI_UINT24, {all, all}, 0xFFFF}, {MULADD_UINT24, {0xFF000003, 5, minus}, minus + 15},
    {MUL_INT24, {0x01FFFFFD, 5}, 0U - 15}, {MULHI_INT24, {0x800000, 0x7FFFFF}, 0xFFFFC000}, {MULADD_INT24, {0xFFFFFD, 5, 16}, 1},
    {FLT32_TO_FLT16_RTZ, {f(1 + 0x1.Fp-11)}, 0x3C00}, {FLT32_TO_FLT16_RTZ, {f(1e6)}, 0x7BFF},
    {RECIP_UINT, {3}, 0x55555555}, {RECIP_UINT, {2}, minus}, {RECIP_UINT, {1}, all}, {RECIP_INT, {0U - 4}, 0xE0000000},
    {CNDE_INT, {minus, 1, 2}, 2}, {CNDE_INT, {0, 1, 2}, 1}, {CNDGT_INT, {1, 1, 2}, 1}, {CNDGT_INT, {0, 1, 2}, 2},
    {CNDGE_INT, {0, 1, 2}, 1}, {CNDGE_INT, {all, 1, 2}, 2},
    {BFREV_INT, {0x12345678}, 0x1E6A2C48}, {BCNT_INT, {0xF0F1}, 9}, {BFM_INT, {35, 4}, 0x70},
    {FFBH_UINT, {0x100}, 23}, {FFBH_UINT, {0}, all}, {FFBL_INT, {0x300}, 8}, {FFBL_INT, {0}, all},
    {FFBH_INT, {0xFFFF0000}, 16}, {FFBH_INT, {all}, all},
    {BFE_UINT, {0xABCD1234, 16, 8}, 0xCD}, {BFE_UINT, {0xABCD1234, 28, 8}, 0xA}, {BFE_UINT, {all, 3, 32}, 0},
    {BFE_INT, {0xABCD1234, 16, 8}, 0xFFFFFFCD}, {BFE_INT, {0xABCD1234, 28, 8}, 0xFFFFFFFA}, {BFE_INT, {0xABCD1234, 0, 8}, 0x34},
    {BFI_INT, {0xFF00, 0x1234, 0xABCD}, 0x12CD},
    {BIT_ALIGN_INT, {0x12345678, 0x9ABCDEF0, 4}, 0x89ABCDEF}, {BIT_ALIGN_INT, {1, 2, 32}, 2},
    {BYTE_ALIGN_INT, {0x12345678, 0x9ABCDEF0, 5}, 0x789ABCDE}, {LERP_UINT, {0xFF010100, 0xFF020200, 0x00010000}, 0xFF020100},
    {SAD_ACCUM_UINT, {0x01FF0005, 0x03000001, 7}, 268}, {SAD_ACCUM_HI_UINT, {5, 2, 7}, 0x30007},

    {MOVA, {f(-1.5)}, all}, {MOVA, {f(255.5)}, 0U - 256}, {MOVA_FLOOR, {f(1.9)}, 1}, {MOVA_INT, {256}, 0U - 256},
    {MOVA_GPR_INT, {7}, 7},
    {PRED_SET_CLR, {}, biggest}, {PRED_SET_INV, {one}, 0}, {PRED_SET_INV, {0}, one}, {PRED_SET_INV, {two}, two},
    {PRED_SET_POP, {three, one}, two}, {PRED_SET_POP, {one, two}, 0}, {PRED_SET_RESTORE, {two}, two},
    {PRED_SETE_PUSH, {one, 0}, two},
};
// clang-format on

TEST(Opcodes, GiveTheManualsResults) {
  for_each_target([] {
    for (const auto& [op, sources, result, chip] : cases) {
      std::vector<Words> columns;
      for (const uint32_t source : sources) columns.emplace_back(64, source);
      EXPECT_THAT(run_words(op, columns, chip)["R3.x"], Each(result))
          << info(op).name << testing::PrintToString(sources);
    }
  });
}

// Each row's truth for less, equal, greater and unordered. The integers are ordered one way signed and the other
// unsigned.
TEST(Opcodes, Compare) {
  const std::vector<Words> floats{{one, minus, two, qnan}, {two, 0, one, qnan}}, integers{{all, 5, 1}, {1, 5, all}};
  const std::vector<Words> float_counter{{0}, {f(-1), 0, one}}, integer_counter{{0}, {all, 0, 1}};
  const auto expect = [](std::vector<AluOp> ops, const std::vector<Words>& sources, std::vector<std::string> truths,
                         uint32_t yes, uint32_t no) {
    for (size_t i = 0; i < ops.size(); ++i)
      EXPECT_EQ(run_words(ops[i], sources)["R3.x"],
                tabulate(sources[1].size(), [&](uint32_t lane) { return truths[i][lane] == '1' ? yes : no; }))
          << info(ops[i]).name;
  };
  const std::vector<std::string> usual{"0100", "0010", "0110", "1011", "100", "110"};
  expect({SETE, SETGT, SETGE, SETNE}, floats, usual, one, 0);
  expect({KILLE, KILLGT, KILLGE, KILLNE}, floats, usual, one, 0);
  expect({SETE_DX10, SETGT_DX10, SETGE_DX10, SETNE_DX10}, floats, usual, all, 0);
  expect({PRED_SETE, PRED_SETGT, PRED_SETGE, PRED_SETNE}, floats, usual, 0, one);
  expect({SETE_INT, SETGT_INT, SETGE_INT, SETNE_INT, SETGT_UINT, SETGE_UINT}, integers, usual, all, 0);
  expect({KILLE_INT, KILLGT_INT, KILLGE_INT, KILLNE_INT, KILLGT_UINT, KILLGE_UINT}, integers, usual, one, 0);
  expect({PRED_SETE_INT, PRED_SETGT_INT, PRED_SETGE_INT, PRED_SETNE_INT, PRED_SETGT_UINT, PRED_SETGE_UINT}, integers,
         usual, 0, one);
  expect({PRED_SETE_PUSH, PRED_SETGT_PUSH, PRED_SETGE_PUSH, PRED_SETNE_PUSH}, float_counter, usual, 0, one);
  expect({PRED_SETE_PUSH_INT, PRED_SETGT_PUSH_INT, PRED_SETGE_PUSH_INT, PRED_SETNE_PUSH_INT, PRED_SETLT_PUSH_INT,
          PRED_SETLE_PUSH_INT},
         integer_counter, usual, 0, one);
}

struct DoubleCase {
  AluOp op;
  std::vector<double> sources;
  double result;
  double second_result = 0;  // In z and w.
};

constexpr double word(uint32_t bits) { return double_from(bits); }
constexpr double high_word(uint32_t bits) { return double_from(uint64_t{bits} << 32); }

// clang-format off
const std::vector<DoubleCase> double_cases = {
    {ADD_64, {1.5, 2.25}, 3.75}, {ADD_64, {infinity, -infinity}, default_nan}, {ADD_64, {0x1p-1030, 0x1p-1030}, 0},
    {MUL_64, {1.5, 2.25}, 3.375, 3.375}, {MUL_64, {0, infinity}, default_nan, default_nan},
    {MULADD_64, {2, 3, 1}, 7, 7}, {MULADD_64_M2, {2, 3, 1}, 14, 14}, {MULADD_64_M4, {2, 3, 1}, 28, 28},
    {MULADD_64_D2, {2, 3, 1}, 3.5, 3.5},
    {MULADD_64, {1 + 0x1p-52, 1.5 + 0x1p-52, -1.5}, 0x1p-51, 0x1p-51}, {FMA_64, {1 + 0x1p-52, 1.5 + 0x1p-52, -1.5}, 0x1.4p-51, 0x1.4p-51},
    // The worked examples of R7 9.2.
    {FRACT_64, {double_from(0x4021A0F4F077BCA7)}, double_from(0x3FEA0F4F077BCA70)},
    {LDEXP_64, {double_from(0x47F000006FC6A731), word(0x2C6)}, double_from(0x745000006FC6A731)},
    {FREXP_64, {3}, high_word(2), 0.75},
    {FRACT_64, {-0x1p-1030}, 0}, {FRACT_64, {-0x1p-80}, 1 - 0x1p-53}, {FRACT_64, {infinity}, default_nan}, {FRACT_64, {-0.0}, 0},
    {LDEXP_64, {0x1p-1022, word(2045)}, 0x1p1023}, {LDEXP_64, {-1, word(0x7FFFFFFF)}, -infinity},
    {LDEXP_64, {-1, word(0U - 1023)}, -0.0}, {LDEXP_64, {0x1p1023, word(minus)}, 0}, {LDEXP_64, {0x1p-1030, word(100)}, 0},
    {FREXP_64, {-0x1p-1030}, 0, -0.0}, {FREXP_64, {infinity}, high_word(all), default_nan}, {FREXP_64, {0x1p-1022}, high_word(0U - 1021), 0.5},
    {FLT32_TO_FLT64, {word(f(0.1F))}, double{0.1F}}, {FLT32_TO_FLT64, {word(tiny | minus)}, -0.0},
    {FLT32_TO_FLT64, {word(inf | 1)}, double_from(0x7FF0000020000000)},
    {FLT64_TO_FLT32, {0.1}, word(f(0.1F))}, {FLT64_TO_FLT32, {1e39}, word(inf)}, {FLT64_TO_FLT32, {-1e-39}, word(minus)},
    {FLT64_TO_FLT32, {ones}, word(qnan)},
    {PRED_SETGT_64, {1 + 0x1p-52, 1}, 0}, {PRED_SETGT_64, {1, 1}, ones}, {PRED_SETE_64, {0, -0.0}, 0}, {PRED_SETE_64, {ones, ones}, ones},
    {PRED_SETGE_64, {1, 1}, 0}, {PRED_SETGE_64, {1, 2}, ones},
    {SETE_64, {1, 1}, ones}, {SETE_64, {2, 1}, 0}, {SETNE_64, {ones, ones}, ones}, {SETNE_64, {1, 1}, 0},
    {SETGT_64, {2, 1}, ones}, {SETGT_64, {1, 1}, 0}, {SETGE_64, {1, 1}, ones}, {SETGE_64, {1, ones}, 0},
    {MAX_64, {-0.0, 0}, 0}, {MAX_64, {0.1, 0.2}, 0.2}, {MIN_64, {0, -0.0}, -0.0}, {MIN_64, {0.1, ones}, 0.1},
    {CNDNE_64, {-0.0, 0.1, 0.2}, 0.2}, {CNDNE_64, {1, 0.1, 0.2}, 0.1},
    {RECIP_64, {3}, word(0x3FD55555)}, {RECIP_CLAMPED_64, {0}, word(0x7FEFFFFF)}, {RECIPSQRT_64, {4}, word(high(0.5))},
    {RECIPSQRT_CLAMPED_64, {0}, word(0x7FEFFFFF)}, {SQRT_64, {2}, word(0x3FF6A09E)},
};
// clang-format on

TEST(Opcodes, GiveTheManualsDoubles) {
  for_each_target([] {
    for (const auto& [op, sources, result, second] : double_cases) {
      Rig rig(chip_for(op));
      for (size_t i = 0; i < sources.size(); ++i)
        rig.set(fmt::format("R{}.x", i), Words(64, low(sources[i]))).set(fmt::format("R{}.y", i), {high(sources[i])});
      rig.run(listing(op, rig.config.isa.generation));
      EXPECT_EQ((Words{rig["R3.x"][37], rig["R3.y"][37], rig["R3.z"][37], rig["R3.w"][37]}),
                (Words{low(result), high(result), low(second), high(second)}))
          << info(op).name << testing::PrintToString(sources);
    }
  });
}

TEST(Opcodes, TranscendentalsAreWithinAnUlp) {
  struct Function {
    AluOp op;
    const char* chip;
    double least, most;
    long double (*exact)(long double);
  };
  constexpr long double turn = 2 * std::numbers::pi_v<long double>;
  std::mt19937 random(1);
  for (const auto& [op, chip, least, most, exact] :
       {Function{EXP_IEEE, "hd3870", -126, 127, exp2l},
        {LOG_IEEE, "hd3870", 0.5, 2, log2l},
        {LOG_IEEE, "hd3870", 0, 1e38, log2l},
        {SIN, "hd3870", -3.15, 3.15, sinl},
        {COS, "hd3870", -3.15, 3.15, cosl},
        {SIN, "hd5870", -0.49, 0.49, [](long double x) { return sinl(x * turn); }},
        {RECIPSQRT_IEEE, "hd3870", 0, 100, [](long double x) { return 1 / sqrtl(x); }}}) {
    std::uniform_real_distribution<double> range(least, most);
    const Words x = tabulate(4096, [&](uint32_t) { return f(static_cast<float>(range(random))); });
    const Words y = run_words(op, {x}, chip)["R3.x"];
    for (size_t i = 0; i < x.size(); ++i) {
      const long double expected = exact(std::bit_cast<float>(x[i]));
      ASSERT_LE(fabsl(std::bit_cast<float>(y[i]) - expected), ldexpl(0.53L, ilogbl(expected) - 23))
          << info(op).name << " " << x[i];
    }
  }
}

// Words that make awkward floats and awkward high words of doubles.
struct RandomLanes {
  explicit RandomLanes(std::mt19937& random, bool specials) {
    const Words special{0,    minus, inf,        qnan,       inf | 1, 0x7FF00000, 0xFFF00000, 0x7FF00001,
                        tiny, one,   0x00100000, 0x00800000, biggest, 0x7FEFFFFF, 33,         all};
    for (Lanes& lanes : gprs)
      for (uint32_t& value : lanes) {
        const uint32_t bits = random(), near_one = (bits & 0x81FFFFFF) | 0x3E000000;
        value = specials && random() % 8 == 0 ? special[random() % special.size()]
                                              : std::array{bits, near_one, near_one & ~0xFFFU}[random() % 3];
      }
  }

  std::array<Lanes, 2> run(Behaviour behaviour, const config::Config& config, arithmetic::Mode mode = {}) {
    MicroOp op{behaviour, {LanesRef(Area::gprs, 8), LanesRef(Area::gprs, 9)}, {}, mode_bits(mode)};
    for (uint32_t i = 0; i < 8; ++i) op.in[i] = {Area::gprs, i};
    gprs[8] = gprs[9] = {};
    Frame frame{.datapath = arithmetic::datapath(config)};
    frame.set_area(Area::gprs, gprs.data());
    const FloatScope scope(control_word(mode));
    behaviour(op, frame);
    std::array results{gprs[8], gprs[9]};  // GCC 12 fails on returning the list itself.
    return results;
  }

  uint64_t pair(size_t first, int lane) const { return gprs[first][lane] | uint64_t{gprs[first + 1][lane]} << 32; }

  std::array<Lanes, 10> gprs;
};

TEST(Opcodes, GiveTheSameBitsOnEveryTarget) {
  std::mt19937 random(2);
  for (const char* chip : {"hd2900xt", "hd3870", "hd5870"})
    for (size_t op = 0; op < isa::alu_ops.size(); ++op) {
      const config::Config config = Rig(chip).config;
      std::vector<Behaviour> behaviours;
      for_each_target([&] { behaviours.push_back(recipe(static_cast<AluOp>(op), config).run); });
      for (uint32_t round = 0; round < 16 && behaviours[0]; ++round) {
        RandomLanes lanes(random, true);
        const arithmetic::Mode mode = mode_from_bits(config.features().float_modes ? round : 0);
        for (const Behaviour behaviour : behaviours)
          ASSERT_EQ(lanes.run(behaviour, config, mode), lanes.run(behaviours[0], config, mode))
              << isa::alu_ops[op].name << " " << round;
      }
    }
}

TEST(Opcodes, VectorMultiplyAddsMatchTheirDefinitions) {
  std::mt19937 random(3);
  for (const std::string setting : {"fp64.muladd=twice", "fp64.muladd=fused", "fp64.product_bits=53",
                                    "fp64.product_bits=40", "fp64.product_bits=64"}) {
    const config::Config config = Rig("hd3870", {setting}).config;
    for (int round = 0; round < 400; ++round) {
      RandomLanes lanes(random, round % 2);
      lanes.run(recipe(MULADD_64, config).run, config);
      for (int lane = 0; lane < 64; ++lane)
        ASSERT_EQ(lanes.pair(8, lane), arithmetic::muladd_64(lanes.pair(0, lane), lanes.pair(2, lane),
                                                             lanes.pair(4, lane), arithmetic::datapath(config), {}))
            << setting;
      lanes.run(recipe(MULADD_IEEE, config).run, config);
      for (int lane = 0; lane < 64; ++lane)
        ASSERT_EQ(lanes.gprs[8][lane],
                  arithmetic::muladd_cut_32(lanes.gprs[0][lane], lanes.gprs[1][lane], lanes.gprs[2][lane], {}));
    }
  }
}

// One case fills a wavefront, so that it takes the shortcut if it can. The addend is within 2^5 of the product.
TEST(Opcodes, TheFusedShortcutOfTheCutMultiplyAddIsExact) {
  std::mt19937 random(4);
  const config::Config config = Rig().config;
  const Behaviour behaviour = recipe(MULADD_IEEE, config).run;
  RandomLanes lanes(random, false);
  for (int round = 0; round < 60000; ++round) {
    const uint32_t exponent = std::array{127U, 127U, 66U, 63U, 190U}[round % 5];
    const auto number = [&](uint32_t field) -> uint32_t { return (random() & 0x807FFFFF) | field << 23; };
    const int near = std::clamp(2 * static_cast<int>(exponent) - 132 + static_cast<int>(random() % 10), 0, 254);
    const uint32_t a = number(exponent), b = number(exponent + random() % 2), c = number(near);
    lanes.gprs[0].fill(a), lanes.gprs[1].fill(b), lanes.gprs[2].fill(c);
    ASSERT_EQ(lanes.run(behaviour, config)[0][0], arithmetic::muladd_cut_32(a, b, c, {})) << a << " " << b << " " << c;
  }
}

TEST(Opcodes, RoundToFloat16AsDefined) {
  std::mt19937 random(5);
  for_each_target([&] {
    for (uint32_t round = 0; round < 2000; ++round) {
      const auto rounding = static_cast<isa::Rounding>(round % 4);
      Lanes floats;
      // Ties, and exponents around both ends of the range.
      for (uint32_t& value : floats) {
        const uint32_t exponent = std::array<uint32_t, 4>{0, 255, 98, 123}[random() % 4];
        const uint32_t fraction = (random() % 2 ? random() : ~0U) << random() % 24 & 0x7FFFFF;
        value = (random() & sign_bit) | (exponent % 255 ? exponent + random() % 25 : exponent) << 23 | fraction;
      }
      const Lanes halves = to_halves(floats, rounding);
      for (int lane = 0; lane < 64; ++lane)
        ASSERT_EQ(halves[lane], arithmetic::convert(floats[lane], arithmetic::binary32, arithmetic::binary16,
                                                    {rounding, false, true}))
            << floats[lane];
    }
  });
}

}  // namespace
}  // namespace vliw5::exec
