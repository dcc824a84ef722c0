#include "sim/exec/alu/behaviours.hpp"
#include "sim/exec/alu/float_mode.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/alu/double_ops.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/alu/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vliw5::exec::HWY_NAMESPACE {
namespace {

using DoubleMask = hn::Mask<hn::DFromV<D>>;

// One vector of lanes as doubles. Interleaving stays within 128-bit blocks, so the lanes are out of order in here.
struct Doubles {
  D first, second;
};

HWY_INLINE Doubles load_pair(const Lanes& low, const Lanes& high, int lane) {
  const U l = load<U>(low, lane), h = load<U>(high, lane);
  return {hn::BitCast(dd, hn::InterleaveLower(du, l, h)), hn::BitCast(dd, hn::InterleaveUpper(du, l, h))};
}

// Highway has no name for this shuffle, which is one instruction on every target.
template <int word, size_t... lane>
HWY_INLINE U words_of(Doubles value, std::index_sequence<lane...>) {
  const F a = hn::BitCast(df, value.first), b = hn::BitCast(df, value.second);
  return hn::BitCast(
      du, F{__builtin_shufflevector(a.raw, b.raw, lane / 4 * 4 + word + lane % 2 * 2 + lane % 4 / 2 * width...)});
}

HWY_INLINE std::array<U, 2> words_of(Doubles value) {
  return {words_of<0>(value, std::make_index_sequence<width>()), words_of<1>(value, std::make_index_sequence<width>())};
}

HWY_INLINE void store_pair(Doubles value, Lanes& low, Lanes& high, int lane) {
  const std::array<U, 2> words = words_of(value);
  store(words[0], low, lane);
  store(words[1], high, lane);
}

HWY_INLINE D wide(double value) { return hn::Set(dd, value); }
HWY_INLINE D from_bits(uint64_t value) { return hn::BitCast(dd, hn::Set(dq, value)); }
HWY_INLINE D infinity() { return from_bits(arithmetic::binary64.infinity()); }

// A result, and the lanes for which the vector code vouches.
struct Attempt {
  D value;
  DoubleMask sure;
};
HWY_INLINE Attempt unless_nan(D value) { return {value, hn::Eq(value, value)}; }

using Definition = uint64_t (*)(const uint64_t* sources, const arithmetic::Datapath&, arithmetic::Mode);

HWY_NOINLINE void by_definition(const MicroOp& op, Frame& frame, int first, int end, Definition definition) {
  for (int lane = first; lane < end; ++lane) {
    std::array<uint64_t, 3> sources{};
    for (size_t i = 0; i < sources.size() && op.in[2 * i].exists(); ++i)
      sources[i] = frame[op.in[2 * i]][lane] | uint64_t{frame[op.in[2 * i + 1]][lane]} << 32;
    const uint64_t result = definition(sources.data(), frame.datapath, mode_from_bits(op.immediate));
    frame[op.out[0]][lane] = static_cast<uint32_t>(result);
    frame[op.out[1]][lane] = static_cast<uint32_t>(result >> 32);
  }
}

// `operation` gives a D, or an Attempt that `definition` completes.
template <class Operation, size_t... source>
HWY_INLINE void map_pairs(const MicroOp& op, Frame& frame, Operation operation, Definition definition,
                          std::index_sequence<source...>) {
  const std::array<const Lanes*, sizeof...(source)> low{&frame[op.in[2 * source]]...};
  const std::array<const Lanes*, sizeof...(source)> high{&frame[op.in[2 * source + 1]]...};
  Lanes &out_low = frame[op.out[0]], &out_high = frame[op.out[1]];
  for (int lane = 0; lane < lane_count; lane += width) {
    const auto first = operation(load_pair(*low[source], *high[source], lane).first...);
    const auto second = operation(load_pair(*low[source], *high[source], lane).second...);
    if constexpr (!std::is_same_v<decltype(first), const Attempt>)
      store_pair({first, second}, out_low, out_high, lane);
    else if (HWY_LIKELY(hn::AllTrue(dd, hn::And(first.sure, second.sure))))
      store_pair({first.value, second.value}, out_low, out_high, lane);
    else
      by_definition(op, frame, lane, lane + width, definition);
  }
}

template <size_t sources, class Operation, Definition definition>
void pairs(const MicroOp& op, Frame& frame) {
  map_pairs(op, frame, Operation{}, definition, std::make_index_sequence<sources>{});
}

template <size_t sources, Definition definition = nullptr, class Operation>
constexpr Behaviour pairwise(Operation) {
  return &pairs<sources, Operation, definition>;
}

uint64_t add(const uint64_t* s, const arithmetic::Datapath&, arithmetic::Mode mode) {
  return arithmetic::add_64(s[0], s[1], mode);
}
uint64_t mul(const uint64_t* s, const arithmetic::Datapath& datapath, arithmetic::Mode mode) {
  return arithmetic::mul_64(s[0], s[1], datapath, mode);
}
uint64_t muladd(const uint64_t* s, const arithmetic::Datapath& datapath, arithmetic::Mode mode) {
  return arithmetic::muladd_64(s[0], s[1], s[2], datapath, mode);
}

void mul_by_definition(const MicroOp& op, Frame& frame) { by_definition(op, frame, 0, lane_count, mul); }
void muladd_by_definition(const MicroOp& op, Frame& frame) { by_definition(op, frame, 0, lane_count, muladd); }

// AVX-512 can name the rounding in the instruction. Other hosts must switch their mode, which is slow.
#if HWY_TARGET <= HWY_AVX3
constexpr bool switches_mode_to_cut = false;
HWY_INLINE D cut_product(D a, D b) {
  return D{_mm512_maskz_mul_round_pd(0xFF, a.raw, b.raw, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)};
}
#else
constexpr bool switches_mode_to_cut = true;
HWY_INLINE D cut_product(D a, D b) { return a * b; }
#endif

// The host cuts all the products by rounding towards zero, and then adds. Rounding that way turns an overflow into the
// largest number. Those and NaNs show in the sum of the products' squares, which is cheap to check. If it is too large,
// the work starts again `by_vectors`, so that the usual case keeps nothing for that.
template <bool narrower, bool by_vectors = false>
HWY_NOINLINE void muladd_truncated(const MicroOp& op, Frame& frame) {
  if (op.immediate != mode_bits({})) return muladd_by_definition(op, frame);
  const Lanes &a_low = frame[op.in[0]], &a_high = frame[op.in[1]], &b_low = frame[op.in[2]], &b_high = frame[op.in[3]];
  const Lanes &c_low = frame[op.in[4]], &c_high = frame[op.in[5]];
  Lanes &out_low = frame[op.out[0]], &out_high = frame[op.out[1]];
  std::array<Doubles, lane_count / width> products;

  if (switches_mode_to_cut) switch_mode({.rounding = isa::Rounding::toward_zero}, products.data());
  Doubles squares{wide(0), wide(0)};
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const Doubles a = load_pair(a_low, a_high, lane), b = load_pair(b_low, b_high, lane);
    const auto [first, second] =
        products[lane / width] = {cut_product(a.first, b.first), cut_product(a.second, b.second)};
    squares = {hn::MulAdd(first, first, squares.first), hn::MulAdd(second, second, squares.second)};
  }
  if (switches_mode_to_cut) switch_mode({}, products.data());

