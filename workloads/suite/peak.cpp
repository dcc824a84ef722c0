// The peak kernels: kernels/peak.isa with one kind of bundle. Their operands make every step exact, or nearly so, which
// gives the host each chain's end in closed form.
#include <fmt/core.h>

#include <array>

#include "isa/opcodes.hpp"
#include "workloads/toolkit.hpp"

namespace vliw5::workloads::peak_family {
namespace {

constexpr int clause_bundles = 24, clauses = 4, iterations = 40;
constexpr int bundles = clause_bundles * clauses * iterations;
constexpr int first_chain_gpr = 2, double_chains = 4, t_chains = 3;
constexpr std::string_view channel = "xyzw";

// R1, then the chains in R2, R3 and R4.
struct Registers {
  Array operands;
  std::array<Array, 3> chains;
};

Array small_floats(Job& job) { return random_integers(job, DType::float32, {job.size(), job.size(), channels}, 1, 63); }

// Whole numbers whose products the chip keeps in full, and whose sums reach into the low word.
Array whole_doubles(Job& job) {
  const int bits = std::min(20, fp64_product_bits(job.chip()) / 2);
  return random_integers(job, DType::float64, {job.size(), job.size(), 2}, 1, (1 << bits) - 1);
}

Registers doubles_in_two_registers(Job& job) {
  return {whole_doubles(job), {whole_doubles(job), whole_doubles(job), small_floats(job)}};
}

template <class Bundle>
Registers run_bundles(Job& job, const Registers& start, Bundle bundle) {
  std::string clause;
  for (int i = 0; i < clause_bundles; ++i) clause += bundle(i);
  Launch launch{.domain = {job.size(), job.size()},
                .inputs = {{"i0", start.operands}, {"loop0", std::vector{iterations, 0, 0}}}};
  Registers end{start.operands};
  for (size_t i = 0; i < start.chains.size(); ++i) {
    end.chains[i] = Array(start.chains[i].dtype(), start.chains[i].shape());
    launch.inputs.emplace(fmt::format("i{}", i + 1), start.chains[i]);
    launch.outputs.emplace(fmt::format("o{}", i), end.chains[i]);
  }
  job.launch_last(job.kernel("peak.isa", {{"bundles", clause}}), launch);
  return end;
}

// `wanted` gets a channel's number, then the thread's first values in this register, and its R1.
template <class T, class Wanted>
void check(Job& job, const Registers& start, const Registers& end, size_t chain, Wanted wanted, double relative = 0) {
  constexpr size_t per_thread = sizeof(Texel) / sizeof(T);
  const std::span<const T> operands = start.operands.as<T>(), first = start.chains[chain].as<T>();
  const std::span<const T> last = end.chains[chain].as<T>();
  const std::string name = fmt::format("R{}'s element", first_chain_gpr + chain);
  for (size_t i = 0; i < last.size(); ++i) {
    const size_t thread = i - i % per_thread;
    const double value = wanted(i % per_thread, &first[thread], &operands[thread]);
    job.expect(name, i, last[i], value, relative * value);
  }
}

// An operation on four slots, for chain 0 to 3: R2.xy, R2.zw, R3.xy, R3.zw. Its sources go in high word first. The
// pair that it does not want goes to R5.
std::string quad(std::string_view op, int chain, const char* high_sources, const char* low_sources) {
  const int gpr = first_chain_gpr + chain / 2, low = chain % 2 * 2;
  std::string text;
  for (int slot = 0; slot < 4; ++slot) {
    const std::string word = fmt::format("R{}.{}", gpr, channel[slot < 3 ? low + 1 : low]);
    text += fmt::format("   {0}: {1} R{2}.{0}, {3}, {4}\n", channel[slot], op, slot / 2 == chain % 2 ? gpr : 5,
                        slot < 3 ? high_sources : low_sources, word);
  }
  return text;
}

std::string multiply_add_64(const Job& job, int bundle) {
  const bool has_muladd = isa::available(isa::AluOp::MULADD_64, job.chip().target());
  return quad(has_muladd ? "MULADD_64" : "FMA_64", bundle % double_chains, "R1.y, R1.w", "R1.x, R1.z");
}

void check_multiply_add_64(Job& job, const Registers& start, const Registers& end) {
  for (const size_t chain : {0, 1})
    check<double>(job, start, end, chain, [](size_t i, const double* first, const double* r1) {
      return first[i] + r1[0] * r1[1] * bundles / double_chains;
    });
}

void peak_sp(Job& job) {
  const Registers start{small_floats(job), {small_floats(job), small_floats(job), small_floats(job)}};
  const auto slots = static_cast<size_t>(job.chip().simd.slots);
  const bool has_fifth = slots > channel.size();
  const Registers end = run_bundles(job, start, [&](int bundle) {
    std::string text;
    for (const char slot : channel.substr(0, slots))
      text += fmt::format("   {0}: MULADD R{1}.{0}, R1.x, R1.{0}, R{1}.{0}\n", slot, first_chain_gpr + bundle % 2);
    if (has_fifth) text += fmt::format("   t: MULADD R4.{0}, R1.z, R1.w, R4.{0}\n", channel[bundle % 2]);
    return text;
  });
  for (const size_t chain : {0, 1})
    check<float>(job, start, end, chain, [&](size_t i, const float* first, const float* r1) {
      return first[i] + (i < slots ? r1[0] * r1[i] * bundles / 2 : 0);
    });
  check<float>(job, start, end, 2, [&](size_t i, const float* first, const float* r1) {
    return first[i] + (has_fifth && i < 2 ? r1[2] * r1[3] * bundles / 2 : 0);
  });
}

void peak_dp_mad(Job& job) {
  const Registers start = doubles_in_two_registers(job);
  check_multiply_add_64(job, start, run_bundles(job, start, [&](int bundle) { return multiply_add_64(job, bundle); }));
}

void peak_mixed(Job& job) {
  const Registers start = doubles_in_two_registers(job);
  const Registers end = run_bundles(job, start, [&](int bundle) {
    // Where there is no t, the slot's letter repeats, which starts another bundle.
    const char chain = channel[bundle % t_chains], slot = job.chip().features().t_word ? 't' : chain;
    return multiply_add_64(job, bundle) + fmt::format("   {0}: MULADD R4.{1}, R4.w, R4.w, R4.{1}\n", slot, chain);
  });
  check_multiply_add_64(job, start, end);
  check<float>(job, start, end, 2, [](size_t i, const float* first, const float*) {
    return first[i] + (i < t_chains ? first[3] * first[3] * bundles / t_chains : 0);
  });
}

void peak_dp_mul(Job& job) {
  constexpr int steps = bundles / double_chains;
  const Registers start = doubles_in_two_registers(job);
  for (double& factor : start.operands.as<double>()) factor = job.random_real(1.001, 1.002);
  const Registers end =
      run_bundles(job, start, [](int bundle) { return quad("MUL_64", bundle % double_chains, "R1.y", "R1.x"); });
  const auto wanted = [](size_t i, const double* first, const double* r1) { return first[i] * std::pow(r1[0], steps); };
  const double each = job.chip().fp64.multiplier == config::Fp64Multiplier::exact ? 0x1p-53 : 0x1p-51;
  for (const size_t chain : {0, 1}) check<double>(job, start, end, chain, wanted, (steps + 3) * each);
}

void peak_dp_add(Job& job) {
  const Registers start = doubles_in_two_registers(job);
  for (double& addend : start.operands.as<double>()) addend += 0x1p-20;
  const Registers end = run_bundles(job, start, [](int bundle) {
    std::string text;
    for (int slot = 0; slot < 4; ++slot)
      text += fmt::format("   {0}: ADD_64 R{2}.{0}, R1.{1}, R{2}.{1}\n", channel[slot], channel[slot ^ 1],
                          first_chain_gpr + bundle % 2);
    return text;
  });
  for (const size_t chain : {0, 1})
    check<double>(job, start, end, chain,
                  [](size_t i, const double* first, const double* r1) { return first[i] + r1[i] * bundles / 2; });
}

Workload peak(std::string_view name, std::string_view shows, std::vector<const Feature*> needs, void (*run)(Job&)) {
  return {name, shows, "the side of the square of threads", 512, 4096, std::move(needs), run};
}

const Registration registrations[] = {
    peak("peak-sp", "A 32-bit multiply-add in every slot", {}, peak_sp),
    peak("peak-dp-mad", "One 64-bit multiply-add in every bundle, on x, y, z and w together", {&doubles}, peak_dp_mad),
    peak("peak-dp-mul", "One 64-bit multiply in every bundle", {&doubles}, peak_dp_mul),
    peak("peak-dp-add", "Two 64-bit adds in every bundle", {&doubles}, peak_dp_add),
    peak("peak-mixed", "A 64-bit multiply-add, and a 32-bit one beside it in t, or after it", {&doubles}, peak_mixed),
};

}  // namespace
}  // namespace vliw5::workloads::peak_family
