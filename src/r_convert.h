#pragma once

#include <Rcpp.h>

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/context.h"
#include "core/base/random.h"
#include "core/base/table.h"

// Conversions between R's objects and the core's. R/run.R and R/table.R describe the lists.
namespace infill {

template <typename Value>
Value field(const Rcpp::List& list, const char* name) {
  return Rcpp::as<Value>(list[name]);
}

// Views of R's memory, valid while the argument lives.
Span<std::uint8_t> as_bytes(SEXP raw);
std::vector<Span<std::uint8_t>> as_blocks(SEXP list);

// A count that a fit held, where no check of the user's arguments vouches for it any more.
int stored_count(const Rcpp::List& list, const char* name, int least, int most);

// A Context that answers Ctrl-C and reports progress through `run$report`.
class Run : public Context {
 public:
  explicit Run(const Rcpp::List& run);

  Random random() const;
  bool draws() const { return field<bool>(run_, "draws"); }
  bool probabilities() const { return field<bool>(run_, "probabilities"); }

 private:
  Rcpp::List run_;
};

Random as_random(double seed);
std::vector<Random> as_streams(const Rcpp::NumericVector& seeds);

Rcpp::List wrap_fills(const Fills& fills);
Rcpp::List wrap_each(const std::vector<Fills>& each);
Rcpp::RawVector wrap_bytes(const Bytes& bytes);
// A list of raw vectors. Frees each block once R has its copy.
Rcpp::List wrap_blocks(std::vector<Bytes>& blocks);

}  // namespace infill

// These let a binding take a `const Table&`, which is a view too, and a `Run&`.
template <>
infill::Table Rcpp::as(SEXP object);
template <>
infill::Run Rcpp::as(SEXP object);
