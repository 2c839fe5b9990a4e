#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/fields.h"
#include "core/draws/noise.h"
#include "core/draws/specification.h"
#include "core/tree/forest.h"

namespace infill {
namespace {

// More than any specification asks for.
constexpr int most_repeats = 1000;

void describe_scale(Record record, Scale& scale) {
  record.value("link", scale.link);
  record.value("origin", scale.origin);
  record.value("width", scale.width);
  record.value("centre", scale.centre);
  record.value("factor", scale.factor);
  record.value("lowest", scale.lowest);
  record.value("highest", scale.highest);
  record.value("low_fence", scale.low_fence);
  record.value("high_fence", scale.high_fence);
}

void describe_profile(Record record, Profile& profile, const Column& column) {
  record.value("step", profile.support.step);
  record.value("anchor", profile.support.anchor);
  record.array("codes", profile.support.codes);
  record.table("scales", profile.scales, describe_scale);
  record.value("least", profile.least);
  record.value("greatest", profile.greatest);
  record.array("point_masses", profile.point_masses);
  record.array("levels", profile.levels);
  record.array("counts", profile.counts);
  describe_binning(record.record("binning"), profile.binning, column);
  require_intact(profile.scales.empty() == column.categorical() &&
                 profile.levels.empty() != column.categorical() &&
                 profile.scales.size() <= most_scales &&
                 profile.counts.size() == profile.levels.size());
  require_below(profile.levels, column.levels);
  for (const Scale& scale : profile.scales) require_intact(!(scale.lowest > scale.highest));
}

void check_scale(int column, int scale, const Profiles& profiles) {
  require_intact(is_below(column, profiles.size()) &&
                 is_below(scale, std::max<std::size_t>(profiles[column].scales.size(), 1)));
}

void describe_atom(Record record, Atom& atom) {
  record.value("column", atom.column);
  record.value("scale", atom.scale);
  record.value("low", atom.low);
  record.value("high", atom.high);
  record.value("centre", atom.centre);
  record.value("factor", atom.factor);
}

void describe_basis(Record record, Basis& basis, const Profiles& profiles) {
  record.table("features", basis.features, [](Record own, Feature& feature) {
    describe_atom(own.record("first"), feature.first);
    describe_atom(own.record("second"), feature.second);
  });
  record.array("factors", basis.factors);
  for (const Feature& feature : basis.features) {
    check_scale(feature.first.column, feature.first.scale, profiles);
    if (feature.is_product()) check_scale(feature.second.column, feature.second.scale, profiles);
  }
  for (const int factor : basis.factors) {
    require_intact(is_below(factor, profiles.size()) && profiles[factor].scales.empty());
  }
}

void describe_formula(Record record, Formula& formula, const Profiles& profiles) {
  record.value("column", formula.column);
  record.value("scale", formula.scale);
  record.value("family", formula.family);
  describe_basis(record, formula.basis, profiles);
  record.array("prior_variances", formula.prior_variances);
  record.value("noise_variance", formula.noise_variance);
  record.value("degrees", formula.degrees);
  check_scale(formula.column, formula.scale, profiles);
  const bool categorical =
      formula.family == Family::ordinal || formula.family == Family::multinomial;
  require_intact(profiles[formula.column].scales.empty() ? categorical
                                                         : formula.family == Family::linear);
  require_intact(formula.prior_variances.size() ==
                 formula.basis.features.size() + formula.basis.factors.size());
}

void describe_nestings(Record record, std::vector<Nesting>& nestings, const Table& table) {
  record.list("nestings", nestings, [&](Record own, Nesting& nesting) {
    own.value("fine", nesting.fine);
    own.value("coarse", nesting.coarse);
    own.array("parents", nesting.parents);
    for (const int column : {nesting.fine, nesting.coarse}) {
      require_intact(is_below(column, table.width()) && table.columns[column].categorical());
    }
  });
}

void describe_noise(Record record, Noise& noise) {
  record.value("source", noise.source);
  record.value("gift", noise.gift);
  record.value("window", noise.window);
  record.value("donor_share", noise.donor_share);
  require_intact(noise.source >= DonorSource::none &&
                 noise.source <= DonorSource::closest_neighbour);
  require_intact(noise.window >= 0 && noise.window <= 1 && std::isfinite(noise.donor_share));
}

void describe_conditional(Record record, Conditional& conditional, const Profiles& profiles,
                          const std::vector<Binning>& binnings, const Table& table) {
  describe_formula(record.record("formula"), conditional.formula, profiles);
  describe_noise(record.record("noise"), conditional.noise);
  const Record bins = record.record("mean_bins");
  bins.value("lowest", conditional.mean_bins.lowest);
  bins.value("per_unit", conditional.mean_bins.per_unit);
  bins.value("highest", conditional.mean_bins.highest);
  record.table("strata", conditional.strata, describe_atom);
  require_intact(conditional.strata.size() <= most_strata_atoms);
  for (const Atom& atom : conditional.strata) check_scale(atom.column, atom.scale, profiles);
  describe_nestings(record, conditional.nestings, table);
  record.optional("response", conditional.response, [&](Record own, Formula& response) {
    describe_formula(own, response, profiles);
    require_intact(response.family == Family::linear);
  });
  if (conditional.noise.source != DonorSource::leaf) return;
  Forest& forest = conditional.forest;
  forest.classes = table.columns[conditional.formula.column].levels;
  record.array("forest_columns", forest.columns);
  require_intact(forest.classes > 0 || !forest.columns.empty());
  require_below(forest.columns, profiles.size());
  describe_forest(record.record("forest"), forest, binnings);
}

void describe_model(Record record, Regression& model, const Formula& formula, const Table& table) {
  if (record.reading()) {
    model.family = formula.family;
    model.layout = formula.basis.layout(table);
  }
  describe_estimates(record, model, table.columns[formula.column]);
}

void describe_donors(Record record, ColumnModel& model, const Conditional& conditional,
                     const Column& column) {
  DonorPool& pool = model.donors;
  record.value("tree", model.tree);
  record.array("first", pool.first);
  record.array("values", pool.values);
  record.array("residuals", pool.residuals);
  if (!record.reading()) return;
  const bool leaves = conditional.noise.source == DonorSource::leaf;
  require_intact(!leaves || is_below(model.tree, conditional.forest.trees.size()));
  require_intact(pool.keys() == count_keys(conditional, model.tree) && pool.size() > 0 &&
                 pool.first.front() == 0 && pool.first.back() == pool.size() &&
                 std::is_sorted(pool.first.begin(), pool.first.end()) &&
                 pool.residuals.size() == pool.values.size());
  if (column.categorical()) require_below(pool.values, column.levels);
}

void describe_parameters(Record record, std::vector<ColumnModel>& parameters,
                         const Specification& specification, const Table& table) {
  parameters.resize(table.width());
  const Record own = record.records("columns", table.width());
  for (int column = 0; column < table.width(); ++column) {
    const Conditional& conditional = specification.conditionals[column];
    ColumnModel& model = parameters[column];
    if (conditional.has_regression())
      describe_model(own.record("regression"), model.regression, conditional.formula, table);
    if (conditional.response)
      describe_model(own.record("response"), model.response, *conditional.response, table);
    if (conditional.has_pool())
      describe_donors(own.record("donors"), model, conditional, table.columns[column]);
    describe_nestings(own, model.nestings, table);
    for (const Nesting& nesting : model.nestings) {
      require_intact(static_cast<int>(nesting.parents.size()) ==
                     table.columns[nesting.fine].levels);
    }
  }
}

// Each column must be in one normal, so that no gap is left when the conditionals first read them.
void check_normals(const Specification& specification) {
  std::vector<int> runs(specification.profiles.size());
  for (const JointNormal& normal : specification.normals) {
    require_intact(normal.basis.factors.empty());
    int last = -1;
    for (const Feature& feature : normal.basis.features) {
      const int column = feature.first.column;
      if (std::exchange(last, column) != column || specification.profiles[column].levels.empty()) {
        ++runs[column];
      }
    }
  }
  require_intact(std::all_of(runs.begin(), runs.end(), [](int count) { return count == 1; }));
}

void describe_specification(Record record, Specification& specification, const Table& table) {
  Profiles& profiles = specification.profiles;
  profiles.resize(table.width());
  specification.conditionals.resize(table.width());
  const Record columns = record.records("columns", table.width());
  std::vector<Binning> binnings;
  for (int column = 0; column < table.width(); ++column) {
    describe_profile(columns.record("profile"), profiles[column], table.columns[column]);
    binnings.push_back(profiles[column].binning);
  }
  for (int column = 0; column < table.width(); ++column) {
    Conditional& conditional = specification.conditionals[column];
    describe_conditional(columns.record("conditional"), conditional, profiles, binnings, table);
    require_intact(conditional.formula.column == column);
  }
  record.list("normals", specification.normals, [&](Record own, JointNormal& normal) {
    describe_basis(own, normal.basis, profiles);
    own.array("means", normal.means);
    own.array("precision", normal.precision);
    const std::size_t size = normal.basis.features.size();
    require_intact(normal.means.size() == size && normal.precision.size() == size * size);
  });
  record.value("has_ties", specification.has_ties);
  record.value("sweeps", specification.sweeps);
  record.array("extra_passes", specification.extra_passes);
  describe_parameters(record.record("pilot"), specification.pilot, specification, table);
}

}  // namespace

Bytes write_specification(Specification specification, const Table& table) {
  return write_fields(describe_specification, specification, table);
}

Specification read_specification(Span<std::uint8_t> stored, const Table& table) {
  Specification specification;
  describe_specification(Archive(stored).root(), specification, table);
  check_normals(specification);
  require_intact(is_below(specification.sweeps, most_repeats) &&
                 specification.extra_passes.size() == table.columns.size());
  require_below(specification.extra_passes, most_repeats);
  return specification;
}

Bytes write_parameters(std::vector<ColumnModel> parameters, const Specification& specification,
                       const Table& table) {
  return write_fields(describe_parameters, parameters, specification, table);
}

std::vector<ColumnModel> read_parameters(Span<std::uint8_t> stored,
                                         const Specification& specification, const Table& table) {
  std::vector<ColumnModel> parameters;
  describe_parameters(Archive(stored).root(), parameters, specification, table);
  return parameters;
}

}  // namespace infill
