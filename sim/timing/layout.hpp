#pragma once

#include <cstdint>

#include "sim/config/config.hpp"
#include "sim/exec/bindings.hpp"

namespace vliw5::timing {

// Where an image's texels lie in device memory, as AMD's address library has it.
//
// A tile of 8 x 8 texels lies in one bank of one channel. A macro tile has one tile in each bank of each channel, and
// macro tiles go by rows. An image that is smaller than one has no bits for channel or bank, so its tiles go by rows.
struct Layout {
  static constexpr int tile_shift = 3;
  static constexpr int run_shift = 8;  // Channels take turns every 256 bytes.

  bool tiled = false;
  int texel_shift = 0;  // A texel takes a power of two of bytes.
  uint32_t pitch = 0;   // Macro tiles or texels in a row.
  uint32_t rows = 0;    // Of the same.

  int channel_bits = 0, bank_bits = 0;
  int width_shift = 0, height_shift = 0;   // Of a macro tile, in tiles.
  int bank_x_shift = 0, bank_y_shift = 0;  // The bits of a tile's column and row below those that choose its bank.

  Layout(const exec::Image& image, const config::Config& config);

  // Padding included: the next buffer's address must be at least this far on.
  uint64_t bytes() const;

 private:
  void choose_macro_tile(const config::Config& config);
};

}  // namespace vliw5::timing
