// Small dense algebra with one matrix a vector lane. Part of mixture_kernels.h, so it is compiled
// once for each instruction set. Triangles are stored row after row.

// An array of entries seen as vectors: the lanes from `first` on of each.
class Strip {
 public:
  Strip(const Entry* entries, int first) : entries_(const_cast<Entry*>(entries)), first_(first) {}

  INFILL_INLINE Floats operator[](int index) const { return load(entries_[index].lane + first_); }
  INFILL_INLINE void set(int index, Floats value) const {
    store(entries_[index].lane + first_, value);
  }
  INFILL_INLINE void add(int index, Floats value) const { set(index, (*this)[index] + value); }
  INFILL_INLINE Strip from(int index) const { return {entries_ + index, first_}; }

 private:
  Entry* entries_;
  int first_;
};

INFILL_INLINE Floats dot(Strip first, Strip second, int count) {
  Floats total{};
  for (int index = 0; index < count; ++index) total += first[index] * second[index];
  return total;
}

// Replaces a triangle by its Cholesky factor, with the diagonal inverted. Returns minus half the
// log determinant.
INFILL_INLINE Floats factorise(Strip matrix, int size) {
  Floats log_total{};
  Floats product = splat(1.0F);
  for (int row = 0; row < size; ++row) {
    const Strip own = matrix.from(triangle(row));
    Floats pivot = own[row];
    // Rounding can push the pivot of a near copy below zero.
    const Floats least = pivot * 1e-6F;
    for (int column = 0; column < row; ++column) {
      const Strip other = matrix.from(triangle(column));
      const Floats value = (own[column] - dot(own, other, column)) * other[column];
      own.set(column, value);
      pivot -= value * value;
    }
    own.set(row, 1.0F / square_root(maximum(pivot, least)));
    product *= own[row];
    // A few pivots share one logarithm; many more could leave the range of a float.
    if (row % 6 == 5 || row == size - 1) {
      log_total += logarithm(product);
      product = splat(1.0F);
    }
  }
  return log_total;
}

// Solves L x = values in place.
INFILL_INLINE void solve_lower(Strip factor, Strip values, int size) {
  for (int row = 0; row < size; ++row) {
    const Strip own = factor.from(triangle(row));
    values.set(row, (values[row] - dot(own, values, row)) * own[row]);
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
