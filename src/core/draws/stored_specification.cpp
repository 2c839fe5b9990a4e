#include "core/draws/stored_specification.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/draws/noise.h"
#include "core/tree/storage.h"

namespace infill {
namespace {

// More than any specification asks for.
constexpr int most_repeats = 1000;

bool is_below(double value, std::size_t count) {
  return value >= 0 && value < static_cast<double>(count);
}

void write_profile(const Profile& profile, ByteWriter& writer) {
  const Support& support = profile.support;
  writer.value(support.step);
  writer.value(support.anchor);
  writer.array(support.codes);
  writer.array(profile.scales);
  writer.value(profile.least);
  writer.value(profile.greatest);
  writer.array(profile.point_masses);
  writer.array(profile.levels);
  writer.array(profile.counts);
  write_binning(writer, profile.binning);
}

Profile read_profile(ByteReader& reader, const Column& column) {
  Profile profile;
  profile.support.step = reader.value<double>();
  profile.support.anchor = reader.value<double>();
  profile.support.codes = read_vector<double>(reader);
  profile.scales = read_vector<Scale>(reader);
  profile.least = reader.value<double>();
  profile.greatest = reader.value<double>();
  profile.point_masses = read_vector<double>(reader);
  profile.levels = read_vector<int>(reader);
  profile.counts = read_vector<double>(reader);
  profile.binning = read_binning(reader, column);
  require_intact(profile.scales.empty() == column.categorical() &&
                 profile.levels.empty() != column.categorical() &&
                 profile.scales.size() <= most_scales &&
                 profile.counts.size() == profile.levels.size());
  for (const int level : profile.levels) require_intact(is_below(level, column.levels));
  return profile;
}

void check_scale(int column, int scale, const Profiles& profiles) {
  require_intact(is_below(column, profiles.size()) &&
                 is_below(scale, std::max<std::size_t>(profiles[column].scales.size(), 1)));
}

void write_basis(const Basis& basis, ByteWriter& writer) {
  writer.array(basis.features);
  writer.array(basis.factors);
}

Basis read_basis(ByteReader& reader, const Profiles& profiles) {
  Basis basis{read_vector<Feature>(reader), read_vector<int>(reader)};
  for (const Feature& feature : basis.features) {
    check_scale(feature.first.column, feature.first.scale, profiles);
    if (feature.is_product()) check_scale(feature.second.column, feature.second.scale, profiles);
  }
  for (const int factor : basis.factors) {
    require_intact(is_below(factor, profiles.size()) && profiles[factor].scales.empty());
  }
  return basis;
}

void write_formula(const Formula& formula, ByteWriter& writer) {
  writer.value(formula.column);
  writer.value(formula.scale);
  writer.value(static_cast<std::int32_t>(formula.family));
  write_basis(formula.basis, writer);
  writer.array(formula.prior_variances);
  writer.value(formula.noise_variance);
  writer.value(formula.degrees);
}

Formula read_formula(ByteReader& reader, const Profiles& profiles) {
  Formula formula{reader.value<std::int32_t>(),
                  reader.value<std::int32_t>(),
                  static_cast<Family>(reader.value<std::int32_t>()),
                  read_basis(reader, profiles),
                  read_vector<double>(reader),
                  reader.value<double>(),
                  reader.value<double>()};
  check_scale(formula.column, formula.scale, profiles);
  const bool categorical =
      formula.family == Family::ordinal || formula.family == Family::multinomial;
  require_intact(profiles[formula.column].scales.empty() ? categorical
                                                         : formula.family == Family::linear);
  require_intact(formula.prior_variances.size() ==
                 formula.basis.features.size() + formula.basis.factors.size());
  return formula;
}

void write_nestings(const std::vector<Nesting>& nestings, ByteWriter& writer) {
  writer.value<std::uint64_t>(nestings.size());
  for (const Nesting& nesting : nestings) {
    writer.value(nesting.fine);
    writer.value(nesting.coarse);
    writer.array(nesting.parents);
  }
}

std::vector<Nesting> read_nestings(ByteReader& reader, const Table& table, bool has_parents) {
  std::vector<Nesting> nestings;
  for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
    const Nesting& own = nestings.emplace_back(Nesting{
        reader.value<std::int32_t>(), reader.value<std::int32_t>(), read_vector<int>(reader)});
    for (const int column : {own.fine, own.coarse}) {
      require_intact(is_below(column, table.columns.size()) && table.columns[column].categorical());
    }
    require_intact(!has_parents ||
                   static_cast<int>(own.parents.size()) == table.columns[own.fine].levels);
  }
  return nestings;
}

void write_conditional(const Conditional& conditional, ByteWriter& writer) {
  write_formula(conditional.formula, writer);
  writer.value(conditional.noise);
  writer.value(conditional.mean_bins);
  writer.array(conditional.strata);
  write_nestings(conditional.nestings, writer);
  writer.value<std::int32_t>(conditional.response ? 1 : 0);
  if (conditional.response) write_formula(*conditional.response, writer);
  if (conditional.noise.source != DonorSource::leaf) return;
  writer.array(conditional.forest.columns);
  write_forest(writer, conditional.forest);
}

Conditional read_conditional(ByteReader& reader, const Profiles& profiles,
                             const std::vector<Binning>& binnings, const Table& table) {
  Conditional conditional{read_formula(reader, profiles),
                          reader.value<Noise>(),
                          reader.value<MeanBins>(),
                          read_vector<Atom>(reader),
                          {},
                          {},
                          read_nestings(reader, table, false)};
  const Column& column = table.columns[conditional.formula.column];
  if (reader.value<std::int32_t>() != 0) {
    conditional.response = read_formula(reader, profiles);
    require_intact(conditional.response->family == Family::linear);
  }
  require_intact(conditional.strata.size() <= most_strata_atoms);
  for (const Atom& atom : conditional.strata) check_scale(atom.column, atom.scale, profiles);
  const Noise& noise = conditional.noise;
  require_intact(noise.window >= 0 && noise.window <= 1 && std::isfinite(noise.donor_share));
  if (noise.source != DonorSource::leaf) return conditional;
  const std::vector<int> columns = read_vector<int>(reader);
  require_intact(column.categorical() || !columns.empty());
  for (const int predictor : columns) require_intact(is_below(predictor, profiles.size()));
  conditional.forest = read_forest(reader, column.levels, columns, binnings);
  return conditional;
}

JointNormal read_normal(ByteReader& reader, const Profiles& profiles) {
  JointNormal normal{read_basis(reader, profiles), read_vector<double>(reader),
                     read_vector<double>(reader)};
  const std::size_t size = normal.basis.features.size();
  require_intact(normal.means.size() == size && normal.precision.size() == size * size);
  return normal;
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

Regression read_model(ByteReader& reader, const Formula& formula, const Table& table) {
  Regression model;
  model.family = formula.family;
  model.layout = formula.basis.layout(table);
  read_estimates(reader, table.columns[formula.column].levels, model);
  return model;
}

void read_donors(ByteReader& reader, const Conditional& conditional, const Column& column,
                 ColumnModel& parameters) {
  parameters.tree = reader.value<std::int32_t>();
  const bool leaves = conditional.noise.source == DonorSource::leaf;
  require_intact(!leaves || is_below(parameters.tree, conditional.forest.trees.size()));
  DonorPool& pool = parameters.donors;
  pool = {read_vector<int>(reader), read_vector<double>(reader), read_vector<float>(reader)};
  require_intact(pool.keys() == count_keys(conditional, parameters.tree) && pool.size() > 0 &&
                 pool.first.front() == 0 && pool.first.back() == pool.size() &&
                 std::is_sorted(pool.first.begin(), pool.first.end()) &&
                 pool.residuals.size() == pool.values.size());
  for (const double value : pool.values) {
    require_intact(!column.categorical() || is_below(value, column.levels));
  }
}

}  // namespace

Bytes write_specification(const Specification& specification) {
  ByteWriter writer;
  for (const Profile& profile : specification.profiles) write_profile(profile, writer);
  for (const Conditional& conditional : specification.conditionals)
    write_conditional(conditional, writer);
  writer.value<std::uint64_t>(specification.normals.size());
  for (const JointNormal& normal : specification.normals) {
    write_basis(normal.basis, writer);
    writer.array(normal.means);
    writer.array(normal.precision);
  }
  writer.value<std::int32_t>(specification.has_ties ? 1 : 0);
  writer.value(specification.sweeps);
  writer.array(specification.extra_passes);
  writer.array(write_parameters(specification, specification.pilot));
  return std::move(writer.bytes);
}

Specification read_specification(Span<std::uint8_t> stored, const Table& table) {
  ByteReader reader(stored);
  Specification specification;
  std::vector<Binning> binnings;
  for (const Column& column : table.columns) {
    binnings.push_back(specification.profiles.emplace_back(read_profile(reader, column)).binning);
  }
  for (int column = 0; column < table.width(); ++column) {
    specification.conditionals.push_back(
        read_conditional(reader, specification.profiles, binnings, table));
    require_intact(specification.conditionals.back().formula.column == column);
  }
  for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
    specification.normals.push_back(read_normal(reader, specification.profiles));
  }
  check_normals(specification);
  specification.has_ties = reader.value<std::int32_t>() != 0;
  specification.sweeps = reader.value<std::int32_t>();
  const Span<std::int32_t> passes = reader.array<std::int32_t>(table.width());
  specification.extra_passes.assign(passes.begin(), passes.end());
  require_intact(is_below(specification.sweeps, most_repeats));
  for (const int own : passes) require_intact(is_below(own, most_repeats));
  specification.pilot = read_parameters(reader.array<std::uint8_t>(), specification, table);
  return specification;
}

