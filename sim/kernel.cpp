#include "sim/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "assembler/assembler.hpp"
#include "isa/slots.hpp"
#include "sim/bind/variables.hpp"
#include "sim/exec/kernel.hpp"
#include "support/arithmetic.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/hash.hpp"

namespace vliw5 {
namespace {

std::vector<std::string> names(const std::set<int>& numbers, std::string_view prefix,
                               const std::set<isa::Resource>& spaces) {
  std::vector<std::string> all;
  for (const int number : numbers) all.push_back(fmt::format("{}{}", prefix, number));
  for (const isa::Resource space : spaces) all.push_back(space.name());
  return all;
}

// Without the constant buffers that the launch itself fills.
std::set<isa::Resource> users_spaces(std::set<isa::Resource> spaces, const isa::Metadata& metadata) {
  const auto leave_out = [&](int buffer) { spaces.erase(isa::Resource::constant_buffer(buffer)); };
  if (metadata.launch_buffer) leave_out(*metadata.launch_buffer);
  if (metadata.convention == isa::Convention::llvm) leave_out(0);
  for (const isa::Argument& argument : metadata.arguments) leave_out(argument.constant_buffer);
  return spaces;
}

void add_code_figures(Record& figures, const isa::Code& code, const isa::Target& target) {
  int64_t alu_clauses = 0, fetch_clauses = 0, bundles = 0, fetches = 0;
  for (const isa::CfInstruction& cf : code.cf) {
    alu_clauses += !cf.bundles.empty();
    fetch_clauses += !cf.fetches.empty();
    bundles += std::ssize(cf.bundles);
    fetches += std::ssize(cf.fetches);
  }
  figures.add("cf_instructions", int64_t{std::ssize(code.cf)});
  figures.add("alu_clauses", alu_clauses);
  figures.add("fetch_clauses", fetch_clauses);
  figures.add("bundles", bundles);
  figures.add("fetches", fetches);
  figures.add("packing", isa::packing(code, target));
}

}  // namespace

struct Kernel::State {
  Source source;
  config::Config config;
  isa::Program program;
  std::string code_hash;
  ForkSafeMutex decoding;
  std::map<isa::Stage, exec::Kernel> by_stage;
};

Kernel::Kernel(Source source, const config::Config& config) : state_(new State{std::move(source), config}) {
  state_->program = translate(state_->source, config.target());
  state_->code_hash = content_hash(std::as_bytes(std::span(program().code)));
  if (program().metadata.stage != isa::Stage::vertex) decoded(program().metadata.stage);
}

const Source& Kernel::source() const { return state_->source; }
const config::Config& Kernel::config() const { return state_->config; }
const isa::Program& Kernel::program() const { return state_->program; }
const std::string& Kernel::code_hash() const { return state_->code_hash; }
std::string Kernel::listing() const { return assembler::disassemble(program()); }

std::string Kernel::name() const {
  const std::string &own = program().metadata.name, &path = source().name;
  return own.empty() ? path.substr(path.rfind('/') + 1) : own;
}

Record Kernel::figures() const {
  const isa::Metadata& metadata = program().metadata;
  const exec::Needs needs =
      metadata.stage == isa::Stage::vertex
          ? exec::Needs{.gprs = metadata.gprs.value_or(0), .stack_entries = metadata.stack_entries.value_or(0)}
          : decoded(metadata.stage).needs();
  Record figures;
  figures.add("name", name());
  figures.add("chip", config().name);
  figures.add("code_bytes", static_cast<int64_t>(std::span(program().code).size_bytes()));
  figures.add("gprs", int64_t{needs.gprs});
  figures.add("stack_entries", int64_t{needs.stack_entries});
  figures.add("lds_bytes", int64_t{program().metadata.lds_bytes});
  add_code_figures(figures, isa::decode(program()), config().target());
  figures.add("reads", names(needs.textures, "i", users_spaces(needs.spaces_read, metadata)));
  figures.add("writes", names(needs.outputs, "o", needs.spaces_written));
  std::vector<std::string> arguments = bind::variable_names(metadata);
  for (const isa::Argument& argument : program().metadata.arguments) arguments.push_back(argument.name);
  figures.add("arguments", std::move(arguments));
  return figures;
}

const exec::Kernel& Kernel::decoded(isa::Stage stage) const {
  const std::scoped_lock lock(state_->decoding);
  if (const auto found = state_->by_stage.find(stage); found != state_->by_stage.end()) return found->second;
  isa::Program staged = program();
  staged.metadata.stage = stage;
  return state_->by_stage.try_emplace(stage, std::move(staged), config()).first->second;
}

}  // namespace vliw5
