#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "assembler/clause.hpp"
#include "assembler/targets.hpp"

namespace vliw5::assembler {

// Reads a listing a line at a time. Throws SyntaxError for the line in hand, and isa::CodeError for an earlier one.
class Parser {
 public:
  explicit Parser(const isa::Target& target) : target_(target) {}

  void read_line(std::string_view text, uint32_t line);
  isa::Program finish();

 private:
  enum class Previous : uint8_t { nothing, label, cf, alu, fetch };

  void statement(Scanner& scanner);
  bool label(Scanner& scanner, std::string_view text);
  void cf_line(Scanner& scanner, const CfName& name, std::optional<uint32_t> number);
  void alu_line(Scanner& scanner, int slot, std::optional<uint32_t> number);
  void fetch_line(Scanner& scanner, isa::FetchOp op);
  void data_line(Scanner& scanner);
  bool wrapped_flags(Scanner& scanner);
  void require_clause(Scanner& scanner, isa::CfFormat format);
  [[noreturn]] void refuse_open_clause();
  void close_clause();
  void end_program();
  isa::Code linked_code();

  const isa::Target& target_;
  uint32_t line_ = 0;
  Previous previous_ = Previous::nothing;

  std::vector<CfLine> cf_;
  bool clause_open_ = false;
  std::vector<BundleLines> bundles_;  // Of the open ALU clause.
  std::optional<uint32_t> bundle_number_;
  bool starts_bare_ = false, has_cf_line_ = false, decaf_ = false;

  Labels labels_;
  std::pair<std::string, uint32_t> last_label_;      // With its line. If a clause's lines follow, it was a misspelling.
  std::map<std::string, uint32_t> doubtful_labels_;  // They look like instructions, so something must jump to them.
  std::vector<uint32_t> data_;
  isa::Metadata metadata_;
};

}  // namespace vliw5::assembler
