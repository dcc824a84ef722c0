#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"

namespace vliw5::il {

// 32 bits of a thread: a literal, or a channel of one of IL's registers.
struct Word {
  std::string name;    // Such as "r5" or "cb1[2]". Empty for a literal.
  uint32_t value = 0;  // The channel, or the literal's bits.

  bool operator==(const Word&) const = default;
  bool is_literal() const { return name.empty(); }
};

using Words = std::vector<Word>;

inline Word literal(uint32_t bits) { return {"", bits}; }
Words channels_of(const std::string& name, size_t count, size_t first = 0);
Words part(const Words& words, size_t first, size_t count);
void append(Words& words, const Words& more);

struct AtomicUpdate {
  std::string_view operation;  // As IL ends its name: "add", "umin", "cmp_xchg".
  bool returns = false;        // The old value.
  Words value;
  Words compared;  // For "cmp_xchg".
};

// Writes IL text. Each result gets a new register; the compiler proper allocates them.
class Writer {
 public:
  // Applies `op` channel by channel. A source of one word serves every channel. `modifier` goes on the last source.
  Words each(std::string_view op, const std::vector<Words>& sources, std::string_view modifier = "");
  Word one(std::string_view op, const Words& sources);
  // One instruction, whose sources have up to four words each, as has its result.
  Words once(std::string_view op, const std::vector<Words>& sources, size_t result_words);
  // One instruction for each of `count` elements, as doubles and 64-bit integers need.
  Words each_element(std::string_view op, size_t count, const std::vector<Words>& sources, size_t result_words);
  // An instruction whose first operand is not a new register.
  void write(std::string_view op, const std::string& first_operand, const std::vector<Words>& sources);
  // A store to memory, whose last source has its dwords.
  void store(std::string_view op, const std::vector<Words>& sources) {
    write(op, "mem" + mask(0, sources.back().size()), sources);
  }
  // The space is "uav" or "lds".
  Words atomic(std::string_view space, uint32_t id, const AtomicUpdate& atomic, const Words& address);
  Word plus(const Word& word, uint32_t number);

  Words new_registers(size_t count);
  void move(const Words& to, const Words& from);
  std::string operand(const Words& words);
  static std::string mask(size_t first, size_t count);

  void declare(const std::string& declaration);
  void declare_image(uint32_t id, isa::ImageType type, bool written, bool normalized = true);
  // Gives a number for erase().
  size_t line(std::string_view text);
  void erase(size_t line) { lines_[line].clear(); }
  void open(std::string_view text);
  void otherwise();
  void close(std::string_view text);
  int depth() const { return depth_; }
  // Marks the instructions from here on as those of this line of the source.
  void set_source_line(unsigned line) { source_line_ = line; }

  // The whole kernel. What IL has no declaration for goes in comments, with the keys of a listing's footer.
  std::string program(bool compute, const isa::Metadata& metadata) const;

 private:
  void assign(std::string_view op, const Words& to, const std::vector<Words>& sources, std::string_view modifier);
  std::string operand_at(const Words& words, size_t first_position);

  std::vector<std::string> declarations_, lines_;
  std::map<std::array<uint32_t, 4>, size_t> literals_;
  uint32_t registers_ = 0;
  int depth_ = 0;
  unsigned source_line_ = 0, marked_line_ = 0;
};

// For each line of a Writer's program, from 1, the line of the source that it is marked with.
std::vector<uint32_t> source_line_of_each(std::string_view program);

}  // namespace vliw5::il
