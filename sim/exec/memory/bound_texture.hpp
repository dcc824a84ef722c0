#pragma once

#include <array>

#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {

// The two texels of a filter along one axis.
struct TexelPair {
  std::array<Lanes, 2> texel{};
  Lanes weight{};
  std::array<LaneMask, 2> in_border{};
};

// A texture with its sampler, as one fetch sees them: which texels the fetch's coordinates pick along each axis.
class BoundTexture {
 public:
  // Faults if the texture is not bound.
  BoundTexture(const Transfer& transfer, const isa::FetchInstruction& fetch);

  const Lanes& source(int i) const { return transfer_.read(fetch_.src_gpr, fetch_.src_rel, fetch_.src_sel[i]); }
  Axis axis(int i) const;
  bool is_sampled(int i) const;
  // Gives the lanes that lay outside the image.
  LaneMask nearest(Lanes& out, int i) const;
  TexelPair pair(int i) const;
  Lanes slices() const;

  int number;
  const Image* image;
  Sampler sampler;
  bool has_z = false;
  int slice_axis = -1;  // Of an array.

 private:
  uint32_t size(int i) const { return std::array{image->width, image->height, image->depth}[i]; }
  bool has_border(int i) const { return sampler.addressing == isa::Addressing::border && is_sampled(i); }
  void mirror(Lanes& coordinate, Axis& along) const;

  const Transfer& transfer_;
  const isa::FetchInstruction& fetch_;
};

}  // namespace vliw5::exec
