#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/check.hpp"
#include "isa/words.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::isa {
namespace {

// As AMD's compiler lays a program out, in 8-byte units.
constexpr uint32_t alu_area_alignment = 32, fetch_area_alignment = 16;

// A run of 8-byte units.
struct Block {
  std::vector<uint32_t> words, lines;

  uint32_t units() const { return static_cast<uint32_t>(lines.size()); }
  void add(uint32_t low, uint32_t high, uint32_t line) {
    words.insert(words.end(), {low, high});
    lines.push_back(line);
  }
};

Words located(uint32_t line, const auto& pack_words) {
  try {
    return pack_words();
  } catch (const InputError& error) {
    throw CodeError("", line, error.what());
  }
}

void add_bundle(Block& block, Bundle bundle, Generation generation) {
  if (needs_filler(bundle, generation)) {
    const AluInstruction& t = *bundle.slots[t_slot];
    bundle.slots[t.dst_chan] = AluInstruction{.write = false, .line = t.line};
  }
  const uint32_t start = block.units();
  for (int slot = 0; slot < max_slots; ++slot) {
    auto& alu = bundle.slots[slot];
    if (!alu) continue;
    if (slot != t_slot) alu->dst_chan = static_cast<uint8_t>(slot);
    const Words words = located(alu->line, [&] { return pack(*alu, generation); });
    block.add(words[0], words[1], alu->line);
  }
  if (block.units() == start) throw CodeError("", 0, "a bundle is empty");
  block.words.end()[-2] |= last_in_bundle;
  for (int i = 0; i < literal_count(bundle); i += 2)
    block.add(bundle.literals[i], bundle.literals[i + 1], block.lines.back());
}

Block clause_of(const CfInstruction& cf, Generation generation) {
  Block block;
  if (info(cf.op).format == CfFormat::alu_clause) {
    for (const Bundle& bundle : cf.bundles) {
      add_bundle(block, bundle, generation);
      if (block.units() > alu_clause_slots)
        throw CodeError(
            "", block.lines.back(),
            fmt::format("an ALU clause holds at most {} slots, literals included, and this bundle ends at {}",
                        alu_clause_slots, block.units()));
    }
  } else if (info(cf.op).format == CfFormat::fetch_clause) {
    for (const FetchInstruction& fetch : cf.fetches) {
      const Words words = located(fetch.line, [&] { return pack(fetch, generation); });
      block.add(words[0], words[1], fetch.line);
      block.add(words[2], 0, fetch.line);
    }
    const size_t most = fetch_clause_instructions(generation);
    if (cf.fetches.size() > most)
      throw CodeError("", cf.fetches[most].line,
                      fmt::format("a fetch clause holds at most {} instructions in {} code, and this one has {}", most,
                                  name(generation), cf.fetches.size()));
  } else {
    return block;
  }
  if (block.units() == 0) throw CodeError("", cf.line, fmt::format("the {} clause is empty", info(cf.op).name));
  return block;
}

// Stated addresses stand. The other clauses follow them: ALU clauses first, then fetch clauses.
std::vector<uint32_t> place(const Code& code, const std::vector<Block>& clauses) {
  std::vector<uint32_t> addresses(clauses.size());
  auto end = static_cast<uint32_t>(clauses.size());
  const auto put = [&](size_t i, uint32_t address) {
    if (address > max_code_units - clauses[i].units())
      throw CodeError("", code.cf[i].line, fmt::format("a program holds at most {} 8-byte units", max_code_units));
    addresses[i] = address;
    end = std::max(end, address + clauses[i].units());
  };
  for (size_t i = 0; i < clauses.size(); ++i)
    if (clauses[i].units() && code.cf[i].clause_address) put(i, *code.cf[i].clause_address);
  for (const CfFormat format : {CfFormat::alu_clause, CfFormat::fetch_clause}) {
    uint32_t alignment = format == CfFormat::alu_clause ? alu_area_alignment : fetch_area_alignment;
    for (size_t i = 0; i < clauses.size(); ++i)
      if (info(code.cf[i].op).format == format && !code.cf[i].clause_address)
        put(i, round_up(end, std::exchange(alignment, 1)));
  }
  return addresses;
}

// Two CF instructions may share a clause, but not disagree about it.
void copy_clause(Program& program, std::vector<bool>& taken, const Block& clause, uint32_t address, uint32_t line) {
  taken.resize(std::max<size_t>(taken.size(), address + clause.units()));
  program.code.resize(2 * taken.size());
  program.source_lines.resize(taken.size());
  for (size_t unit = 0; unit < clause.units(); ++unit) {
    const size_t at = address + unit;
    if (taken[at] && !std::equal(&clause.words[2 * unit], &clause.words[2 * unit] + 2, &program.code[2 * at]))
      throw CodeError("", line, fmt::format("the clause at ADDR({}) overlaps another at {}", address, at));
    taken[at] = true;
    std::copy_n(&clause.words[2 * unit], 2, &program.code[2 * at]);
    program.source_lines[at] = clause.lines[unit];
  }
}

CfLinks links_of(const Code& code, size_t index, const Block& clause, uint32_t address) {
  const CfInstruction& cf = code.cf[index];
  const bool fetches = info(cf.op).format == CfFormat::fetch_clause;
  if (clause.units() && address < code.cf.size())
    throw CodeError("", cf.line, fmt::format("ADDR({}) lies among the {} CF instructions", address, code.cf.size()));
  if (fetches && address % 2) throw CodeError("", cf.line, "a fetch clause must start at an even ADDR");
  CfLinks links{address, (fetches ? clause.units() / 2 : clause.units()) - 1};
  if (index + 1 < code.cf.size())
    links.next_index_modes = {code.cf[index + 1].kcache[0].index_mode, code.cf[index + 1].kcache[1].index_mode};
  return links;
}

}  // namespace

Program encode(const Code& code, Generation generation) {
  if (code.cf.size() + code.data.size() / 2 > max_code_units)
    throw CodeError("", 0, fmt::format("a program holds at most {} 8-byte units", max_code_units));
  std::vector<Block> clauses;
  for (const CfInstruction& cf : code.cf) clauses.push_back(clause_of(cf, generation));
  const std::vector<uint32_t> addresses = place(code, clauses);

  Program program{.generation = generation};
  std::vector<bool> taken(code.cf.size());
  for (size_t i = 0; i < code.cf.size(); ++i) {
    const CfInstruction& cf = code.cf[i];
    const CfLinks links = links_of(code, i, clauses[i], addresses[i]);
    const Words words = located(cf.line, [&] { return pack(cf, links, generation); });
    copy_clause(program, taken, clauses[i], addresses[i], cf.line);
    std::copy_n(words.begin(), 2, &program.code[2 * i]);
    program.source_lines[i] = cf.line;
  }
  program.code.insert(program.code.end(), code.data.begin(), code.data.end());
  program.source_lines.resize((program.code.size() + 1) / 2);
  return program;
}

}  // namespace vliw5::isa
