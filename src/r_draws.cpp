#include <utility>
#include <vector>

#include "core/draws/draws.h"
#include "core/draws/specification.h"
#include "r_convert.h"

// R/sampler.R calls these, and R/table.R describes a table's `support`.

using namespace infill;

namespace {

std::vector<Support> as_supports(const Rcpp::List& pilot, int width) {
  const auto list = field<Rcpp::List>(pilot, "support");
  const auto zero = field<std::vector<double>>(list, "zero");
  const auto one = field<std::vector<double>>(list, "one");
  const auto step = field<std::vector<double>>(list, "step");
  const auto anchor = field<std::vector<double>>(list, "anchor");
  const auto codes = field<Rcpp::List>(list, "codes");
  std::vector<Support> supports;
  for (int column = 0; column < width; ++column) {
    supports.push_back({zero.at(column), one.at(column), step.at(column), anchor.at(column), {}});
    SEXP own = codes.at(column);
    if (own != R_NilValue) supports.back().codes = Rcpp::as<std::vector<double>>(own);
  }
  return supports;
}

// A vector for each part of the conditionals, with codes that count from 1.
Rcpp::List describe(const Specification& specification) {
  const auto each = [&](const auto& part) {
    Rcpp::NumericVector values(static_cast<R_xlen_t>(specification.conditionals.size()));
    std::transform(specification.conditionals.begin(), specification.conditionals.end(),
                   values.begin(), part);
    return values;
  };
  using Own = const Conditional&;
  const auto link = [&](Own own) {
    const std::vector<Scale>& scales = specification.profiles[own.formula.column].scales;
    return scales.empty() ? 1 : static_cast<int>(scales[own.formula.scale].link) + 1;
  };
  const auto curves = [](Own own) {
    const std::vector<Feature>& features = own.formula.basis.features;
    return std::count_if(features.begin(), features.end(),
                         [](const Feature& feature) { return !feature.is_line(); });
  };
  const auto masses = [&](Own own) {
    return own.has_pool() && own.noise.gift == Gift::residual
               ? specification.profiles[own.formula.column].point_masses.size()
               : 0;
  };
  return Rcpp::List::create(
      Rcpp::Named("family") =
          each([](Own own) { return static_cast<int>(own.formula.family) + 1; }),
      Rcpp::Named("link") = each(link), Rcpp::Named("curves") = each(curves),
      Rcpp::Named("source") = each([](Own own) { return static_cast<int>(own.noise.source) + 1; }),
      Rcpp::Named("gives_value") = each([](Own own) { return own.noise.gift == Gift::value; }),
      Rcpp::Named("masses") = each(masses),
      Rcpp::Named("regression") = each([](Own own) { return own.has_regression(); }),
      Rcpp::Named("response") =
          each([](Own own) { return own.response ? own.response->column + 1 : 0; }),
      Rcpp::Named("passes") = specification.extra_passes);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_specify_draws(const Table& whole, const Rcpp::List& pilot, Run& run) {
  const auto table = Rcpp::as<Table>(pilot);
  const Specification specification =
      specify_draws(whole, table, as_supports(pilot, table.width()), run.random(), run);
  return Rcpp::List::create(
      Rcpp::Named("stored") = wrap_bytes(write_specification(specification, table)),
      Rcpp::Named("sweeps") = specification.sweeps,
      Rcpp::Named("conditionals") = describe(specification));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_draw_imputations(SEXP specification, const Table& table,
                                 const Rcpp::NumericVector& seeds, Run& run) {
  std::vector<Imputation> imputations = draw_imputations(
      read_specification(as_bytes(specification), table), table, as_streams(seeds), run);
  Rcpp::List results(static_cast<R_xlen_t>(imputations.size()));
  for (R_xlen_t index = 0; index < results.size(); ++index) {
    const Imputation own = std::move(imputations[index]);
    results[index] = Rcpp::List::create(Rcpp::Named("model") = wrap_bytes(own.parameters),
                                        Rcpp::Named("fills") = wrap_fills(own.fills),
                                        Rcpp::Named("means") = own.means);
  }
  return results;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_draw_new_rows(SEXP specification, SEXP model, const Table& table, Run& run) {
  return wrap_fills(draw_new_rows(read_specification(as_bytes(specification), table),
                                  as_bytes(model), table, run.random(), run));
}
