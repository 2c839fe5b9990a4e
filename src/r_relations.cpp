#include <algorithm>
#include <vector>

#include "core/base/indices.h"
#include "core/regress/censored.h"
#include "core/relations/keep.h"
#include "core/stats/bootstrap.h"
#include "r_convert.h"

// R/relations.R describes a relation, and R/relations-system.R the domains.

using namespace infill;

namespace {

// `numbers` is a list of double vectors, with categories coded from 0.
Table as_numbers(const Rcpp::List& numbers, const std::vector<int>& levels) {
  require_intact(numbers.size() > 0 && levels.size() == static_cast<std::size_t>(numbers.size()));
  Table table;
  table.rows = Rf_length(numbers[0]);
  for (SEXP column : numbers) {
    require_intact(TYPEOF(column) == REALSXP && Rf_length(column) == table.rows);
    table.columns.push_back({REAL(column), levels[table.columns.size()]});
  }
  return table;
}

bool is_level(double value, int levels) { return value >= 0 && value < levels; }

void require_levels(const double* values, std::size_t count, int levels, bool may_be_missing) {
  require_intact(levels == 0 || std::all_of(values, values + count, [&](double value) {
                   return is_level(value, levels) || (may_be_missing && is_missing(value));
                 }));
}

Rcpp::List wrap_relation(const Relation& relation) {
  Rcpp::NumericMatrix limits(3, static_cast<int>(relation.limits.size()));
  auto* cell = limits.begin();
  for (const Limit& limit : relation.limits) {
    for (const double value : {limit.lowest, limit.highest, limit.barred}) *cell++ = value;
  }
  std::vector<int> columns = relation.columns;
  for (int& column : columns) ++column;
  return Rcpp::List::create(
      Rcpp::Named("kind") = static_cast<int>(relation.kind) + 1, Rcpp::Named("columns") = columns,
      Rcpp::Named("coefficients") = relation.coefficients,
      Rcpp::Named("constant") = relation.constant, Rcpp::Named("limits") = limits,
      Rcpp::Named("mass") = relation.mass, Rcpp::Named("usual") = relation.usual,
      Rcpp::Named("tolerance") = relation.tolerance);
}

void require_fitting(const Relation& relation, const Table& table) {
  const std::size_t size = relation.columns.size();
  if (relation.kind == RelationKind::identity) {
    require_intact(size > 0 && relation.coefficients.size() == size);
    for (const int column : relation.columns) require_intact(table.columns[column].levels <= 2);
    return;
  }
  require_intact(size == 2);
  if (relation.kind == RelationKind::order) return;
  const int levels = table.columns[relation.columns[0]].levels;
  require_intact(is_missing(relation.mass) == (levels > 0) &&
                 relation.limits.size() >= static_cast<std::size_t>(std::max(levels, 2)));
  for (const Limit& limit : relation.limits) require_intact(limit.lowest <= limit.highest);
}

Relation as_relation(const Rcpp::List& list, const Table& table) {
  const int kinds = static_cast<int>(RelationKind::cuts) + 1;
  Relation relation{static_cast<RelationKind>(stored_count(list, "kind", 1, kinds) - 1),
                    field<std::vector<int>>(list, "columns"),
                    field<std::vector<double>>(list, "coefficients"),
                    field<double>(list, "constant")};
  for (int& column : relation.columns) require_intact(column > 0 && --column < table.width());
  const auto limits = field<std::vector<double>>(list, "limits");
  for (std::size_t first = 0; first + 2 < limits.size(); first += 3) {
    relation.limits.push_back({limits[first], limits[first + 1], limits[first + 2]});
  }
  relation.mass = field<double>(list, "mass");
  relation.usual = field<double>(list, "usual");
  relation.tolerance = field<double>(list, "tolerance");
  require_fitting(relation, table);
  return relation;
}

Domain as_domain(const Rcpp::List& list, Column& column) {
  const auto number = [&](const char* name) { return field<double>(list, name); };
  // One field at a time: GCC destroys part of a nested initializer twice if a later part throws.
  Domain domain{};
  domain.support.step = number("step");
  domain.support.anchor = number("anchor");
  domain.support.codes = field<std::vector<double>>(list, "codes");
  domain.low = number("low");
  domain.high = number("high");
  domain.mean = number("mean");
  domain.deviation = number("deviation");
  domain.frequencies = field<std::vector<double>>(list, "frequencies");
  domain.is_modelled = field<bool>(list, "is_modelled");
  column.levels = static_cast<int>(domain.frequencies.size());
  column.lower = column.categorical() ? 0 : number("lower");
  column.upper = column.categorical() ? column.levels - 1 : number("upper");
  if (column.categorical())
    domain = {{NAN, NAN, 1, 0, {}}, 0, column.upper, 0, 1, domain.frequencies, domain.is_modelled};
  require_intact(domain.low <= domain.high && column.lower <= column.upper &&
                 domain.deviation > 0 &&
                 std::isfinite(domain.deviation + domain.support.step + domain.support.anchor));
  return domain;
}

// Some columns, with the relations and domains that a fit holds for them.
struct Related {
  Related(const Rcpp::List& system, const Rcpp::List& numbers)
      : table(as_numbers(numbers, std::vector<int>(numbers.size()))) {
    const auto stored = field<Rcpp::List>(system, "domains");
    require_intact(stored.size() == table.width());
    for (Column& column : table.columns) {
      domains.push_back(as_domain(stored[static_cast<R_xlen_t>(domains.size())], column));
      require_levels(column.values, table.rows, column.levels, true);
    }
    for (SEXP relation : field<Rcpp::List>(system, "relations")) {
      relations.push_back(as_relation(relation, table));
    }
  }

