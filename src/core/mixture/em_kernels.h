// The EM steps of a mixture, compiled once for each instruction set. With precision matrix P and
// deviation z from the mean, a row needs a Cholesky factor only of P's missing part:
//   z_missing = -P_mm^-1 P_mo z_o,   distance = z_o' P_oo z_o - z_o' P_om P_mm^-1 P_mo z_o.

#include "core/simd/vector_pairs.h"

namespace paired {

#include "core/linalg/lane_algebra.h"
#include "core/mixture/posterior_kernels.h"
#include "core/mixture/sparse_kernels.h"

// It leaves the missing deviations half solved.
INFILL_INLINE Closeness compare_dense(const MixtureShape& shape, Strip parameters, const Row& row,
                                      Strip work) {
  const int observed = row.observed;
  const int missing = shape.features - observed;
  const Strip precision = parameters.from(shape.precision());
  const Strip pulls = work.from(observed);
  const Strip factor = work.from(shape.features);
  Floats form{};
  for (int index = 0; index < observed; ++index) {
    const int feature = row.order[index];
    const Strip own = precision.from(feature * shape.features);
    const Floats deviation = row.values[feature] - parameters[feature];
    work.set(index, deviation);
    form += deviation * (own[feature] * deviation + 2.0F * ordered_product(own, row, work, index));
  }
  for (int index = 0; index < missing; ++index) {
    const Strip own = precision.from(row.order[observed + index] * shape.features);
    pulls.set(index, -ordered_product(own, row, work, observed));
    for (int other = 0; other <= index; ++other) {
      factor.set(triangle(index) + other, own[row.order[observed + other]]);
    }
  }
  const Floats log_constant = parameters[shape.log_constant()] + factorise(factor, missing);
  solve_lower(factor, pulls, missing);
  return {log_constant, maximum(form - dot(pulls, pulls, missing), Floats{})};
}

// The log of weight times density.
INFILL_INLINE Floats log_density(const MixtureShape& shape, Strip parameters, const Row& row,
                                 const Closeness& closeness) {
  Floats density = closeness.log_constant;
  for (int multinomial = 0; multinomial < row.multinomials; ++multinomial) {
    const int level = row.multinomial_levels[multinomial];
    if (level >= 0) density += parameters[shape.log_multinomials() + level];
  }
  const float power = (shape.degrees + static_cast<float>(row.observed)) / 2;
  return density - power * logarithm(1.0F + closeness.distance * (1 / shape.degrees));
}

void condition_row(const Mixture& mixture, const Row& row, BlockSet blocks, Posterior& posterior) {
  const MixtureShape shape = mixture.shape;
  const bool sparse = mixture.is_sparse(row);
  blocks &= every_block >> (64 - shape.blocks());
  for (BlockSet rest = blocks; rest != 0; rest &= rest - 1) {
    const int block = lowest_block(rest);
    for (int first = 0; first < block_lanes; first += lanes) {
      const Strip parameters(mixture.block(block), first);
      const Strip work(posterior.work_of(block), first);
      const Closeness closeness =
          sparse ? compare_sparse(shape, parameters, {mixture.covariance_block(block), first}, row,
                                  work)
                 : compare_dense(shape, parameters, row, work);
      store(posterior.distances[block].lane + first, closeness.distance);
      store(posterior.log_constants[block].lane + first, closeness.log_constant);
      store(posterior.responsibilities[block].lane + first,
            log_density(shape, parameters, row, closeness) * mixture.sharpness);
    }
  }
  normalise(shape.components, blocks, posterior);
  for (BlockSet rest = posterior.active; rest != 0; rest &= rest - 1) {
    for (int first = 0; first < block_lanes; first += lanes) {
      const Strip work(posterior.work_of(lowest_block(rest)), first);
      solve_upper(work.from(shape.features), work.from(sparse ? 0 : row.observed),
                  sparse ? row.observed : shape.features - row.observed);
    }
  }
}

INFILL_INLINE void accumulate_counts(const MixtureShape& shape, const Row& row,
                                     Floats responsibility, Floats weight, Strip statistics) {
  statistics.add(shape.count(), responsibility);
  statistics.add(shape.weight(), weight);
  for (int multinomial = 0; multinomial < row.multinomials; ++multinomial) {
    const int level = row.multinomial_levels[multinomial];
    if (level >= 0) statistics.add(shape.multinomials() + level, responsibility);
  }
}

INFILL_INLINE void accumulate_dense(const MixtureShape& shape, const Row& row,
                                    Floats responsibility, Floats weight, Strip work, Strip spare,
                                    Strip statistics) {
  const Strip scatter = statistics.from(shape.scatter());
  for (int index = 0; index < shape.features; ++index) spare.set(row.order[index], work[index]);
  for (int feature = 0; feature < shape.features; ++feature) {
    const Floats weighted = weight * spare[feature];
    const Strip own = scatter.from(triangle(feature));
    statistics.add(feature, weighted);
    for (int other = 0; other <= feature; ++other) own.add(other, weighted * spare[other]);
  }
  const std::uint8_t* missing = row.order + row.observed;
  for_each_inverse(work.from(shape.features), shape.features - row.observed, spare,
                   [&](int one, int two, Floats covariance) {
                     scatter.add(triangle(missing[one]) + missing[two],
                                 responsibility * covariance);
                   });
}

void accumulate_row(const Mixture& mixture, const Row& row, Posterior& posterior,
                    Entry* statistics) {
  const MixtureShape shape = mixture.shape;
  for (BlockSet rest = posterior.active; rest != 0; rest &= rest - 1) {
    const int block = lowest_block(rest);
    for (int first = 0; first < block_lanes; first += lanes) {
      const Floats responsibility = load(posterior.responsibilities[block].lane + first);
      // A Student-t component discounts the rows that lie far from it.
      const Floats weight = responsibility * (shape.degrees + static_cast<float>(row.observed)) /
                            (shape.degrees + load(posterior.distances[block].lane + first));
      const Strip work(posterior.work_of(block), first);
      const Strip spare(posterior.spare.data(), first);
      const Strip sums(statistics + block * shape.statistic_entries(), first);
      accumulate_counts(shape, row, responsibility, weight, sums);
      if (mixture.is_sparse(row)) {
        accumulate_sparse(shape, row, responsibility, weight, work, spare,
                          sums.from(shape.scores()));
      } else {
        accumulate_dense(shape, row, responsibility, weight, work, spare, sums);
      }
    }
  }
}

INFILL_INLINE void update_gaussians(const MixtureShape& shape, const Prior& prior, Strip statistics,
                                    Strip spare, Strip parameters, Strip covariances) {
  // Keeps the condition number within what single precision can invert.
  constexpr float jitter = 3e-5F;
  const Strip scatter = statistics.from(shape.scatter());
  const Floats per_weight = 1.0F / (statistics[shape.weight()] + 1e-3F);
  const Floats per_row = 1.0F / (statistics[shape.count()] + prior.rows);
  for (int feature = 0; feature < shape.features; ++feature) {
    const Floats step = statistics[feature] * per_weight;
    parameters.add(feature, step);
    for (int other = 0; other <= feature; ++other) {
      const int index = triangle(feature) + other;
      const Floats centred = scatter[index] - step * statistics[other];
      const Floats covariance = (centred + prior.rows * prior.covariance[index]) * per_row;
      scatter.set(index,
                  other < feature ? covariance : maximum(covariance * (1 + jitter), splat(1e-7F)));
      covariances.set(index, scatter[index]);
    }
  }
  const Floats log_weight = logarithm(statistics[shape.count()] + 0.5F);
  covariances.set(triangle(shape.features), log_weight);
  parameters.set(shape.log_constant(), factorise(scatter, shape.features) + log_weight);
  const Strip precision = parameters.from(shape.precision());
  for_each_inverse(scatter, shape.features, spare, [&](int one, int two, Floats value) {
    precision.set(one * shape.features + two, value);
    precision.set(two * shape.features + one, value);
  });
}

INFILL_INLINE void update_multinomial(const float* frequencies, int levels, float prior_rows,
                                      Strip counts, Strip log_probabilities) {
  Floats total = splat(prior_rows);
  for (int level = 0; level < levels; ++level) total += counts[level];
  for (int level = 0; level < levels; ++level) {
    log_probabilities.set(level,
                          logarithm((counts[level] + prior_rows * frequencies[level]) / total));
  }
}

void update_mixture(const MixtureShape& shape, const Prior& prior, const MixtureEncoding& encoding,
                    Entry* statistics, Entry* parameters, Entry* covariances) {
  AlignedVector<Entry> spare(2 * static_cast<std::size_t>(triangle(shape.features)));
  for (int block = 0; block < shape.blocks(); ++block) {
    for (int first = 0; first < block_lanes; first += lanes) {
      const Strip sums(statistics + block * shape.statistic_entries(), first);
      const Strip own(parameters + block * shape.parameter_entries(), first);
      const Strip covariance(covariances + block * shape.covariance_entries(), first);
      add_sparse_sums(shape, covariance, {spare.data(), first}, sums);
      update_gaussians(shape, prior, sums, {spare.data(), first}, own, covariance);
      for (const EncodedColumn& column : encoding.columns) {
        if (!column.is_multinomial()) continue;
        update_multinomial(&encoding.frequencies[column.first_level], column.levels,
                           prior.dirichlet_rows,
                           sums.from(shape.multinomials() + column.first_multinomial_level),
                           own.from(shape.log_multinomials() + column.first_multinomial_level));
      }
    }
  }
  std::fill_n(statistics, shape.blocks() * shape.statistic_entries(), Entry{});
}

// Each component's guess is unwarped and held in range before they are averaged, so that one
// that extrapolates wildly does little harm.
INFILL_INLINE Floats in_own_units(const EncodedColumn& column, Floats feature) {
  const Warp& warp = column.warp;
  if (warp.spread != 0) {
    const Floats power =
        exponential(feature * static_cast<float>(warp.scale) + static_cast<float>(warp.shift));
    feature = static_cast<float>(warp.centre) +
              static_cast<float>(warp.spread / 2) * (power - 1.0F / power);
  }
  return minimum(maximum(feature, splat(static_cast<float>(column.smallest))),
                 splat(static_cast<float>(column.largest)));
}

void expect_in_mixture(const Mixture& mixture, const EncodedColumn& column, int position,
                       Posterior& posterior, float* expected) {
  const int count = column.is_multinomial() ? column.levels : column.features;
  const int log_probabilities = mixture.shape.log_multinomials() + column.first_multinomial_level;
  for (int index = 0; index < count; ++index) {
    Floats total{};
    for (BlockSet rest = posterior.active; rest != 0; rest &= rest - 1) {
      const int block = lowest_block(rest);
      for (int first = 0; first < block_lanes; first += lanes) {
        const Strip parameters(mixture.block(block), first);
        const Strip work(posterior.work_of(block), first);
        Floats value = column.is_multinomial()
                           ? exponential(parameters[log_probabilities + index])
                           : parameters[column.first_feature + index] + work[position + index];
        if (column.levels == 0) value = in_own_units(column, value);
        total += value * load(posterior.responsibilities[block].lane + first);
      }
    }
    expected[index] = sum(total) / static_cast<float>(mixture.shape.starts());
  }
}

}  // namespace paired
