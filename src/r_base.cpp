#include <string>
#include <vector>

#include "core/base/format_1.h"
#include "r_convert.h"

// `blocks` and the result are lists of raw vectors.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_migrate_format_1(SEXP blocks, const std::string& kind) {
  std::vector<infill::Bytes> migrated = infill::migrate_format_1(kind, infill::as_blocks(blocks));
  return infill::wrap_blocks(migrated);
}

// Seeds of independent streams, one for each key. 52 bits, so that a double holds them exactly.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector derive_seeds(double seed, const Rcpp::IntegerVector& keys) {
  const infill::Random random = infill::as_random(seed);
  Rcpp::NumericVector seeds(keys.size());
  for (R_xlen_t index = 0; index < keys.size(); ++index) {
    seeds[index] = static_cast<double>(random.stream(keys[index]).bits() >> 12U);
  }
  return seeds;
}

// Lets R code draw from a seed without touching the global stream.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector draw_uniform(double count, double seed) {
  infill::Random random = infill::as_random(seed);
  Rcpp::NumericVector draws(static_cast<R_xlen_t>(count));
  for (double& draw : draws) draw = random.uniform();
  return draws;
}