  const D kept = from_bits(~uint64_t{0} << (narrower ? 53 - frame.datapath.product_bits : 0));
  const auto cut = [kept](D product) { return narrower ? hn::And(product, kept) : product; };
  const auto below_largest = [](D size) {
    return hn::AllTrue(dd, size < from_bits(arithmetic::binary64.infinity() - 1));
  };
  const auto add_to = [&](int lane) HWY_ATTR {
    const Doubles &product = products[lane / width], c = load_pair(c_low, c_high, lane);
    store_pair({cut(product.first) + c.first, cut(product.second) + c.second}, out_low, out_high, lane);
  };
  if constexpr (by_vectors) {
    for (int lane = 0; lane < lane_count; lane += width) {
      const auto [first, second] = products[lane / width];
      const bool is_ordinary = below_largest(hn::Abs(first)) && below_largest(hn::Abs(second));
      is_ordinary ? add_to(lane) : by_definition(op, frame, lane, lane + width, muladd);
    }
  } else {
    if (HWY_UNLIKELY(!below_largest(squares.first + squares.second)))
      return muladd_truncated<narrower, true>(op, frame);
    HWY_UNROLL(8)
    for (int lane = 0; lane < lane_count; lane += width) add_to(lane);
  }
}

Behaviour mul_behaviour(const arithmetic::Datapath& datapath) {
  if (datapath.multiplier != config::Fp64Multiplier::exact) return mul_by_definition;
  return pairwise<2, mul>([](D a, D b) { return unless_nan(a * b); });
}