Bytes write_parameters(const Specification& specification,
                       const std::vector<ColumnModel>& parameters) {
  ByteWriter writer;
  for (std::size_t column = 0; column < parameters.size(); ++column) {
    const Conditional& conditional = specification.conditionals[column];
    const ColumnModel& own = parameters[column];
    if (conditional.has_regression()) write_estimates(own.regression, writer);
    if (conditional.response) write_estimates(own.response, writer);
    write_nestings(own.nestings, writer);
    if (!conditional.has_pool()) continue;
    writer.value(own.tree);
    writer.array(own.donors.first);
    writer.array(own.donors.values);
    writer.array(own.donors.residuals);
  }
  return std::move(writer.bytes);
}

std::vector<ColumnModel> read_parameters(Span<std::uint8_t> stored,
                                         const Specification& specification, const Table& table) {
  ByteReader reader(stored);
  std::vector<ColumnModel> parameters(table.width());
  for (int column = 0; column < table.width(); ++column) {
    const Conditional& conditional = specification.conditionals[column];
    ColumnModel& own = parameters[column];
    if (conditional.has_regression()) {
      own.regression = read_model(reader, conditional.formula, table);
    }
    if (conditional.response) own.response = read_model(reader, *conditional.response, table);
    own.nestings = read_nestings(reader, table, true);
    if (!conditional.has_pool()) continue;
    read_donors(reader, conditional, table.columns[column], own);
  }
  return parameters;
}

}  // namespace infill
