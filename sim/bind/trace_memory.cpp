#include <fmt/core.h>

#include "sim/bind/traced_thread.hpp"
#include "sim/exec/decoded.hpp"
#include "sim/exec/memory/element.hpp"

namespace vliw5::bind {
namespace {

Words made(TracedThread& thread, WordKind kind) {
  const Word word = thread.flow.add(kind);
  return {word, word, word, word};
}

Words sampled(TracedThread& thread, const isa::FetchInstruction& fetch, const Words& source) {
  using enum isa::FetchOp;
  const bool is_whole = fetch.op == LD || fetch.op == GET_TEXTURE_RESINFO;
  // Whether z and w are read depends on the image.
  for (const Word word : {source[0], source[1]}) thread.flow.read(word, is_whole ? WordKind::integer : WordKind::f32);
  if (fetch.op == GET_TEXTURE_RESINFO || fetch.op == GET_NUMBER_OF_SAMPLES) return made(thread, WordKind::integer);
  if (fetch.op != LD && fetch.op < FETCH4) return made(thread, WordKind::f32);
  return thread.input(fmt::format("i{}", fetch.resource));
}

Words loaded(TracedThread& thread, const isa::FetchInstruction& fetch, const isa::Metadata& metadata, Word index,
             int step) {
  const bool is_vertex = info(fetch.op).format == isa::FetchFormat::vertex;
  if (is_vertex || fetch.indexed) thread.flow.read(index, WordKind::integer);
  if (fetch.op == isa::FetchOp::GET_BUFFER_RESINFO) return made(thread, WordKind::integer);
  if (fetch.op == isa::FetchOp::MEM_RD_SCRATCH) return thread.read_scratch(fetch.array_base + step);
  const Words words = thread.input(
      (is_vertex ? exec::fetch_buffer(metadata, fetch, fetch.resource).source : metadata.global_space).name());
  const exec::Element element = exec::stated_element(fetch).value_or(exec::Element{});
  const bool is_scaled = element.scaled != exec::Element::Scaled::no;
  if (element.format == exec::ChannelFormat::bits32 && !is_scaled && element.endian_swap == 0) return words;
  for (const Word word : words) thread.flow.read(word, WordKind::bits);  // The fetch converts them.
  return {};
}

void trace_rat(TracedThread& thread, const isa::Export& out, const Words& words) {
  using enum isa::RatOp;
  const std::string name = fmt::format("uav{}", out.rat_id);
  if (out.rat_op == STORE_TYPED || out.rat_op == STORE_RAW || out.rat_op == STORE_RAW_FDENORM ||
      out.rat_op == STORE_DWORD)
    return thread.output(name, words);
  if (out.rat_op == NOP || out.rat_op == NOP_RTN) return;
  thread.flow.read(words[0], WordKind::bits);
  thread.output(name, made(thread, WordKind::bits));
}

}  // namespace

void trace_fetch(TracedThread& thread, const isa::FetchInstruction& fetch, const isa::Metadata& metadata) {
  using enum isa::FetchFormat;
  const isa::FetchFormat format = info(fetch.op).format;
  const int last_step = format == memory || format == lds_write || format == lds_read ? fetch.burst_count : 0;
  for (int step = 0; step <= last_step; ++step) {
    const Words source =
        thread.read_swizzled(fetch.src_gpr + (format == lds_write ? step : 0), fetch.src_sel, fetch.src_rel);
    if (format == lds_write) {
      for (const Word word : source) thread.flow.connect(word, thread.lds);
      continue;
    }
    Words result = {thread.lds, thread.lds, thread.lds, thread.lds};
    if (format == texture) result = sampled(thread, fetch, source);
    if (format == vertex || format == memory) result = loaded(thread, fetch, metadata, source[0], step);
    if (format == gds) {
      for (const Word word : source) thread.flow.read(word, WordKind::bits);
      if (!info(fetch.op).name.ends_with("_RET")) continue;
      result = {};
    }
    thread.write_swizzled(fetch.dst_gpr + step, fetch.dst_sel, fetch.dst_rel, result);
  }
}

void trace_export(TracedThread& thread, const isa::CfInstruction& cf, int step, const isa::Program& program) {
  const isa::Export& out = cf.out;
  const isa::CfFormat format = info(cf.op).format;
  const int gpr = out.gpr + step, element = out.array_base + step;
  if (format == isa::CfFormat::swizzled_export)
    return thread.output(fmt::format("o{}", element), thread.read_swizzled(gpr, out.sel, out.gpr_rel));
  if (out.type & isa::memory_indexed)
    thread.flow.read(thread.read_register(out.index_gpr, 0, false), WordKind::integer);
  isa::Swizzle chosen = isa::identity_swizzle;
  for (int i = 0; i < isa::channels; ++i)
    if (!(out.comp_mask >> i & 1)) chosen[i] = isa::select_none;

  const bool is_scratch = cf.op == isa::CfOp::MEM_SCRATCH;
  const std::string global = program.metadata.global_space.name();
  if (isa::features(program.generation).cf_memory_reads && (out.type & isa::memory_read_or_ack))
    return thread.write_swizzled(gpr, chosen, out.gpr_rel,
                                 is_scratch ? thread.read_scratch(element) : thread.input(global));
  const Words words = thread.read_swizzled(gpr, chosen, out.gpr_rel);
  if (format == isa::CfFormat::rat) return trace_rat(thread, out, words);
  if (!is_scratch) return thread.output(global, words);
  thread.write_scratch(element, chosen, words);
}

}  // namespace vliw5::bind
