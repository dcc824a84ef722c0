#include "sim/timing/layout.hpp"

#include <algorithm>
#include <bit>

namespace vliw5::timing {
namespace {

int bits_for(int count, int most) { return std::bit_width(static_cast<unsigned>(std::min(count, most))) - 1; }

}  // namespace

Layout::Layout(const exec::Image& image, const config::Config& config)
    : texel_shift(static_cast<int>(std::bit_width(image.texel_bytes() - 1))),
      pitch(image.pitch()),
      rows(image.height * image.depth) {
  tiled = config.texture.layout == config::ImageLayout::tiled && rows > 1 && !image.linear;
  if (!tiled) return;
  choose_macro_tile(config);
  pitch = ((pitch - 1) >> (tile_shift + width_shift)) + 1;
  rows = ((rows - 1) >> (tile_shift + height_shift)) + 1;
}

// Evergreen's has the channels across and the banks down, and the earlier chips' the other way round.
void Layout::choose_macro_tile(const config::Config& config) {
  const bool channels_across = config.isa.generation >= isa::Generation::evergreen;
  const int channels = bits_for(config.dram.channels, 16),
            banks = bits_for(config.dram.banks, channels_across ? 16 : 8);
  const int across = channels_across ? channels : banks, down = channels_across ? banks : channels;
  if (pitch >> (tile_shift + across) == 0 || rows >> (tile_shift + down) == 0) return;
  channel_bits = channels;
  bank_bits = banks;
  width_shift = across;
  height_shift = down;
  (channels_across ? bank_x_shift : bank_y_shift) = channels;
}

uint64_t Layout::bytes() const {
  if (!tiled) return uint64_t{pitch} * rows << texel_shift;
  const uint64_t in_each_bank = uint64_t{pitch} * rows << (2 * tile_shift + texel_shift);
  const uint64_t runs = ((in_each_bank - 1) >> run_shift) + 1;
  return runs << (run_shift + channel_bits + bank_bits);
}

}  // namespace vliw5::timing
