// EM on rows with fewer observed features than missing ones. Part of em_kernels.h. With
// covariance C, and K the inverse of its observed part padded with zeros, a row's score is u = K z.
// Then
//   expected deviation = C u,   its conditional covariance = C - C K C.
// So rows add u and u u' - K on their observed features alone, and C multiplies the sums once a
// step.

// How a row's observed features sit in a component.
struct Closeness {
  Floats log_constant;  // of the weight, and of the density of those features
  Floats distance;      // squared Mahalanobis
};

// It leaves the scores half solved.
INFILL_INLINE Closeness compare_sparse(const MixtureShape& shape, Strip means, Strip covariance,
                                       const Row& row, Strip work) {
  const Strip factor = work.from(shape.features);
  for (int index = 0; index < row.observed; ++index) {
    const int feature = row.order[index];
    work.set(index, row.values[feature] - means[feature]);
    for (int other = 0; other <= index; ++other) {
      factor.set(triangle(index) + other, covariance[triangle(feature) + row.order[other]]);
    }
  }
  const Floats log_constant =
      covariance[triangle(shape.features)] + factorise(factor, row.observed);
  solve_lower(factor, work, row.observed);
  return {log_constant, dot(work, work, row.observed)};
}

INFILL_INLINE void accumulate_sparse(const MixtureShape& shape, const Row& row,
                                     Floats responsibility, Floats weight, Strip work, Strip spare,
                                     Strip scores) {
  const Strip products = scores.from(shape.scatter());
  scores.add(shape.count(), responsibility);
  for (int index = 0; index < row.observed; ++index) {
    scores.add(row.order[index], weight * work[index]);
  }
  for_each_inverse(work.from(shape.features), row.observed, spare,
                   [&](int one, int two, Floats inverse) {
                     products.add(triangle(row.order[one]) + row.order[two],
                                  weight * work[one] * work[two] - responsibility * inverse);
                   });
}

// The product of a vector and one row of a symmetric matrix that is stored as a triangle.
INFILL_INLINE Floats row_product(Strip matrix, int row, int size, Strip vector) {
  Floats before{};
  Floats after{};
  for (int index = 0; index < row; ++index) before += matrix[triangle(row) + index] * vector[index];
  for (int index = row; index < size; ++index)
    after += matrix[triangle(index) + row] * vector[index];
  return before + after;
}

// Turns the sums of scores into sums of deviations, and adds those to the statistics.
INFILL_INLINE void add_sparse_sums(const MixtureShape& shape, Strip covariance, Strip spare,
                                   Strip statistics) {
  const Strip scores = statistics.from(shape.scores());
  const Floats rows = scores[shape.count()];
  if (less_bits(Floats{}, rows) == 0) return;
  const int features = shape.features;
  const Strip scatter = statistics.from(shape.scatter());
  const Strip column = spare;
  const Strip pulled = spare.from(features);
  for (int feature = 0; feature < features; ++feature) {
    statistics.add(feature, row_product(covariance, feature, features, scores));
    for (int other = 0; other < features; ++other) {
      column.set(other, covariance[symmetric_index(feature, other)]);
    }
    for (int other = 0; other < features; ++other) {
      pulled.set(other, row_product(scores.from(shape.scatter()), other, features, column));
    }
    // Half comes from each side of the diagonal. Rounding in one side alone would swamp the
    // variance between near copies.
    for (int other = 0; other < features; ++other) {
      const Floats sum = row_product(covariance, other, features, pulled) + rows * column[other];
      scatter.add(symmetric_index(feature, other), other == feature ? sum : 0.5F * sum);
    }
  }
}
