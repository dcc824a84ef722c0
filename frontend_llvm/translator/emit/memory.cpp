#include "frontend_llvm/translator/emit/memory.hpp"

#include <fmt/core.h>

namespace vliw5::translator {

std::pair<Address, Word> Memory::dword_and_bit(const Address& at) {
  if (at.modulus >= isa::word_bytes) {
    const uint32_t byte = at.residue % isa::word_bytes;
    return {at.plus(out_, 0 - byte), literal(8 * byte)};
  }
  const Word bit = out_.one("ishl", {out_.one("iand", {at.word, literal(3)}), literal(3)});
  return {{out_.one("iand", {at.word, literal(~3U)}), isa::word_bytes}, bit};
}

Word Memory::load_part(const llvm::Instruction& access, const Address& at, unsigned bytes) {
  const auto [dword, bit] = dword_and_bit(at);
  return out_.one("ubit_extract", {literal(8 * bytes), bit, load(access, dword, 1)[0]});
}

void Memory::store_part(const llvm::Instruction& access, const Address& at, unsigned bytes, const Word& value) {
  const auto [dword, bit] = dword_and_bit(at);
  store(access, dword, {out_.one("ubit_insert", {literal(8 * bytes), bit, value, load(access, dword, 1)[0]})});
}

Words Memory::atomic(const llvm::Instruction& access, const Address&, const il::AtomicUpdate&) {
  context_.require("atomics", access, "atomics", "hd5770 or hd5870");
  refuse_unhandled(access);
}

std::string Memory::element_of(const std::string& array, unsigned channels, const Address& at) {
  const uint32_t shift = llvm::Log2_32(channels * isa::word_bytes);
  if (at.word.is_literal()) return fmt::format("{}[{}]", array, at.word.value >> shift);
  return fmt::format("{}[{}]", array, out_.operand({out_.one("ushr", {at.word, literal(shift)})}));
}

Words Memory::is_channel(const Address& at) {
  const Word byte = out_.one("iand", {at.word, literal(12)});
  return out_.each("ieq", {{byte}, {literal(0), literal(4), literal(8), literal(12)}});
}

Words Memory::load_from_array(const std::string& array, unsigned channels, const Address& at, unsigned dwords) {
  const std::string element = element_of(array, channels, at);
  Words result;
  if (at.modulus >= channels * isa::word_bytes) {
    const unsigned first = at.residue / isa::word_bytes % channels;
    result = out_.each("mov", {channels_of(element, std::min(dwords, channels - first), first)});
  } else {
    const Words all = out_.each("mov", {channels_of(element, channels)});
    const Word odd = out_.one("iand", {at.word, literal(4)}), upper = out_.one("iand", {at.word, literal(8)});
    const Words two = out_.each("cmov_logical", {{upper}, part(all, 2, 2), part(all, 0, 2)});
    result = {out_.one("cmov_logical", {odd, two[1], two[0]})};
  }
  if (const unsigned done = result.size(); done < dwords)
    append(result, load_from_array(array, channels, at.plus(out_, done * isa::word_bytes), dwords - done));
  return result;
}

void Memory::store_in_array(const std::string& array, unsigned channels, const Address& at, const Words& dwords) {
  const std::string element = element_of(array, channels, at);
  unsigned done = 1;
  if (at.modulus >= channels * isa::word_bytes) {
    const unsigned first = at.residue / isa::word_bytes % channels;
    done = std::min<unsigned>(dwords.size(), channels - first);
    out_.move(channels_of(element, done, first), part(dwords, 0, done));
  } else {
    const Words all = channels_of(element, channels);
    out_.move(all, out_.each("cmov_logical", {is_channel(at), {dwords[0]}, all}));
  }
  if (done < dwords.size())
    store_in_array(array, channels, at.plus(out_, done * isa::word_bytes), part(dwords, done, dwords.size()));
}

Words Memory::load_from_window(const Word& start, const Address& at, unsigned dwords) {
  out_.declare("dcl_raw_uav_id(11)");
  return out_.once("uav_raw_load_id(11)", {{out_.one("iadd", {start, at.word})}}, dwords);
}

void Memory::store_in_window(const Word& start, const Address& at, const Words& dwords) {
  out_.declare("dcl_raw_uav_id(11)");
  out_.store("uav_raw_store_id(11)", {{out_.one("iadd", {start, at.word})}, dwords});
}

}  // namespace vliw5::translator
