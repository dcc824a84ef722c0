#include <algorithm>
#include <numeric>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::scan_family {
namespace {

constexpr uint32_t row_words = row_texels * channels;

Array scan_in_passes(Job& job, const Array& words) {
  constexpr uint32_t radix = 4;
  const uint32_t rows = words.shape()[0];
  const Kernel early = job.kernel("scan.il", {{"last", only_if(false)}});
  const Buffer first(words);
  Buffer sums = first;
  for (uint32_t distance = 1; distance < rows * row_texels; distance *= radix) {
    const bool last = distance * radix >= rows * row_texels;
    const Buffer next(Array(DType::uint32, words.shape()));
    Launch launch{
        .domain = {row_texels, rows}, .inputs = {{"i0", sums}, {"cb0", integers(distance)}}, .outputs = {{"o0", next}}};
    if (last) launch.inputs.emplace("i1", first);
    job.launch(last ? job.kernel("scan.il", {{"last", only_if(true)}}) : early, launch);
    sums = next;
  }
  return sums.array();
}

// RV770 has one writable buffer, so it holds every level: the words, the totals of their groups, and so on.
Array scan_in_groups(Job& job, const Array& words) {
  std::vector<uint32_t> starts = {0, static_cast<uint32_t>(words.size())};
  const auto level_words = [&](size_t level) { return starts[level + 1] - starts[level]; };
  while (level_words(starts.size() - 2) > row_words)
    starts.push_back(starts.back() + round_up(level_words(starts.size() - 2) / row_words, row_words));
  const Buffer memory(Array(DType::uint32, {starts.back() + 1}));
  std::copy_n(words.bytes().begin(), words.bytes().size(), memory.array().bytes().begin());

  const auto run = [&](const Kernel& kernel, size_t level) {
    job.launch(kernel, {.grid = {level_words(level) / channels},
                        .inputs = {{"uav0", memory},
                                   {"cb0", integers(starts[level] * word_bytes, starts[level + 1] * word_bytes)}}});
  };
  const Kernel scan = job.kernel("scan-lds.il"), add = job.kernel("scan-add.il");
  const size_t levels = starts.size() - 1;
  for (size_t level = 0; level < levels; ++level) run(scan, level);
  for (size_t level = levels - 1; level-- > 0;) run(add, level);
  return memory.array();
}

void scan(Job& job) {
  const Array words = random_words(job, {divide_up(job.size(), row_words), row_texels, channels});
  const Array sums = lds.present(job.chip()) ? scan_in_groups(job, words) : scan_in_passes(job, words);
  const std::span<const uint32_t> values = words.as<uint32_t>(), got = sums.as<uint32_t>().first(values.size());
  std::vector<uint32_t> wanted(values.size());
  std::exclusive_scan(values.begin(), values.end(), wanted.begin(), uint32_t{0});
  expect_words(job, "sum", got, wanted);
  job.keep("values", words.viewed_as(DType::uint32, {values.size()}));
  job.keep("sums", std::vector(got.begin(), got.end()));
}

const Registration registration({"scan",
                                 "Exclusive prefix sums: by groups in LDS or, without one, in log n pixel launches",
                                 "the number of integers, rounded up to 1024",
                                 1 << 19,
                                 1 << 27,
                                 {},
                                 scan});

}  // namespace
}  // namespace vliw5::workloads::scan_family
