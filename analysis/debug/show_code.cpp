#include "analysis/debug/show_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "assembler/assembler.hpp"
#include "isa/operands.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

// One CF instruction and its clause, numbered as in the whole listing.
std::vector<std::string> clause_lines(const ProgramText& program, uint32_t address, const Position& at, bool whole) {
  const isa::CfInstruction& cf = program.kernel->code.cf[address];
  const isa::Generation generation = program.kernel->program.generation;
  const bool here = !at.ended && at.cf == address;
  std::vector<std::string> lines = {
      fmt::format("{:2} {:02} {}", here && !at.bundle ? "=>" : "", address, assembler::format_cf(cf, generation))};
  uint32_t number = program.numbers[address];
  for (uint32_t index = 0; index < cf.bundles.size(); ++index, ++number) {
    const bool next = here && at.bundle == index;
    std::string label = fmt::format("{:2} {:>7}", next ? "=>" : "", number);
    for (int slot = 0; slot < isa::max_slots && (whole || next); ++slot)
      if (cf.bundles[index].slots[slot])
        lines.push_back(fmt::format("{:10}  {}: {}", std::exchange(label, ""), isa::slot_letters[slot],
                                    assembler::format_alu(cf.bundles[index], slot, generation)));
  }
  for (const isa::FetchInstruction& fetch : cf.fetches)
    lines.push_back(fmt::format("{:>10}  {}", number++, assembler::format_fetch(fetch, generation)));
  return lines;
}

// What has just run, if that is why the wavefront stopped; otherwise what runs next.
Position place_shown(const ProgramText& program, const Position& at) {
  if (!at.cause) return at;
  const auto [cf, bundle] = at.cause->site;
  return {.cf = cf, .bundle = program.kernel->code.cf[cf].bundles.empty() ? std::nullopt : std::optional(bundle)};
}

std::vector<uint32_t> lines_shown(const ProgramText& program, const Position& at) {
  if (at.cause && at.cause->line != 0) return {at.cause->line};
  return at.ended || at.cause ? std::vector<uint32_t>() : lines_at(program.kernel->code, at.cf, at.bundle);
}

std::string mask_text(exec::LaneMask mask) { return fmt::format("{:#018x}", mask); }

}  // namespace

Document show_position(const ProgramText& program, const exec::Inspection& launch, const Position& at) {
  Document reply;
  reply.values.add("wavefront", static_cast<int64_t>(at.number));
  reply.values.add("simd", int64_t{at.wavefront->group->simd});
  reply.values.add("ended", at.ended);
  reply.text = fmt::format("{} on SIMD {}", launch.describe(*at.wavefront), at.wavefront->group->simd);
  if (at.lane) {
    const std::string thread = thread_text(launch.geometry(), *at.wavefront, *at.lane);
    reply.values.add("thread", thread);
    reply.values.add("lane", int64_t{*at.lane});
    reply.text += fmt::format(", with thread {} in lane {}", thread, *at.lane);
  }
  reply.text += at.cause ? ", has just run\n" : at.ended ? " has ended\n" : "\n";
  if (at.ended && !at.cause) return reply;
  const Position shown = place_shown(program, at);
  reply.values.add("cf", int64_t{shown.cf});
  if (shown.bundle) reply.values.add("bundle", int64_t{program.numbers[shown.cf] + *shown.bundle});
  reply.text += fmt::format("{}\n", fmt::join(clause_lines(program, shown.cf, shown, false), "\n"));
  Table lines;
  for (const uint32_t line : lines_shown(program, at)) {
    Record& row = lines.emplace_back();
    row.add("line", int64_t{line});
    if (line > program.source.size()) continue;
    row.add("text", program.source[line - 1]);
    reply.text += fmt::format("   line {}: {}\n", line, trim(program.source[line - 1]));
  }
  reply.tables.emplace_back("lines", std::move(lines));
  return reply;
}

Document show_source(const ProgramText& program, const Position& at, Words words) {
  constexpr uint64_t reach = 5;
  if (program.source.empty()) throw InputError("this program has no source");
  if (words.size() > 1) throw InputError("expected one line number, or 'all'");
  const std::vector<uint32_t> here = lines_shown(program, at);
  const uint64_t count = program.source.size();
  const bool all = !words.empty() && to_lower(words[0]) == "all";
  const uint64_t middle = !words.empty() && !all ? parse_count(words[0], 1, count) : here.empty() ? count : here[0];
  std::vector<std::string> lines;
  for (uint64_t line = 1; line <= count; ++line)
    if (all || (line + reach >= middle && line <= middle + reach))
      lines.push_back(
          fmt::format("{:2} {:4}  {}", std::ranges::count(here, line) > 0 ? "=>" : "", line, program.source[line - 1]));
  Document reply{.text = fmt::format("{}\n", fmt::join(lines, "\n"))};
  reply.values.add("source", std::move(lines));
  return reply;
}

Document show_listing(const ProgramText& program, const Position& at, Words words) {
  const auto last = static_cast<uint32_t>(program.kernel->code.cf.size() - 1);
  if (words.size() > 1) throw InputError("expected one CF address, or 'all'");
  const bool all = !words.empty() && to_lower(words[0]) == "all";
  const uint64_t first = all ? 0 : words.empty() ? std::min(at.cf, last) : parse_count(words[0], 0, last);
  std::vector<std::string> lines;
  for (auto address = static_cast<uint32_t>(first); address <= (all ? last : first); ++address)
    for (std::string& line : clause_lines(program, address, at, true)) lines.push_back(std::move(line));
  Document reply{.text = fmt::format("{}\n", fmt::join(lines, "\n"))};
  reply.values.add("listing", std::move(lines));
  return reply;
}

Document show_masks(const Position& at) {
  const exec::Wavefront& wavefront = *at.wavefront;
  const std::tuple<const char*, exec::LaneMask, const char*> masks[] = {
      {"running", wavefront.running, "the next instruction works on them"},
      {"active", wavefront.active, "no branch or loop has turned them off"},
      {"valid", wavefront.valid, "no KILL has removed them"},
      {"covered", wavefront.covered, "they have a thread"},
      {"broken", wavefront.loop.broken, "they have left the loop"},
      {"continued", wavefront.loop.continued, "they have left this iteration"}};
  Document reply;
  for (const auto& [name, mask, meaning] : masks) {
    reply.values.add(name, mask_text(mask));
    reply.text += fmt::format("{:10} {}  {:2} lanes: {}\n", name, mask_text(mask), std::popcount(mask), meaning);
  }
  return reply;
}

Document show_stack(const Position& at) {
  using Kind = exec::StackFrame::Kind;
  constexpr const char* kinds[] = {"push", "loop", "call"};
  Table frames;
  const exec::Loop* loop = &at.wavefront->loop;
  for (auto frame = at.wavefront->stack.rbegin(); frame != at.wavefront->stack.rend(); ++frame) {
    Record& row = frames.emplace_back();
    row.add("kind", std::string(kinds[static_cast<size_t>(frame->kind)]));
    row.add("from_cf", int64_t{frame->return_address - 1});
    row.add("saved_mask", mask_text(frame->active));
    if (frame->kind != Kind::loop) continue;
    row.add("loop_index", int64_t{loop->index});
    // A DX10 loop has no count.
    if (loop->remaining <= UINT32_MAX) row.add("trips_left", static_cast<int64_t>(loop->remaining));
    loop = &frame->outer;
  }
  return {.tables = {{"stack", frames}}, .text = frames.empty() ? "The stack is empty.\n" : table_text(frames)};
}

}  // namespace vliw5::analysis
