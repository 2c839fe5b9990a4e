#pragma once

#include <Rcpp.h>

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/table.h"

// Conversions between R's objects and the core's. R/run.R and R/table.R describe the lists.
namespace infill {

template <typename Value>
Value field(const Rcpp::List& list, const char* name) {
  return Rcpp::as<Value>(list[name]);
}

// Views of R's memory, valid while the argument lives.
Table as_table(const Rcpp::List& table);
Span<std::uint8_t> as_bytes(SEXP raw);
std::vector<Span<std::uint8_t>> as_blocks(SEXP list);

// A count that a fit held, where no check of the user's arguments vouches for it any more.
int stored_count(const Rcpp::List& list, const char* name, int least, int most);

// The Context answers Ctrl-C and reports progress through `run$report`.
Context as_context(const Rcpp::List& run);
Random as_random(double seed);
std::vector<Random> as_streams(const std::vector<double>& seeds);
Random run_random(const Rcpp::List& run);

// R's matrices have a row for each member of the batch, and the core's a row for each feature.
Matrix as_batch(const Rcpp::NumericMatrix& values);
Rcpp::NumericMatrix wrap_batch(MatrixView batch);

Fills as_fills(const Rcpp::List& given, const Table& table);
Rcpp::List wrap_fills(const Fills& fills);
Rcpp::List wrap_each(const std::vector<Fills>& each);
Rcpp::RawVector wrap_bytes(const Bytes& bytes);
// A list of raw vectors. Frees each block once R has its copy.
Rcpp::List wrap_blocks(std::vector<Bytes>& blocks);

}  // namespace infill
