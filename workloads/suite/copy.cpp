#include "workloads/toolkit.hpp"

namespace vliw5::workloads::copy_family {
namespace {

void copy(Job& job) {
  const uint32_t side = job.size();
  const Array source = random_words(job, {side, side, channels});
  const Array target(DType::uint32, source.shape());
  job.launch_last(job.kernel("copy.il"),
                  {.domain = {side, side}, .inputs = {{"i0", source}}, .outputs = {{"o0", target}}});
  expect_words(job, "word", target.as<uint32_t>(), source.as<uint32_t>());
  job.keep("source", source);
  job.keep("target", target);
}

const Registration registration({"copy",
                                 "Memory bandwidth: a texture of 128-bit texels to a pixel output",
                                 "the side of the square",
                                 1024,
                                 8192,
                                 {},
                                 copy});

}  // namespace
}  // namespace vliw5::workloads::copy_family
