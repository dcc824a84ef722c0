#include "frontend_spirv/emit/number.hpp"

namespace vliw5::spirv {
namespace {

Numbers without(const Numbers& matrix, size_t column, size_t row) {
  Numbers smaller;
  for (size_t c = 0; c < matrix.size(); ++c) {
    Numbers kept;
    for (size_t r = 0; r < matrix.size(); ++r)
      if (r != row) kept.push_back(matrix[c][r]);
    if (c != column) smaller.push_back(joined(kept));
  }
  return smaller;
}

Number cofactor(const Numbers& matrix, size_t column, size_t row) {
  if (matrix.size() == 1) return matrix[0].constant(1);
  const Number minor = determinant(without(matrix, column, row));
  return (column + row) % 2 == 0 ? minor : -minor;
}

}  // namespace

Numbers transposed(const Numbers& matrix) {
  Numbers rows;
  for (size_t r = 0; r < matrix[0].size(); ++r)
    rows.push_back(each_of(matrix, [&](const Number& column) { return column[r]; }));
  return rows;
}

Number combination(const Numbers& matrix, const Number& weights) {
  Number sum = matrix[0] * weights[0];
  for (size_t c = 1; c < matrix.size(); ++c) sum = multiply_add(matrix[c], weights[c], sum);
  return sum;
}

// The compiler shares the minors that repeat.
Number determinant(const Numbers& matrix) {
  if (matrix.size() == 1) return matrix[0][0];
  Number sum = matrix[0][0] * cofactor(matrix, 0, 0);
  for (size_t r = 1; r < matrix.size(); ++r) sum = sum + matrix[0][r] * cofactor(matrix, 0, r);
  return sum;
}

Number inverse(const Numbers& matrix) {
  const Number scale = matrix[0].constant(1) / determinant(matrix);
  Numbers adjugate;
  for (size_t c = 0; c < matrix.size(); ++c)
    for (size_t r = 0; r < matrix.size(); ++r) adjugate.push_back(cofactor(matrix, r, c));
  return joined(adjugate) * scale;
}

}  // namespace vliw5::spirv
