// Numbers of nearly twice the precision, each the sum of a head and a small tail (Dekker, 1971).

typedef struct {
  real head, tail;
} Sum;

HELPER Sum exactly(real x) { return (Sum){x, 0}; }
HELPER real rounded(Sum x) { return x.head + x.tail; }

// Exact if `large` is the larger, or is a multiple of the last place of `small`.
HELPER Sum ordered_sum(real large, real small) {
  const real head = large + small;
  return (Sum){head, small - (head - large)};
}

HELPER Sum add_ordered(Sum large, Sum small) {
  const Sum heads = ordered_sum(large.head, small.head);
  return ordered_sum(heads.head, heads.tail + (large.tail + small.tail));
}

HELPER real upper_half(real x) { return as_real(bits_of(x) & -((signed_bits)1 << (DIGITS + 1) / 2)); }

// z - x y, where the two nearly cancel. Products of halves need no fused multiply-add to be exact.
HELPER real residual(real z, real x, real y) {
  if (has_fma()) return __builtin_elementwise_fma(-x, y, z);
  const real x_upper = upper_half(x), x_lower = x - x_upper;
  const real y_upper = upper_half(y), y_lower = y - y_upper;
  return mad(-x_lower, y_lower, mad(-x_lower, y_upper, mad(-x_upper, y_lower, mad(-x_upper, y_upper, z))));
}

HELPER Sum product(real x, real y) { return (Sum){x * y, -residual(x * y, x, y)}; }

HELPER Sum product(Sum x, real y) {
  const Sum heads = product(x.head, y);
  return (Sum){heads.head, mad(x.tail, y, heads.tail)};
}

HELPER Sum product(Sum x, Sum y) {
  const Sum most = product(x, y.head);
  return (Sum){most.head, mad(x.head, y.tail, most.tail)};
}

// For y within a float's range.
HELPER Sum quotient(Sum x, Sum y) {
  const real head = quotient(x.head, y.head);
  return (Sum){head, mad(-head, y.tail, residual(x.head, head, y.head) + x.tail) * rough_reciprocal(y.head)};
}