Behaviour muladd_behaviour(const arithmetic::Datapath& datapath) {
  if (datapath.multiplier != config::Fp64Multiplier::exact) return muladd_by_definition;
  if (datapath.muladd == config::Fp64Muladd::twice)
    return pairwise<3, muladd>([](D a, D b, D c) { return unless_nan(a * b + c); });
#if HWY_NATIVE_FMA
  if (datapath.muladd == config::Fp64Muladd::fused)
    return pairwise<3, muladd>([](D a, D b, D c) { return unless_nan(hn::MulAdd(a, b, c)); });
#endif
  if (datapath.muladd == config::Fp64Muladd::truncated && datapath.product_bits <= 53)
    return datapath.product_bits < 53 ? muladd_truncated<true> : muladd_truncated<false>;
  return muladd_by_definition;
}

HWY_INLINE D all_ones_if(DoubleMask yes) { return hn::VecFromMask(dd, yes); }

HWY_INLINE D maximum(D a, D b) {
  return flushed(hn::IfThenElse(a == b, hn::And(a, b), hn::IfThenElse(hn::Or(a > b, hn::IsNaN(b)), a, b)));
}

// Scaled, if it is denormal, so that its exponent field tells its size.
HWY_INLINE DoubleMask denormal(D a) { return hn::Abs(a) < wide(0x1p-1022); }
HWY_INLINE D normalised(D a) { return a * hn::IfThenElse(denormal(a), wide(0x1p64), wide(1)); }

HWY_INLINE D frexp_fraction(D a) {
  const D x = normalised(a), fraction = hn::Or(hn::AndNot(infinity(), x), wide(0.5));
  const D special = hn::IfThenElse(hn::IsInf(x), from_bits(arithmetic::binary64.default_nan()), x);
  return hn::IfThenElse(hn::And(hn::IsFinite(x), hn::Abs(x) > wide(0)), fraction, special);
}

// In the high word, over a low word of 0.
HWY_INLINE D frexp_exponent(D a) {
  const Q field = hn::ShiftRight<52>(hn::BitCast(dq, hn::Abs(normalised(a))));
  const Q bias = hn::IfThenElse(hn::RebindMask(dq, denormal(a)), hn::Set(dq, 1022 + 64), hn::Set(dq, 1022));
  const D exponent = hn::IfThenZeroElse(a == wide(0), hn::BitCast(dd, hn::ShiftLeft<32>(field - bias)));
  return hn::IfThenElse(hn::IsFinite(a), exponent, from_bits(uint64_t{0xFFFFFFFF} << 32));
}

// The exponent stands in both words of `count`. The largest step comes last, so that only it can round.
HWY_INLINE D ldexp(D a, D count) {
  const auto step = [](I n) { return hn::Min(hn::Max(n, hn::Set(di, -1022)), hn::Set(di, 1023)); };
  const auto power = [](I n) { return hn::BitCast(dd, hn::ShiftLeft<52>(hn::BitCast(dq, n + hn::Set(di, 1023)))); };
  const I n = hn::BitCast(di, count), last = step(n), middle = step(n - last);
  return a * power(step(n - last - middle)) * power(middle) * power(last);
}

// A tiny negative number must stay below 1.
HWY_INLINE D fract(D a) {
  const D fraction = flushed(a) - hn::Floor(a);
  return hn::IfThenElse(fraction == wide(1), wide(1 - 0x1p-53), fraction);
}

HWY_INLINE D finite(D a) {
  return hn::IfThenElse(hn::IsInf(a), hn::CopySignToAbs(from_bits(arithmetic::binary64.infinity() - 1), a), a);
}

void float_to_double(const MicroOp& op, Frame& frame) {
  const Lanes& in = frame[op.in[0]];
  Lanes &low = frame[op.out[0]], &high = frame[op.out[1]];
  for (int lane = 0; lane < lane_count; lane += width) {
    const F value = load<F>(in, lane);
    const U lower = hn::BitCast(du, lower_doubles(value)), upper = hn::BitCast(du, upper_doubles(value));
    // The host quiets a NaN, and the chip does not.
    const U quieted = hn::AndNot(hn::BitCast(du, value), bits(arithmetic::binary32.quiet_bit()));
    const U undo = hn::IfThenElseZero(hn::RebindMask(du, hn::IsNaN(value)), hn::ShiftRight<3>(quieted));
    store(hn::ConcatEven(du, upper, lower), low, lane);
    store(hn::Xor(hn::ConcatOdd(du, upper, lower), undo), high, lane);
  }
}

