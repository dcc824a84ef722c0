#include <algorithm>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::transpose_family {
namespace {

constexpr uint32_t tile = 32;

void check(Job& job, const Array& source, std::span<const uint32_t> target) {
  const size_t order = source.shape()[0];
  for (size_t at = 0; at < target.size(); ++at)
    job.expect("word", at, target[at], source.as<uint32_t>()[at % order * order + at / order]);
  job.keep("source", source);
  job.keep("target", Array(std::vector(target.begin(), target.end()), source.shape()));
}

void by_texture(Job& job) {
  const uint32_t order = round_up(job.size(), tile);
  const Array source = random_words(job, {order, order}), target(DType::uint32, {order, order / channels, channels});
  job.launch_last(job.kernel("transpose.il"),
                  {.domain = {order / channels, order}, .inputs = {{"i0", source}}, .outputs = {{"o0", target}}});
  check(job, source, target.as<uint32_t>());
}

template <bool shared>
void in_global_buffer(Job& job) {
  constexpr uint32_t group_threads = 64;
  const uint32_t order = round_up(job.size(), tile), tiles = order / tile, row_elements = order / channels;
  const Array source = random_words(job, {order, order}), memory(DType::uint32, {2, order, order});
  std::copy_n(source.bytes().begin(), source.bytes().size(), memory.bytes().begin());
  job.launch_last(job.kernel("transpose-linear.il", {{"shared", only_if(shared)}}),
                  {.grid = {tiles * group_threads, tiles},
                   .inputs = {{"cb0", integers(row_elements, row_elements * order)}},
                   .outputs = {{"g", memory}}});
  check(job, source, memory.as<uint32_t>().subspan(source.size()));
}

Workload transpose(std::string_view name, std::string_view shows, std::vector<const Feature*> needs,
                   void (*run)(Job&)) {
  return {name, shows, "the matrix order, rounded up to 32", 1568, 8192, std::move(needs), run};
}

const Registration registrations[] = {
    transpose("transpose", "Transposes 32-bit words by gathering from a tiled texture", {}, by_texture),
    transpose("transpose-direct", "The same in linear memory, with strided writes", {&compute_mode},
              in_global_buffer<false>),
    transpose("transpose-lds", "The same with tiles turned in the LDS", {&lds}, in_global_buffer<true>),
};

}  // namespace
}  // namespace vliw5::workloads::transpose_family
