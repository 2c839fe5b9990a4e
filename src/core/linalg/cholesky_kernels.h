// Compiled once for each instruction set: see core/simd/for_each_target.h.

INFILL_INLINE double total(Doubles vector) {
  double result = 0;
  INFILL_UNROLL
  for (int lane = 0; lane < double_lanes; ++lane) result += vector[lane];
  return result;
}

INFILL_INLINE double inner_product(const double* first, const double* second, int count) {
  double result = 0;
  int index = 0;
  if (count >= double_lanes) {
    Doubles even{};
    Doubles odd{};
    for (; index + 2 * double_lanes <= count; index += 2 * double_lanes) {
      even += load(first + index) * load(second + index);
      odd += load(first + index + double_lanes) * load(second + index + double_lanes);
    }
    if (index + double_lanes <= count) {
      even += load(first + index) * load(second + index);
      index += double_lanes;
    }
    result = total(even + odd);
  }
  for (; index < count; ++index) result += first[index] * second[index];
  return result;
}

// target += weight * source
INFILL_INLINE void add_scaled(const double* source, double weight, int count, double* target) {
  int index = 0;
  for (; index + double_lanes <= count; index += double_lanes) {
    store(target + index, load(target + index) + weight * load(source + index));
  }
  for (; index < count; ++index) target[index] += weight * source[index];
}

// Forward substitution through rows `first` to `last` - 1 of L. `values` starts at row `first`.
inline void solve_lower(const double* lower, const std::size_t* places, const int* starts,
                        const double* inverse_diagonal, int first, int last, double* values) {
  for (int row = first; row < last; ++row) {
    const int start = starts[row] > first ? starts[row] : first;
    const double known = inner_product(lower + places[row] + (start - starts[row]),
                                       values + (start - first), row - start);
    values[row - first] = (values[row - first] - known) * inverse_diagonal[row];
  }
}
