#include "sim/bind/traced_thread.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace vliw5::bind {

TracedThread::TracedThread(const isa::Code& code) {
  for (const isa::CfInstruction& cf : code.cf) {
    if (cf.op == isa::CfOp::MEM_SCRATCH) indexes_scratch_ |= (cf.out.type & isa::memory_indexed) != 0;
    if (info(cf.op).format >= isa::CfFormat::swizzled_export) {
      own(cf.out.gpr, cf.out.burst_count);
      own(cf.out.index_gpr);
    }
    if (cf.op == isa::CfOp::MEM_SCRATCH) own(first_scratch + cf.out.array_base, cf.out.burst_count);
    for (const isa::FetchInstruction& fetch : cf.fetches) {
      indexes_scratch_ |= fetch.op == isa::FetchOp::MEM_RD_SCRATCH && fetch.indexed;
      own(fetch.src_gpr, fetch.burst_count);
      own(fetch.dst_gpr, fetch.burst_count);
    }
    for (const isa::Bundle& bundle : cf.bundles)
      for (const auto& slot : bundle.slots)
        if (slot) own_operands(*slot);
  }
}

void TracedThread::own_operands(const isa::AluInstruction& instruction) {
  own(instruction.dst_gpr);
  for (const isa::Source& source : instruction.src)
    if (isa::is_gpr(source.sel)) own(source.sel);
}

void TracedThread::own(int first, int more) {
  for (int gpr = first; gpr <= first + more; ++gpr)
    if (!registers.contains(gpr)) registers[gpr] = gpr < first_scratch ? input(fmt::format("R{}", gpr)) : Words{};
}

uint64_t TracedThread::input_bit(const std::string& name) {
  if (std::ranges::count(input_names_, name) == 0) input_names_.push_back(name);
  const auto number = std::ranges::find(input_names_, name) - input_names_.begin();
  return number < 64 ? uint64_t{1} << number : 0;
}

Words TracedThread::input(const std::string& name, std::optional<uint32_t> constant) {
  Site& site = sites_.emplace_back(Site{name, false, constant});
  // The registers come first, and must leave some of the 64 bits.
  const uint64_t bit = name.starts_with('R') && input_names_.size() >= 32 ? 0 : input_bit(name);
  for (Word& word : site.words) word = flow.add(WordKind::unused, bit);
  return site.words;
}

Words TracedThread::constant(std::optional<int> buffer, uint32_t number, bool indexed) {
  const auto [entry, is_new] = constants_.try_emplace({buffer, number, indexed});
  if (is_new)
    entry->second = input(buffer ? fmt::format("cb{}", *buffer) : "c", indexed ? std::nullopt : std::optional(number));
  return entry->second;
}

void TracedThread::output(const std::string& name, const Words& words) {
  for (const Word word : words) flow.read(word, WordKind::moved);
  sites_.push_back({name, true, std::nullopt, words});
}

void TracedThread::note_final_registers() {
  for (const auto& [gpr, words] : registers)
    if (gpr < first_scratch) sites_.push_back({fmt::format("R{}", gpr), true, std::nullopt, words});
}

Word TracedThread::pooled(std::initializer_list<Word> words) {
  const Word pool = flow.add_pool();
  for (const Word word : words) flow.connect(word, pool);
  return pool;
}

Word TracedThread::read_register(int gpr, int channel, bool relative) {
  if (!relative) return registers[gpr][channel];
  const Word pool = flow.add_pool();
  for (auto entry = registers.lower_bound(gpr); entry != registers.lower_bound(first_scratch); ++entry)
    flow.connect(entry->second[channel], pool);
  return pool;
}

void TracedThread::write_register(int gpr, int channel, bool relative, Word word) {
  if (!relative) {
    registers[gpr][channel] = word;
    return;
  }
  const Word pool = pooled({word});
  for (auto entry = registers.lower_bound(gpr); entry != registers.lower_bound(first_scratch); ++entry)
    entry->second[channel] = flow.either(entry->second[channel], pool);
}

Words TracedThread::read_swizzled(int gpr, const isa::Swizzle& swizzle, bool relative) {
  Words words{};
  for (int i = 0; i < isa::channels; ++i)
    if (swizzle[i] < isa::channels) words[i] = read_register(gpr, swizzle[i], relative);
  return words;
}

void TracedThread::write_swizzled(int gpr, const isa::Swizzle& swizzle, bool relative, const Words& words) {
  for (int i = 0; i < isa::channels; ++i)
    if (swizzle[i] != isa::select_none)
      write_register(gpr, i, relative, swizzle[i] < isa::channels ? words[swizzle[i]] : WordFlow::neutral);
}

Words TracedThread::read_scratch(int element) {
  if (indexes_scratch_) return {scratch_, scratch_, scratch_, scratch_};
  return registers[first_scratch + element];
}

void TracedThread::write_scratch(int element, const isa::Swizzle& swizzle, const Words& words) {
  if (!indexes_scratch_) return write_swizzled(first_scratch + element, swizzle, false, words);
  for (const Word word : words) flow.connect(word, scratch_);
}

Usages TracedThread::usages() {
  flow.spread();
  Usages all;
  for (const Site& site : sites_) {
    Usage& usage = all[site.name];
    VectorUse& use = (site.is_write ? usage.writes : usage.reads).emplace_back(VectorUse{site.constant});
    for (int i = 0; i < isa::channels; ++i) {
      const Word word = site.words[i];
      if (word == WordFlow::neutral) continue;
      use.words[i] = site.is_write ? flow.how_made(word) : flow.how_read(word);
      for (uint64_t bits = site.is_write ? flow.inputs_in(word) : 0; bits != 0; bits &= bits - 1)
        use.words[i].copied_from.push_back(input_names_[std::countr_zero(bits)]);
    }
  }
  return all;
}

}  // namespace vliw5::bind
