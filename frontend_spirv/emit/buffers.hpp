// Memory that threads share, which IL addresses by bytes.
#pragma once

#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {

// Within a block, it makes one instruction of the accesses to neighbouring dwords.
class Buffer : public Memory {
 public:
  Buffer(Context& context, bool read_only, bool coherent)
      : Memory(context), read_only_(read_only), may_be_stale_(coherent) {}

  // It asks for a whole vector, since the compiler drops the dwords that nothing reads.
  Words load(const Address& at, size_t dwords) override {
    constexpr size_t most_remembered = 16;
    write_held();
    for (const Run& run : loaded_) {
      const size_t first = (at.offset - run.at.offset) / isa::word_bytes;
      if (run.at.terms == at.terms && first + dwords <= run.dwords.size()) return il::part(run.dwords, first, dwords);
    }
    const bool cached = !may_be_stale_ && !context_.in_loop;
    const std::string op = read_only_ ? fmt::format("srv_raw_load_id({})", id())
                                      : fmt::format("uav_raw_load_id({}){}", id(), cached ? "_cached" : "");
    if (loaded_.size() == most_remembered) loaded_.erase(loaded_.begin());
    loaded_.push_back({at, out_.once(op, {{at.in_units(out_)}}, isa::channels)});
    context_.unsettled.push_back(this);
    return il::part(loaded_.back().dwords, 0, dwords);
  }

  void store(const Address& at, const Words& dwords) override {
    if (read_only_) refuse();
    may_be_stale_ = true;
    loaded_.clear();
    const bool follows = held_ && held_->at.terms == at.terms &&
                         held_->dwords.size() + dwords.size() <= isa::channels &&
                         at.offset == held_->at.offset + held_->dwords.size() * isa::word_bytes;
    if (follows) return il::append(held_->dwords, dwords);
    write_held();
    held_ = {at, dwords};
    context_.unsettled.push_back(this);
  }

  Words atomic(const AtomicUpdate& atomic, const Address& at) override {
    if (read_only_) refuse();
    may_be_stale_ = true;
    return out_.atomic("uav", id(), atomic, {at.in_units(out_)});
  }

  Word size_in_bytes() override {
    id();
    return sizes()[0];
  }

  void settle() override {
    write_held();
    loaded_.clear();
  }

 private:
  struct Run {
    Address at;
    Words dwords;
  };

  uint32_t id() {
    if (takes_port(read_only_ ? texture_ports : uav_ports))
      out_.declare(fmt::format("dcl_raw_{}_id({})", read_only_ ? "srv" : "uav", *id_));
    return *id_;
  }

  void write_held() {
    if (const std::optional<Run> run = std::exchange(held_, {}))
      out_.store(fmt::format("uav_raw_store_id({})", id()), {{run->at.in_units(out_)}, run->dwords});
  }

  bool read_only_;
  bool may_be_stale_;  // What the cache holds of it.
  std::vector<Run> loaded_;
  std::optional<Run> held_;
};

// The hidden one of an append, consume or structured buffer.
class Counter : public Memory {
 public:
  using Memory::Memory;

  Words atomic(const AtomicUpdate& atomic, const Address&) override {
    const Word& amount = atomic.value[0];
    const uint32_t step = atomic.operation == "sub" ? 0 - amount.value : amount.value;
    if ((atomic.operation != "add" && atomic.operation != "sub") || !amount.is_literal() ||
        (step != 1 && step != UINT32_MAX))
      refuse();
    takes_port({"gds", 16, "buffers with counters"});
    names.at(0)->port = "gds";
    names.at(0)->offset_bytes = *id_ * isa::word_bytes;
    const Word slot = out_.once(fmt::format("append_buf_{}_id({})", step == 1 ? "alloc" : "consume", *id_), {}, 1)[0];
    return {out_.plus(slot, step == 1 ? 0 : 1)};  // IL's consume gives the count after it.
  }
};

// Evergreen's LDS, where the variables lie one after another.
class BankedLds : public Memory {
 public:
  BankedLds(Context& context, const Layout& layout) : Memory(context), bytes_(layout.bytes) {}

  Words load(const Address& at, size_t dwords) override {
    return out_.once(fmt::format("lds_load_vec_id({})", id()), {{at.in_units(out_)}, {literal(0)}}, dwords);
  }

  void store(const Address& at, const Words& dwords) override {
    out_.store(fmt::format("lds_store_vec_id({})", id()), {{at.in_units(out_)}, {literal(0)}, dwords});
  }

  Words atomic(const AtomicUpdate& atomic, const Address& at) override {
    return out_.atomic("lds", id(), atomic, {at.in_units(out_)});
  }

 private:
  uint32_t id() {
    if (std::cmp_greater(bytes_, context_.target.lds_bytes))
      throw InputError(fmt::format("a shared variable takes {} bytes, but {} has {} of LDS", bytes_,
                                   context_.target.name, context_.target.lds_bytes));
    if (takes_port({"lds", 256, "shared variables"})) out_.declare(fmt::format("dcl_lds_id({}) {}", *id_, bytes_));
    return *id_;
  }

  uint32_t bytes_;
};

// RV770's LDS. Each thread owns one element of each array, and writes no other.
class OwnedLds : public Memory {
 public:
  OwnedLds(Context& context, const Layout& layout)
      : Memory(context,
               fmt::format("on {}, shared memory is arrays with an element for each thread, and has no atomics, "
                           "as in Shader Model 4; try hd5870",
                           context.target.name)) {
    uint64_t owners = 1;
    for (const Layout* array = &layout; array->type->is_array(); array = array->parts.data()) {
      owners *= array->type->count;
      if (owners > context.group_threads()) break;
      element_bytes_ = array->stride;
    }
  }

  Words load(const Address& at, size_t dwords) override {
    const auto [owner, byte] = locate(at);
    const size_t count = std::min<size_t>(dwords, (element_bytes_ - at.offset % element_bytes_) / isa::word_bytes);
    Words words = out_.once("lds_load_vec_id(0)", {{owner}, {byte}}, count);
    if (count < dwords) il::append(words, load(at.plus(count * isa::word_bytes), dwords - count));
    return words;
  }

  // The compiler checks that the owner is this thread.
  void store(const Address& at, const Words& dwords) override {
    const auto [owner, byte] = locate(at);
    if (at.offset % element_bytes_ + dwords.size() * isa::word_bytes > element_bytes_) refuse();
    out_.store("lds_store_vec_id(0)", {{owner}, {byte}, dwords});
  }

  void declare() override {
    if (start_)
      out_.declare(fmt::format("dcl_struct_lds_id(0) {}, {}", context_.owned_lds_bytes, context_.group_threads()));
  }

 private:
  // The element's owner, and the byte in the owner's area.
  std::pair<Word, Word> locate(const Address& at) {
    constexpr uint32_t largest_area = 256;
    if (element_bytes_ == 0) refuse();
    if (!start_) start_ = std::exchange(context_.owned_lds_bytes, context_.owned_lds_bytes + element_bytes_);
    if (context_.owned_lds_bytes > largest_area)
      throw InputError(fmt::format("on {}, a thread owns at most {} bytes of shared memory; try hd5870",
                                   context_.target.name, largest_area));
    Address element{{}, at.offset}, inside{{}, *start_ + at.offset % element_bytes_};
    for (const Address::Term& term : at.terms)
      (term.stride % element_bytes_ == 0 ? element : inside).terms.push_back(term);
    return {element.in_units(out_, element_bytes_), inside.in_units(out_)};
  }

  uint32_t element_bytes_ = 0;
  std::optional<uint32_t> start_;
};

}  // namespace vliw5::spirv
