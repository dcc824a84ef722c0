#pragma once

#include <cstdint>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads {

// The operands and the check of C = A'B, of the job's size, padded with zeros to whole blocks.
class MatrixProduct {
 public:
  // Floats are small integers, whose sums are exact on every chip. Doubles use all their bits.
  MatrixProduct(Job& job, DType dtype, uint32_t block);

  uint32_t order() const { return order_; }  // With the padding.
  uint32_t texels() const;                   // Of 128 bits, in a row.
  Array a_texture() const { return a_.viewed_as(a_.dtype(), {order_, texels(), order_ / texels()}); }
  Array b_texture() const { return b_.viewed_as(b_.dtype(), a_texture().shape()); }

  // Runs a kernel whose pixels each write a block of `rows` rows to eight outputs, row by row, and returns C.
  Array run_in_pixel_blocks(const Kernel& kernel, uint32_t rows) const;
  // Also keeps "a", "b" and "c".
  void check(const Array& c) const;

 private:
  Job& job_;
  uint32_t order_;
  Array a_, b_;
};

}  // namespace vliw5::workloads
