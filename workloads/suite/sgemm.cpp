#include "workloads/matrix_product.hpp"
#include "workloads/toolkit.hpp"

namespace vliw5::workloads::sgemm_family {
namespace {

void sgemm(Job& job) {
  constexpr uint32_t block_rows = 8;
  const MatrixProduct product(job, DType::float32, block_rows);
  product.check(product.run_in_pixel_blocks(job.kernel("sgemm.il"), block_rows));
}

template <uint32_t block>
void sgemm_square(Job& job) {
  constexpr uint32_t block_texels = block / channels;
  const MatrixProduct product(job, DType::float32, block);
  const uint32_t order = product.order();
  const Array c(DType::float32, {order, order});
  job.launch_last(job.kernel("sgemm-square.il", {{"wide", only_if(block_texels > 1)}}),
                  {.domain = {order / block, order / block},
                   .inputs = {{"i0", product.a_texture()},
                              {"i1", product.b_texture()},
                              {"cb0", floats(order, block_texels)},
                              {"cb1", integers(product.texels())}},
                   .outputs = {{"g", c}}});
  product.check(c);
}

void sgemm_lds(Job& job) {
  constexpr uint32_t tile = 64, group_threads = 64;
  const MatrixProduct product(job, DType::float32, tile);
  const uint32_t tiles = product.order() / tile;
  const Array c(DType::float32, {product.order(), product.order()});
  job.launch_last(job.kernel("sgemm-lds.il"), {.grid = {tiles * group_threads, tiles},
                                               .inputs = {{"i0", product.a_texture()},
                                                          {"i1", product.b_texture()},
                                                          {"cb0", integers(product.order(), product.texels())}},
                                               .outputs = {{"g", c}}});
  product.check(c);
}

Workload product(std::string_view name, std::string_view shows, std::vector<const Feature*> needs, void (*run)(Job&)) {
  return {name, shows, "the matrix order", 768, 16384, std::move(needs), run};
}

const Registration registrations[] = {
    product("sgemm", "C = A'B in floats, in 8 x 4 blocks read through the texture cache", {}, sgemm),
    product("sgemm-4x4", "The same in 4 x 4 blocks, which need more fetches", {&global_buffer}, sgemm_square<4>),
    product("sgemm-8x8", "The same in 8 x 8 blocks, scattered to memory", {&global_buffer}, sgemm_square<8>),
    product("sgemm-lds", "The same in 8 x 8 blocks from 64 x 64 tiles shared in LDS", {&lds}, sgemm_lds),
};

}  // namespace
}  // namespace vliw5::workloads::sgemm_family
