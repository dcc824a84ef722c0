#pragma once

#include "frontend_spirv/emit/context.hpp"

namespace vliw5::spirv {

using Matrix = Numbers;  // Its columns.

Matrix columns_of(Context& context, Id value);
Matrix transposed(const Matrix& matrix);
// The sum of the columns, each times its weight.
Number combination(const Matrix& matrix, const Number& weights);
Number determinant(const Matrix& matrix);
Number inverse(const Matrix& matrix);

Number each_column(const Matrix& matrix, auto operation) {
  Numbers results;
  for (const Number& column : matrix) results.push_back(operation(column));
  return joined(results);
}

}  // namespace vliw5::spirv