void double_to_float(const MicroOp& op, Frame& frame) {
  const Lanes &low = frame[op.in[0]], &high = frame[op.in[1]];
  Lanes& out = frame[op.out[0]];
  const auto join = [&](int lane) {
    const auto words = [lane](const Lanes& lanes) {
      return hn::PromoteTo(dq, hn::Load(hn::Half<hn::DFromV<U>>(), lanes.data() + lane));
    };
    return hn::BitCast(dd, hn::Or(words(low), hn::ShiftLeft<32>(words(high))));
  };
  for (int lane = 0; lane < lane_count; lane += width) {
    const F value = to_floats(join(lane), join(lane + width / 2));
    const F bare_nan = hn::And(value, hn::BitCast(df, bits(arithmetic::binary32.default_nan())));
    store(hn::IfThenElse(hn::IsNaN(value), bare_nan, value), out, lane);
  }
}

Behaviour find(isa::AluOp op, const config::Config& config) {
  switch (op) {
    using enum isa::AluOp;
    case ADD_64: return pairwise<2, add>([](D a, D b) { return unless_nan(a + b); });
    case MUL_64: return mul_behaviour(arithmetic::datapath(config));
    case MULADD_64: return muladd_behaviour(arithmetic::datapath(config));
    case MAX_64: return pairwise<2>([](D a, D b) { return maximum(a, b); });
    case MIN_64: return pairwise<2>([](D a, D b) { return hn::Neg(maximum(hn::Neg(a), hn::Neg(b))); });
    case FREXP_64: return pairwise<1>([](D a) { return frexp_fraction(a); });
    case LDEXP_64: return pairwise<2>([](D a, D count) { return ldexp(a, count); });
    case FRACT_64: return pairwise<1>([](D a) { return fract(a); });
    case FLT32_TO_FLT64: return float_to_double;
    case FLT64_TO_FLT32: return double_to_float;

    case SETE_64: return pairwise<2>([](D a, D b) { return all_ones_if(a == b); });
    case SETGT_64: return pairwise<2>([](D a, D b) { return all_ones_if(a > b); });
    case SETGE_64: return pairwise<2>([](D a, D b) { return all_ones_if(a >= b); });
    case SETNE_64:
    case PRED_SETE_64: return pairwise<2>([](D a, D b) { return all_ones_if(hn::Not(a == b)); });
    case PRED_SETGT_64: return pairwise<2>([](D a, D b) { return all_ones_if(hn::Not(a > b)); });
    case PRED_SETGE_64: return pairwise<2>([](D a, D b) { return all_ones_if(hn::Not(a >= b)); });
    case CNDNE_64: return pairwise<3>([](D a, D b, D c) { return hn::IfThenElse(a == wide(0), c, b); });

    // The chip gives only the high word of these.
    case RECIP_64: return pairwise<1>([](D a) { return wide(1) / a; });
    case RECIP_CLAMPED_64: return pairwise<1>([](D a) { return finite(wide(1) / a); });
    case RECIPSQRT_64: return pairwise<1>([](D a) { return wide(1) / hn::Sqrt(a); });
    case RECIPSQRT_CLAMPED_64: return pairwise<1>([](D a) { return finite(wide(1) / hn::Sqrt(a)); });
    case SQRT_64: return pairwise<1>([](D a) { return hn::Sqrt(a); });
    default: return nullptr;
  }
}

Behaviour exponent_behaviour() {
  return pairwise<1>([](D a) { return frexp_exponent(a); });
}

}  // namespace
}  // namespace vliw5::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vliw5::exec {
HWY_EXPORT(find);
Behaviour double_behaviour(isa::AluOp op, const config::Config& config) {
  return HWY_DYNAMIC_DISPATCH(find)(op, config);
}
HWY_EXPORT(exponent_behaviour);
Behaviour double_exponent_behaviour() { return HWY_DYNAMIC_DISPATCH(exponent_behaviour)(); }
}  // namespace vliw5::exec
#endif
