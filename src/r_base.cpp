#include <algorithm>
#include <cstddef>
#include <string>

#include "core/base/checksum.h"
#include "r_convert.h"

namespace {

// Loading a file in another locale may recode text, so only ASCII counts.
void add_text(infill::Checksum& sum, SEXP text) {
  const char* begin = CHAR(text);
  const int size = LENGTH(text);
  const auto is_ascii = [](unsigned char letter) { return letter < 128; };
  if (text != NA_STRING && std::all_of(begin, begin + size, is_ascii)) {
    sum.add(size);
    sum.add_bytes(begin, size);
  } else {
    sum.add(text == NA_STRING ? ~0ULL : ~1ULL);
  }
}

// Of code and environments, which change as they are used, only the type counts.
void add_object(infill::Checksum& sum, SEXP object) {  // NOLINT(misc-no-recursion)
  R_CheckStack();
  const int type = TYPEOF(object);
  sum.add(type);
  if (Rf_isVector(object) == FALSE) return;
  const R_xlen_t size = Rf_xlength(object);
  sum.add(size);
  if (type == RAWSXP) {
    sum.add_bytes(RAW(object), size);
  } else if (type == LGLSXP || type == INTSXP) {
    sum.add_bytes(INTEGER_RO(object), size * sizeof(int));
  } else if (type == REALSXP) {
    sum.add_numbers(REAL_RO(object), size);
  } else if (type == STRSXP) {
    for (R_xlen_t index = 0; index < size; ++index) add_text(sum, STRING_ELT(object, index));
  } else if (type == VECSXP) {
    for (R_xlen_t index = 0; index < size; ++index) add_object(sum, VECTOR_ELT(object, index));
  }
  for (SEXP name : {R_NamesSymbol, R_DimSymbol, R_DimNamesSymbol, R_ClassSymbol, R_LevelsSymbol}) {
    add_object(sum, Rf_getAttrib(object, name));
  }
}

}  // namespace

// The same for an object and for its saved copy, in any version of R.
// [[Rcpp::export(rng = false)]]
std::string core_checksum(SEXP object) {
  infill::Checksum sum;
  add_object(sum, object);
  return std::to_string(sum.value());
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