  Table table;
  std::vector<Domain> domains;
  std::vector<Relation> relations;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_find_relations(const Rcpp::List& numbers, const Rcpp::List& settings, Run& run) {
  const auto each = [&](const char* name) { return field<std::vector<int>>(settings, name); };
  const std::vector<Relation> found = find_relations(
      as_numbers(numbers, each("levels")),
      {each("kinds"), each("are_times"), field<std::vector<double>>(settings, "steps")}, run);
  Rcpp::List relations(static_cast<R_xlen_t>(found.size()));
  for (R_xlen_t index = 0; index < relations.size(); ++index) {
    relations[index] = wrap_relation(found[index]);
  }
  return relations;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_deduce_cells(const Rcpp::List& system, const Rcpp::List& numbers, Run& run) {
  const Related related(system, numbers);
  return wrap_fills(deduce_cells(related.table, related.relations, related.domains, run));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_keep_relations(const Rcpp::List& system, const Rcpp::List& numbers,
                               const Rcpp::List& given, Run& run) {
  const Related related(system, numbers);
  Fills fills = as_fills(given, related.table);
  for (int column = 0; column < related.table.width(); ++column) {
    const std::vector<double>& values = fills[column].values;
    require_levels(values.data(), values.size(), related.table.columns[column].levels, false);
  }
  const RowFlags flags = keep_relations(related.table, related.relations, related.domains,
                                        run.draws(), run.random(), fills, run);
  return Rcpp::List::create(Rcpp::Named("values") = wrap_fills(fills)["values"],
                            Rcpp::Named("forced") = flags.forced,
                            Rcpp::Named("broken") = flags.broken);
}

// With draws, the rows are weighted by the Bayesian bootstrap, whose `weights` come back too.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_censored(const Rcpp::NumericMatrix& design, const Rcpp::NumericMatrix& limits,
                             Run& run) {
  DenseMatrix features(design.nrow(), design.ncol());
  std::copy(design.begin(), design.end(), features.values.begin());
  const double* middle = limits.begin() + design.nrow();
  Intervals response{
      {limits.begin(), middle}, {middle, limits.end()}, std::vector<double>(design.nrow(), 1)};
  Random random = run.random();
  if (run.draws()) {
    response.weights = bootstrap_weights({}, first_numbers(design.nrow()), random);
  }
  const CensoredFit fit = fit_censored(features, response, run);
  return Rcpp::List::create(Rcpp::Named("coefficients") = fit.coefficients,
                            Rcpp::Named("deviation") = fit.deviation,
                            Rcpp::Named("log_likelihood") = fit.log_likelihood,
                            Rcpp::Named("weights") = response.weights);
}
