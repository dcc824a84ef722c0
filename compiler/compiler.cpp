#include "compiler/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/bound.hpp"
#include "compiler/backend/search.hpp"
#include "compiler/debug/describe.hpp"
#include "compiler/passes/passes.hpp"
#include "isa/check.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::compiler {
namespace {

using Pass = void (*)(ir::Function&, const isa::Target&);

template <void (*pass)(ir::Function&)>
void on_any_chip(ir::Function& function, const isa::Target&) {
  pass(function);
}

constexpr Pass fold = passes::fold, cse = on_any_chip<passes::share_subexpressions>,
               dce = on_any_chip<passes::remove_dead_code>;

void add_counters(ir::Function& function, const isa::Target& target) {
  if (!passes::reduce_strength(function, target)) return;
  for (const Pass tidy : {dce, fold, cse, dce}) tidy(function, target);
}

// What runs between inlining and the back end. Where a name repeats, a dump shows its last run.
constexpr std::pair<std::string_view, Pass> optimisations[] = {
    {"ssa", on_any_chip<passes::build_ssa>},
    {"dce", dce},
    {"fold", fold},
    {"cse", cse},
    {"fold", fold},
    {"dce", dce},
    {"expand", passes::expand_operations},
    {"fold", fold},
    {"cse", cse},
    {"dce", dce},
    {"if-convert", passes::convert_ifs},
    {"fold", fold},
    {"cse", cse},
    {"dce", dce},
    {"waterfall", passes::drop_needless_waterfalls},
    {"addresses", passes::fold_addresses},
    {"dce", dce},
    {"counters", add_counters},
    {"pair", passes::pair_lds_accesses},
    {"fuse", passes::fuse},
    {"dce", dce},
    {"legalize", passes::legalize},
    {"hoist", on_any_chip<passes::hoist>},
    {"cse", cse},
};

bool starts_bundle(const ir::Instruction& instruction) { return instruction.uses_alu() && !instruction.joins_bundle; }

// Rotating a loop shortens its chains, and so may lower a bound. What it adds before the loop never raises one.
std::vector<int> block_bounds(const ir::Function& optimised, const backend::Attempt& attempt,
                              const isa::Target& target) {
  std::vector<int> bounds = backend::block_bounds(optimised, target);
  for (size_t b = 0; b < attempt.rotated_bounds.size(); ++b) bounds[b] = std::min(bounds[b], attempt.rotated_bounds[b]);
  return bounds;
}

int lower_bound(const ir::Function& optimised, const backend::Attempt& attempt, const isa::Target& target) {
  const int bound = backend::lower_bound(optimised, backend::block_bounds(optimised, target), target);
  if (attempt.rotated_bounds.empty()) return bound;
  return std::min(bound, backend::lower_bound(optimised, attempt.rotated_bounds, target));
}

// The back end keeps the blocks as they are.
std::string print_bounds(const std::vector<int>& bounds, const ir::Function& scheduled) {
  const std::vector<ir::Block> blocks = ir::Flow(scheduled.code).blocks;
  std::string text = " line  loops  bundles  bound\n";
  for (size_t b = 0; b < blocks.size(); ++b) {
    const auto code = std::span(scheduled.code).subspan(blocks[b].begin, blocks[b].end - blocks[b].begin);
    if (const auto bundles = std::ranges::count_if(code, starts_bundle); bundles + bounds[b] > 0)
      text += fmt::format("{:5} {:6} {:8} {:6}\n", code.back().line, blocks[b].loop_depth, bundles, bounds[b]);
  }
  return text;
}

class Compiler {
 public:
  Compiler(const isa::Target& target, const Options& options) : target_(target), options_(options) {}

  isa::Program run(ir::Function function) {
    std::string dump;
    const bool unoptimised = options_.packing == Packing::unoptimised;
    if (options_.debug) debug::number_steps(function, *options_.debug);
    if (unoptimised) debug::keep_assignments(function);
    finish("inline", function, false, dump);
    for (const auto& [name, pass] : optimisations) {
      if (!unoptimised || !debug::moves_work(name)) pass(function, target_);
      finish(name, function, true, dump);
    }
    validate(function, true, "last");
    if (options_.debug) debug::mark_results(function, *options_.debug);
    backend::Attempt best = backend::best_attempt(
        function, target_, options_,
        [this](std::string_view pass, const ir::Function& after, std::string& to) { finish(pass, after, false, to); });
    if (options_.dump_after == "bound") dump = print_bounds(block_bounds(function, best, target_), best.function);
    if (options_.dump) *options_.dump = dump + best.dump;
    const isa::Code code = backend::emit(best.function, best.placement, best.allocation, target_);
    if (options_.statistics) *options_.statistics = count(function, best);
    if (options_.debug) debug::locate_values(best, code, *options_.debug);
    return assemble(std::move(best.function.metadata), code);
  }

 private:
  void finish(std::string_view pass, const ir::Function& function, bool single_assignment, std::string& dump) const {
    if (options_.validate) validate(function, single_assignment, std::string(pass));
    if (pass == options_.dump_after) dump = print(function);
  }

  isa::Program assemble(isa::Metadata metadata, const isa::Code& code) const {
    isa::Program program = isa::encode(code, target_.generation);
    program.metadata = std::move(metadata);
    program.metadata.stage_stated = true;
    program.source_name = options_.source_name;
    try {
      isa::check(program, code, target_);
    } catch (const InputError& error) {
      throw InternalError(fmt::format("the compiler made a program that fails its check: {}", error.what()));
    }
    return program;
  }

  Statistics count(const ir::Function& optimised, const backend::Attempt& attempt) const {
    Statistics statistics{.lower_bound = lower_bound(optimised, attempt, target_),
                          .spilled_values = attempt.spilled_values};
    for (const ir::Instruction& instruction : attempt.function.code) {
      statistics.bundles += starts_bundle(instruction);
      if (instruction.uses_alu())
        statistics.slots += ir::words(instruction.op, target_.generation, instruction.channel == isa::channels - 1);
      statistics.copies += instruction.is_copy();
    }
    return statistics;
  }

  const isa::Target& target_;
  const Options& options_;
};

}  // namespace

isa::Program compile(ir::Function function, const isa::Target& target, const Options& options) {
  const auto names = pass_names();
  if (!options.dump_after.empty() && std::find(names.begin(), names.end(), options.dump_after) == names.end())
    throw InputError(fmt::format("there is no pass '{}'; the passes are {}{}", options.dump_after,
                                 fmt::join(names, ", "), suggestion(options.dump_after, names)));
  try {
    return Compiler(target, options).run(std::move(function));
  } catch (const isa::CodeError& too_large) {
    throw ir::Refusal{static_cast<uint32_t>(too_large.line), too_large.cause};
  }
}

std::span<const std::string> pass_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = {"inline"};
    for (const auto& [name, pass] : optimisations)
      if (std::find(all.begin(), all.end(), name) == all.end()) all.emplace_back(name);
    all.insert(all.end(), {"coalesce", "spill", "place", "schedule", "allocate", "bound"});
    return all;
  }();
  return names;
}

}  // namespace vliw5::compiler
