// What libFuzzer calls. FUZZ_TARGET names the target. With FUZZ_SEED_INTO, the program only turns the files on its
// command line into seeds in that folder.
#include <algorithm>
#include <cstdlib>
#include <random>

#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace vliw5::fuzz {
namespace {

using Pieces = std::vector<std::string>;

const Target* chosen = nullptr;

std::string_view text_of(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

// Edits that keep the lines of a text, the 8-byte units of machine code or the instructions of SPIR-V in step.
class Editor {
 public:
  Editor(std::string_view input, unsigned seed) : pieces_(cut(input)), random_(seed) {}

  void mutate() {
    const auto place = any_of(pieces_);
    switch (random_() % 8) {
      case 0: pieces_.erase(place); break;
      case 1: pieces_.insert(place, std::string(*any_of(pieces_))); break;
      case 2: std::iter_swap(place, any_of(pieces_)); break;
      case 3:
      case 4: borrow_field(*place, std::string(*any_of(pieces_))); break;
      case 5: chosen->piece == Piece::line ? change_number(*place) : mutate_bytes(*place); break;
      default: mutate_bytes(*place);
    }
  }

  void cross(std::string_view other_input) {
    Pieces other = cut(other_input);
    const auto first = any_of(other);
    if (random_() % 2) return borrow_field(*any_of(pieces_), *first);
    pieces_.insert(any_of(pieces_), first, first + std::min<ptrdiff_t>(other.end() - first, 1 + random_() % 6));
  }

  size_t store(uint8_t* data, size_t max_size) const {
    std::string whole;
    for (const std::string& piece : pieces_) whole += chosen->piece == Piece::line ? piece + '\n' : piece;
    return whole.copy(reinterpret_cast<char*>(data), max_size);
  }

 private:
  static constexpr size_t unit_bytes = 8, word_bytes = 4, spirv_header_bytes = 20;

  // The third byte counts its words, if it is as short as those of the seeds.
  static size_t instruction_bytes(std::string_view rest) {
    return word_bytes * (rest.size() > 2 && rest[2] != 0 ? static_cast<uint8_t>(rest[2]) : 1);
  }

  size_t any_word_of(const std::string& piece) { return random_() % (piece.size() / word_bytes) * word_bytes; }

  static Pieces cut(std::string_view input) {
    Pieces pieces;
    if (chosen->piece == Piece::line) {
      for (const std::string_view line : split(input.substr(0, input.size() - input.ends_with('\n')), "\n"))
        pieces.emplace_back(line);
    } else if (chosen->piece == Piece::spirv_instruction) {
      for (size_t at = 0, bytes = spirv_header_bytes; at == 0 || at < input.size(); at += pieces.back().size()) {
        if (at > 0) bytes = instruction_bytes(input.substr(at));
        pieces.emplace_back(input.substr(at, bytes)).resize(bytes);
      }
    } else {
      for (size_t at = 0; at == 0 || at < input.size(); at += unit_bytes)
        pieces.emplace_back(input.substr(at, unit_bytes)).resize(unit_bytes);
    }
    return pieces;
  }

  template <class Range>
  typename Range::iterator any_of(Range& range) {
    return range.begin() + static_cast<ptrdiff_t>(random_() % range.size());
  }

  // A word of a line, some bytes at the same place in a unit, or an opcode or operand of SPIR-V.
  void borrow_field(std::string& piece, const std::string& lender) {
    if (chosen->piece == Piece::spirv_instruction) {
      const size_t at = any_word_of(piece), bytes = at == 0 ? word_bytes / 2 : word_bytes;
      piece.replace(at, bytes, lender, at == 0 ? 0 : any_word_of(lender), bytes);
      return;
    }
    if (chosen->piece == Piece::unit) {
      const size_t at = random_() % (unit_bytes - 1);
      piece.replace(at, 2, lender, at, 2);
      return;
    }
    const std::string_view separators = random_() % 2 ? " ," : " ,.()[]_";
    auto words = split(piece, separators), offers = split(lender, separators);
    std::erase(words, "");
    std::erase(offers, "");
    if (words.empty() || offers.empty()) return;
    const bool first_word = random_() % 3 == 0;
    const std::string_view word = first_word ? words[0] : *any_of(words);
    piece.replace(word.data() - piece.data(), word.size(), first_word ? offers[0] : *any_of(offers));
  }

  // To the edge of a field.
  void change_number(std::string& line) {
    constexpr std::string_view digits = "0123456789";
    const size_t start = line.find_first_of(digits, random_() % (line.size() + 1));
    if (start == std::string::npos) return;
    const uint64_t power = uint64_t{1} << random_() % (random_() % 4 ? 9 : 33);
    line.replace(start, line.find_first_not_of(digits, start) - start, std::to_string(power - random_() % 2));
  }

  void mutate_bytes(std::string& piece) {
    const size_t size = piece.size();
    if (chosen->piece != Piece::line && random_() % 4) {
      piece[random_() % size] ^= static_cast<char>(1 << random_() % 8);
      return;
    }
    if (chosen->piece == Piece::line) piece.resize(size + 32);
    const size_t new_size = LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(piece.data()), size, piece.size());
    if (chosen->piece == Piece::line) piece.resize(new_size);
  }

  Pieces pieces_;
  std::minstd_rand random_;
};

void write_seeds(std::span<char*> paths, const std::string& folder) {
  for (const char* path : paths)
    for (const std::string& seed : chosen->seeds(path)) write_file(folder + "/" + content_hash(seed), seed);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const char* name = std::getenv("FUZZ_TARGET");
  chosen = &find_target(name ? name : "");
  if (const char* folder = std::getenv("FUZZ_SEED_INTO")) {
    write_seeds({*arguments + 1, *arguments + *count}, folder);
    std::exit(0);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->feed(text_of(data, size));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  if (chosen->piece == Piece::byte) return LLVMFuzzerMutate(data, size, max_size);
  if (seed % 4 == 0 && chosen->piece == Piece::line) return LLVMFuzzerMutate(data, size, max_size);
  Editor editor(text_of(data, size), seed);
  editor.mutate();
  return editor.store(data, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                 uint8_t* out, size_t max_size, unsigned seed) {
  Editor editor(text_of(data, size), seed);
  editor.cross(text_of(other, other_size));
  return editor.store(out, max_size);
}
}
#pragma GCC visibility pop

}  // namespace vliw5::fuzz
