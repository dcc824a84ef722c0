// Choosing and ordering values: a median, compaction and a sort.
#include <algorithm>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::selection_family {
namespace {

const Feature append_counters{"append counters in a GDS", [](const config::Config& chip) { return chip.gds.kib > 0; }};

// The lower median is the largest number that more than half of the values reach. Each launch settles one of its bits.
void median(Job& job) {
  constexpr uint32_t bits = 16;
  const uint32_t rows = divide_up(job.size(), row_texels);
  const Buffer texture(random_integers(job, DType::float32, {rows, row_texels}, 0, (1 << bits) - 1));
  const std::span<float> all = texture.array().as<float>();
  std::fill(all.begin() + job.size(), all.end(), -1.0F);

  const Kernel kernel = job.kernel("at-least.il");
  uint32_t found = 0;
  for (uint32_t bit = 1 << (bits - 1); bit > 0; bit /= 2) {
    const uint64_t before = job.work().surviving_pixels;
    job.launch(kernel, {.domain = {row_texels, rows}, .inputs = {{"i0", texture}, {"cb0", floats(found + bit)}}});
    if (job.work().surviving_pixels - before > job.size() / 2) found += bit;
  }

  std::vector<float> values(all.begin(), all.begin() + job.size());
  job.keep("values", values);
  job.keep("median", std::vector{found});
  const auto middle = values.begin() + (job.size() - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  job.expect("median", 0, found, *middle);
}

void compact(Job& job) {
  constexpr uint32_t limit = 1U << 30;  // Keeps a quarter.
  const Array words = random_words(job, {divide_up(job.size(), row_texels), row_texels});
  const std::span<uint32_t> all = words.as<uint32_t>();
  std::fill(all.begin() + job.size(), all.end(), limit);
  std::vector<uint32_t> wanted;
  std::copy_if(all.begin(), all.end(), std::back_inserter(wanted), [](uint32_t word) { return word < limit; });

  const Buffer queue(Array(DType::uint32, {all.size()})), counter(Array(DType::uint32, {1}));
  job.launch(job.kernel("append.il"),
             {.grid = {static_cast<uint32_t>(all.size())},
              .inputs = {{"i0", words}, {"cb0", integers(limit)}, {"uav0", queue}, {"gds", counter}}});
  const uint32_t count = counter.array().as<uint32_t>()[0];
  job.expect("the appended count", 0, count, static_cast<double>(wanted.size()));
  const Array kept(DType::uint32, {count});
  if (count > 0)
    job.launch(job.kernel("consume.il"),
               {.grid = {count}, .inputs = {{"uav0", queue}, {"gds", counter}}, .outputs = {{"uav1", kept}}});
  job.expect("the count left unconsumed", 0, counter.array().number_at(0), 0);

  // Their order is that in which the wavefronts came.
  std::vector<uint32_t> got = kept.to_vector<uint32_t>();
  std::sort(got.begin(), got.end());
  std::sort(wanted.begin(), wanted.end());
  if (got.size() == wanted.size()) expect_words(job, "in sorted order, kept word", got, wanted);
  job.keep("words", words);
  job.keep("kept", kept);
}

template <bool emulated>
void sort(Job& job) {
  const Array keys = random_words(job, {divide_up(job.size(), row_texels), row_texels});
  const auto count = static_cast<uint32_t>(keys.size());
  const Array memory(DType::uint32, {emulated ? 2U : 1U, count});
  job.launch_last(job.kernel("sort.il", {{"local", only_if(!emulated)}, {"emulated", only_if(emulated)}}),
                  {.grid = {count},
                   .inputs = {{"i0", keys}, {"cb0", integers(count * word_bytes)}},
                   .outputs = {{"uav0", memory}}});

  std::vector<uint32_t> wanted = keys.to_vector<uint32_t>();
  for (auto row = wanted.begin(); row != wanted.end(); row += row_texels) std::sort(row, row + row_texels);
  const std::span<const uint32_t> sorted = memory.as<uint32_t>().first(count);
  expect_words(job, "key", sorted, wanted);
  job.keep("keys", keys);
  job.keep("sorted", Array(std::vector(sorted.begin(), sorted.end()), keys.shape()));
}

constexpr std::string_view counts_keys = "the number of keys, rounded up to 256";

const Registration registrations[] = {
    {{"median",
      "A median of 16-bit values without scatter: a binary search by occlusion counts",
      "the number of values",
      1 << 18,
      1 << 26,
      {},
      median}},
    {{"compact",
      "Keeps a quarter of the words in an append buffer, then consumes them",
      "the number of words",
      1 << 20,
      1 << 27,
      {&append_counters},
      compact}},
    {{"sort-lds",
      "Bitonic sorts of 256 keys, with local memory in the LDS",
      counts_keys,
      1 << 17,
      1 << 26,
      {&lds},
      sort<false>}},
    {{"sort-emulated",
      "The same with local memory emulated in global memory",
      counts_keys,
      1 << 17,
      1 << 26,
      {&compute_mode},
      sort<true>}},
};

}  // namespace
}  // namespace vliw5::workloads::selection_family
