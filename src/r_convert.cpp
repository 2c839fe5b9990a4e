#include "r_convert.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace infill {
namespace {

// The core indexes arrays by category, so a fraction or a code out of range must never reach it.
void check_codes(const Column& column, int rows) {
  const auto has_no_level = [&](double code) {
    return code < 0 || code >= column.levels || std::floor(code) < code;
  };
  if (std::any_of(column.values, column.values + rows, has_no_level)) {
    throw std::invalid_argument("An encoded table holds a category that has no level.");
  }
}

void require_matching(bool matching) {
  if (!matching) throw std::invalid_argument("An encoded table has parts that do not match.");
}

// Null if the table has no such part.
template <typename Item>
const Item* optional_part(const Rcpp::List& table, const char* name, int type, R_xlen_t size) {
  if (!table.containsElementNamed(name)) return nullptr;
  SEXP part = table[name];
  require_matching(TYPEOF(part) == type && Rf_xlength(part) == size);
  return static_cast<const Item*>(DATAPTR_RO(part));
}

Table as_table(const Rcpp::List& table) {
  SEXP values = table["values"];
  const auto levels = field<Rcpp::IntegerVector>(table, "levels");
  const auto ordered = field<Rcpp::LogicalVector>(table, "ordered");
  const auto lower = field<Rcpp::NumericVector>(table, "lower");
  const auto upper = field<Rcpp::NumericVector>(table, "upper");
  const R_xlen_t width = levels.size();
  require_matching(TYPEOF(values) == REALSXP && Rf_isMatrix(values) == TRUE &&
                   Rf_ncols(values) == width && ordered.size() == width && lower.size() == width &&
                   upper.size() == width);
  Table data;
  data.rows = Rf_nrows(values);
  data.weights = optional_part<double>(table, "weights", REALSXP, data.rows);
  data.clusters = optional_part<int>(table, "cluster", INTSXP, data.rows);
  data.times = optional_part<double>(table, "time", REALSXP, data.rows);
  data.synthetic = optional_part<int>(table, "synthetic", LGLSXP, data.rows);
  const auto* offsets = optional_part<double>(table, "offsets", REALSXP, data.rows * width);
  for (R_xlen_t index = 0; index < width; ++index) {
    Column column{REAL(values) + index * data.rows, levels[index], ordered[index] == TRUE,
                  lower[index], upper[index]};
    if (offsets != nullptr) column.offsets = offsets + index * data.rows;
    if (column.levels < 0 || column.lower > column.upper) {
      throw std::invalid_argument("An encoded table has a column that can hold no value.");
    }
    if (column.categorical()) check_codes(column, data.rows);
    data.columns.push_back(column);
  }
  return data;
}

Context::Poll poll_with(const Rcpp::RObject& report) {
  return [report](double done) {
    Rcpp::checkUserInterrupt();
    if (!report.isNULL()) Rcpp::as<Rcpp::Function>(report)(done);
  };
}

}  // namespace

Span<std::uint8_t> as_bytes(SEXP raw) {
  require_intact(TYPEOF(raw) == RAWSXP);
  return {RAW(raw), static_cast<std::size_t>(Rf_xlength(raw))};
}

std::vector<Span<std::uint8_t>> as_blocks(SEXP list) {
  require_intact(TYPEOF(list) == VECSXP);
  std::vector<Span<std::uint8_t>> blocks(Rf_xlength(list));
  for (R_xlen_t index = 0; index < Rf_xlength(list); ++index) {
    blocks[index] = as_bytes(VECTOR_ELT(list, index));
  }
  return blocks;
}

int stored_count(const Rcpp::List& list, const char* name, int least, int most) {
  const auto count = field<double>(list, name);
  require_intact(count >= least && count <= most);
  return static_cast<int>(count);
}

Run::Run(const Rcpp::List& run)
    : Context(field<int>(run, "threads"), poll_with(field<Rcpp::RObject>(run, "report"))),
      run_(run) {}

Random Run::random() const { return as_random(field<double>(run_, "seed")); }

Random as_random(double seed) {
  require_intact(std::abs(seed) < 0x1p63);
  return Random(static_cast<std::uint64_t>(static_cast<std::int64_t>(seed)));
}

std::vector<Random> as_streams(const Rcpp::NumericVector& seeds) {
  std::vector<Random> streams;
  streams.reserve(seeds.size());
  for (const double seed : seeds) streams.push_back(as_random(seed));
  return streams;
}

Rcpp::List wrap_fills(const Fills& fills) {
  const auto width = static_cast<R_xlen_t>(fills.size());
  Rcpp::List values(width);
  Rcpp::List probabilities(width);
  for (R_xlen_t index = 0; index < width; ++index) {
    const ColumnFills& column = fills[index];
    values[index] = Rcpp::NumericVector(column.values.begin(), column.values.end());
    if (column.probabilities.empty()) continue;
    const auto cells = static_cast<int>(column.values.size());
    const auto levels = static_cast<int>(column.probabilities.size() / cells);
    probabilities[index] = Rcpp::NumericMatrix(levels, cells, column.probabilities.begin());
  }
  return Rcpp::List::create(Rcpp::Named("values") = values,
                            Rcpp::Named("probabilities") = probabilities);
}

Rcpp::List wrap_each(const std::vector<Fills>& each) {
  Rcpp::List lists(static_cast<R_xlen_t>(each.size()));
  for (R_xlen_t index = 0; index < lists.size(); ++index) {
    SET_VECTOR_ELT(lists, index, wrap_fills(each[index]));
  }
  return lists;
}

Rcpp::RawVector wrap_bytes(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

Rcpp::List wrap_blocks(std::vector<Bytes>& blocks) {
  Rcpp::List list(static_cast<R_xlen_t>(blocks.size()));
  for (R_xlen_t index = 0; index < list.size(); ++index) {
    list[index] = wrap_bytes(std::exchange(blocks[index], {}));
  }
  return list;
}

}  // namespace infill

template <>
infill::Table Rcpp::as(SEXP object) {
  return infill::as_table(object);
}

template <>
infill::Run Rcpp::as(SEXP object) {
  return infill::Run(object);
}
