// Leave-one-out guesses, compiled once for each instruction set. Let z be a row's deviation from a
// component, Q the precision matrix of its observed features and g = Q z. Without the features J,
//   z_J - E z_J = Q_JJ^-1 g_J,   and the distance falls by g_J' Q_JJ^-1 g_J.
// The row added a z z' to the covariance, so with leverage h = a z' Q z, forgetting it turns g into
// g / (1 - h) and Q into Q + a g g' / (1 - h).

#include "core/simd/vector_pairs.h"

namespace paired {

#include "core/linalg/lane_algebra.h"
#include "core/mixture/posterior_kernels.h"

// The parts of one vector of components.
struct Lanes {
  INFILL_INLINE Lanes(RowState& state, int block, int first)
      : parameters(state.mixture.block(block), first),
        work(state.with.work_of(block), first),
        counts(state.counts_of(block), first),
        terms(state.terms_of(block), first) {}

  Strip parameters;
  Strip work;
  Strip counts;
  Strip terms;
};

// The weight of a level among those of its multinomial, in components that forget the row.
INFILL_INLINE Floats level_weight(const RowState& state, const Lanes& own,
                                  const EncodedColumn& column, int level, bool is_rows_own) {
  const Floats count = own.counts[Influence::levels + column.first_multinomial_level + level];
  const float prior =
      state.influence.dirichlet_rows * state.encoding.frequencies[column.first_level + level];
  return (is_rows_own ? maximum(count - own.terms[responsibility], Floats{}) : count) + prior;
}

INFILL_INLINE Floats total_weight(const RowState& state, const Lanes& own,
                                  const EncodedColumn& column, int rows_level) {
  Floats total{};
  for (int level = 0; level < column.levels; ++level) {
    total += level_weight(state, own, column, level, level == rows_level);
  }
  return total;
}

INFILL_INLINE void forget_in_lanes(RowState& state, int block, int first) {
  constexpr float most_leverage = 0.95F;
  const Lanes own(state, block, first);
  const MixtureShape& shape = state.mixture.shape;
  const Floats share = load(state.with.responsibilities[block].lane + first) * state.learned;
  const Floats distance = load(state.with.distances[block].lane + first);
  const Floats weight =
      share * (shape.degrees + static_cast<float>(state.row.observed)) / (shape.degrees + distance);
  const Floats rows = own.counts[Influence::rows];
  const Floats others = maximum(rows - share, Floats{});
  const Floats total = own.counts[Influence::weights] + 1e-3F;
  // The mean moves away from the row, which stretches its deviation.
  const Floats stretching = total / maximum(total - weight, total / 2);
  const Floats leverage = minimum(
      weight * stretching * distance / (rows + state.influence.prior_rows), splat(most_leverage));
  const Floats inflation = 1.0F / (1.0F - leverage);
  own.terms.set(responsibility, share);
  own.terms.set(pull_factor, stretching * inflation);
  own.terms.set(precision_factor, leverage * inflation / (distance + 1e-12F));
  own.terms.set(far, stretching * stretching * inflation * distance);
  Floats constant = load(state.with.log_constants[block].lane + first) + logarithm(inflation) / 2 +
                    logarithm((others + 0.5F) / (rows + 0.5F));
  int multinomial = 0;
  for (const EncodedColumn& column : state.encoding.columns) {
    if (!column.is_multinomial()) continue;
    const int level = state.row.multinomial_levels[multinomial] - column.first_multinomial_level;
    if (level >= 0) {
      const Floats term = logarithm(level_weight(state, own, column, level, true) /
                                    total_weight(state, own, column, level));
      own.terms.set(multinomial_terms + multinomial, term);
      constant += term;
    }
    ++multinomial;
  }
  own.terms.set(log_constant, constant);
}

// After condition(): the terms of each active block, as if it had not learned from the row.
void forget_row(RowState& state) {
  for (BlockSet rest = state.with.active; rest != 0; rest &= rest - 1) {
    for (int first = 0; first < block_lanes; first += lanes) {
      forget_in_lanes(state, lowest_block(rest), first);
    }
  }
}

INFILL_INLINE Floats log_kernel(const MixtureShape& shape, int observed, Floats distance) {
  return -(shape.degrees + static_cast<float>(observed)) / 2 *
         logarithm(1.0F + maximum(distance, Floats{}) * (1 / shape.degrees));
}

// Gives the log density of the row without `count` features from `position` on, and puts their
// expected deviations in `expected`.
INFILL_INLINE Floats leave_out_features(RowState& state, const Lanes& own, int first, int position,
                                        int count, Strip expected) {
  const Row& row = state.row;
  const int features = state.mixture.shape.features;
  const int missing = features - row.observed;
  const Strip pulls(state.scratch.data(), first);
  const Strip block = pulls.from(count);
  const Strip reaches = block.from(triangle(count));
  for (int index = 0; index < count; ++index) {
    const Strip precision = own.parameters.from(state.mixture.shape.precision() +
                                                row.order[position + index] * features);
    pulls.set(index, ordered_product(precision, row, own.work, features));
    const Strip reach = reaches.from(index * missing);
    for (int gap = 0; gap < missing; ++gap)
      reach.set(gap, precision[row.order[row.observed + gap]]);
    solve_lower(own.work.from(features), reach, missing);
    for (int other = 0; other <= index; ++other) {
      const Floats whole = precision[row.order[position + other]];
      Floats entry = whole - dot(reach, reaches.from(other * missing), missing);
      // Rounding can leave nothing of a feature whose near copy is missing.
      if (other == index) entry = maximum(entry, whole * 1e-6F);
      block.set(triangle(index) + other,
                entry + own.terms[precision_factor] * pulls[index] * pulls[other]);
    }
  }
  const Floats constant = own.terms[log_constant] + factorise(block, count);
  for (int index = 0; index < count; ++index)
    pulls.set(index, pulls[index] * own.terms[pull_factor]);
  solve_lower(block, pulls, count);
  const Floats distance = own.terms[far] - dot(pulls, pulls, count);
  solve_upper(block, pulls, count);
  for (int index = 0; index < count; ++index) {
    expected.set(index, own.work[position + index] - pulls[index]);
  }
  return constant + log_kernel(state.mixture.shape, row.observed - count, distance);
}

// Makes `state.without` the posterior of a row whose gap in `column` has position 0. The observed
// cell is at `position` among the row's features, or else among its multinomials.
void leave_out_cell(RowState& state, const EncodedColumn& column, int position) {
  for (BlockSet rest = state.with.active; rest != 0; rest &= rest - 1) {
    const int block = lowest_block(rest);
    for (int first = 0; first < block_lanes; first += lanes) {
      const Lanes own(state, block, first);
      const Floats density =
          column.is_multinomial()
              ? own.terms[log_constant] - own.terms[multinomial_terms + position] +
                    log_kernel(state.mixture.shape, state.row.observed, own.terms[far])
              : leave_out_features(state, own, first, position, column.features,
                                   {state.without.work_of(block), first});
      store(state.without.responsibilities[block].lane + first, density);
    }
  }
  normalise(state.mixture.shape.components, state.with.active, state.without);
}

// After leave_out_cell(): the probabilities of the levels of a multinomial.
void expect_forgotten_levels(RowState& state, const EncodedColumn& column, int rows_level,
                             float* expected) {
  const Strip totals(state.scratch.data(), 0);
  for (int level = 0; level < column.levels; ++level) totals.set(level, Floats{});
  for (BlockSet rest = state.without.active; rest != 0; rest &= rest - 1) {
    const int block = lowest_block(rest);
    for (int first = 0; first < block_lanes; first += lanes) {
      const Lanes own(state, block, first);
      const Floats unit = load(state.without.responsibilities[block].lane + first) /
                          total_weight(state, own, column, rows_level);
      for (int level = 0; level < column.levels; ++level) {
        totals.add(level, unit * level_weight(state, own, column, level, level == rows_level));
      }
    }
  }
  for (int level = 0; level < column.levels; ++level) {
    expected[level] = sum(totals[level]) / static_cast<float>(state.mixture.shape.starts());
  }
}

}  // namespace paired
