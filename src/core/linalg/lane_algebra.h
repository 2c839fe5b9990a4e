// Small dense algebra with one matrix a vector lane, for files of kernels to include. Triangles are
// stored row after row, and a factor holds the inverse of its diagonal.

// Vectors that lie `stride` floats apart.
class Strip {
 public:
  INFILL_INLINE Strip(const float* values, std::ptrdiff_t stride)
      : values_(const_cast<float*>(values)), stride_(stride) {}
  // The lanes from `first` on of each entry, which holds an array `lane`.
  template <typename Entry, typename = decltype(Entry::lane)>
  INFILL_INLINE Strip(const Entry* entries, int first)
      : Strip(entries->lane + first, sizeof(Entry) / sizeof(float)) {}

  INFILL_INLINE Floats operator[](int index) const { return load(values_ + index * stride_); }
  INFILL_INLINE void set(int index, Floats value) const { store(values_ + index * stride_, value); }
  INFILL_INLINE void add(int index, Floats value) const { set(index, (*this)[index] + value); }
  INFILL_INLINE Strip from(int index) const { return {values_ + index * stride_, stride_}; }

 private:
  float* values_;
  std::ptrdiff_t stride_;
};

// Long sums take two chains, so that one addition need not wait for the last.
enum class Sums { are_short, are_long };

template <Sums sums = Sums::are_short>
INFILL_INLINE Floats dot(Strip first, Strip second, int count) {
  Floats even{};
  Floats odd{};
  int index = 0;
  for (; sums == Sums::are_long && index + 1 < count; index += 2) {
    even += first[index] * second[index];
    odd += first[index + 1] * second[index + 1];
  }
  for (; index < count; ++index) even += first[index] * second[index];
  return sums == Sums::are_long ? even + odd : even;
}

// Puts one row of the Cholesky factor in place, but for its diagonal, and gives the pivot.
template <Sums sums = Sums::are_short>
INFILL_INLINE Floats eliminate_row(Strip matrix, int row) {
  const Strip own = matrix.from(triangle(row));
  Floats pivot = own[row];
  for (int column = 0; column < row; ++column) {
    const Strip other = matrix.from(triangle(column));
    const Floats value = (own[column] - dot<sums>(own, other, column)) * other[column];
    own.set(column, value);
    pivot -= value * value;
  }
  return sums == Sums::are_long ? own[row] - dot<sums>(own, own, row) : pivot;
}

// Replaces a triangle by its Cholesky factor. Returns minus half the log determinant.
INFILL_INLINE Floats factorise(Strip matrix, int size) {
  Floats log_total{};
  Floats product = splat(1.0F);
  for (int row = 0; row < size; ++row) {
    const int diagonal = triangle(row) + row;
    // Rounding can push the pivot of a near copy below zero.
    const Floats least = matrix[diagonal] * 1e-6F;
    matrix.set(diagonal, 1.0F / square_root(maximum(eliminate_row(matrix, row), least)));
    product *= matrix[diagonal];
    // A few pivots share one logarithm; many more could leave the range of a float.
    if (row % 6 == 5 || row == size - 1) {
      log_total += logarithm(product);
      product = splat(1.0F);
    }
  }
  return log_total;
}

// Solves L x = values in place.
template <Sums sums = Sums::are_short>
INFILL_INLINE void solve_lower(Strip factor, Strip values, int size) {
  for (int row = 0; row < size; ++row) {
    const Strip own = factor.from(triangle(row));
    values.set(row, (values[row] - dot<sums>(own, values, row)) * own[row]);
  }
}

// Solves L' x = values in place.
INFILL_INLINE void solve_upper(Strip factor, Strip values, int size) {
  for (int row = size - 1; row >= 0; --row) {
    const Strip own = factor.from(triangle(row));
    const Floats value = values[row] * own[row];
    values.set(row, value);
    for (int column = 0; column < row; ++column) values.add(column, -value * own[column]);
  }
}

// Calls use(row, column, value) for the lower triangle of (L L')^-1. `spare` takes the inverse
// of L, column after column.
template <typename Use>
INFILL_INLINE void for_each_inverse(Strip factor, int size, Strip spare, const Use& use) {
  const auto from_diagonal = [&](int column) { return triangle(size) - triangle(size - column); };
  for (int column = 0; column < size; ++column) {
    spare.set(from_diagonal(column), factor[triangle(column) + column]);
  }
  for (int row = 1; row < size; ++row) {
    const Strip own = factor.from(triangle(row));
    for (int column = 0; column < row; ++column) {
      const Strip inverse = spare.from(from_diagonal(column));
      inverse.set(row - column, -dot(own.from(column), inverse, row - column) * own[row]);
    }
  }
  for (int row = 0; row < size; ++row) {
    const Strip own = spare.from(from_diagonal(row));
    for (int column = 0; column <= row; ++column) {
      use(row, column, dot(own, spare.from(from_diagonal(column) + row - column), size - row));
    }
  }
}
