#include "core/draws/specification.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/draws/choose.h"

namespace infill {
namespace {

constexpr int most_normal_rounds = 50;
// The normals have settled once a round lowers their log determinant by less.
constexpr double settled = 0.02;
constexpr int linear_sweeps = 2;
// The share of a column's gaps that must be tied to other gaps before a chain sees to them.
constexpr double many_tied = 0.1;
constexpr int most_coefficients = 30000;
constexpr int most_classes = 200;
// The pilot's stages that visit every column, for the progress bar.
constexpr int column_stages = 4;

Profiles make_profiles(const Table& table, const std::vector<Support>& supports, Context& context) {
  Profiles profiles(table.width());
  context.parallel_for(table.width(), [&](int column, int /*worker*/) {
    profiles[column] = make_profile(table, column, supports[column]);
  });
  return profiles;
}

Transforms every_transform(const Profiles& profiles) {
  Transforms transforms{{}, true};
  for (const Profile& profile : profiles) {
    transforms.scales.push_back((1U << std::max<std::size_t>(profile.scales.size(), 1)) - 1);
  }
  return transforms;
}

// One chain on which the conditionals are chosen, in stages: each needs a better filled table than
// the one before it.
class Pilot {
 public:
  Pilot(const Table& table, const Random& random, Specification& specification, Context& context)
      : specification_(specification),
        width_(table.width()),
        rows_(rows_for_gaps(table)),
        state_(table, rows_, specification.profiles, every_transform(specification.profiles),
               random.stream(0), context),
        random_(random.stream(1)),
        predictors_(rank_predictors(state_)),
        lines_(width_),
        curves_(width_) {
    specification.conditionals.resize(width_);
    specification.pilot.resize(width_);
    add_visits(specification.conditionals, std::vector<int>(width_), specification.pilot, state_);
  }

  void run() {
    start_from_donors();
    settle_normals();
    for_columns([&](int column, Random& random) { choose_line(column, random); });
    settle_normals();
    for_columns([&](int column, Random& /*random*/) { fit_line(column); });
    sweep(linear_sweeps);
    for_columns([&](int column, Random& /*random*/) { add_curves(column); });
    choose_conditionals();
    specification_.sweeps = sweeps_needed(specification_.conditionals, predictors_, state_);
    sweep(specification_.sweeps - linear_sweeps);
    specification_.extra_passes = extra_passes_needed(specification_.conditionals, predictors_,
                                                      specification_.sweeps, state_);
  }

 private:
  template <typename Body>
  void for_columns(const Body& body) {
    const Random streams(random_.bits());
    state_.context().parallel_for(width_, [&](int column, int /*worker*/) {
      Random random = streams.stream(column);
      body(column, random);
      state_.context().advance();
    });
  }

  void sweep(int count) {
    for (; count > 0; --count) state_.chain().sweep(state_.context());
  }

  void start_from_donors() {
    for (const int column : visit_order(state_)) {
      state_.chain().start_from_donors(column);
      state_.fill(column, state_.chain().fills()[column].values);
    }
  }

  // Stochastic EM. Random starts blur a tight relation, and each round halves the blur or so.
  void settle_normals() {
    std::vector<int> scales;
    for (const Formula& line : lines_) scales.push_back(line.scale);
    specification_.normals = lay_out_normals(scales, predictors_, state_);
    double tied = 0;
    for (JointNormal& normal : specification_.normals) {
      double last = HUGE_VAL;
      for (int round = 0; round < most_normal_rounds; ++round) {
        const double spread = fit_normal(normal, state_);
        if (std::exchange(last, spread) - spread < settled) break;
        tied = std::max(tied, fill_from_normal(normal, RowFill::draw, state_, random_));
      }
    }
    specification_.has_ties = tied > many_tied;
  }

  void choose_line(int column, Random& random) {
    Formula& line = lines_[column] = choose_scales(column, predictors_[column], {}, state_);
    const int classes = state_.table().columns[column].levels;
    const int width = line.basis.layout(state_.table()).width;
    if (classes > most_classes ||
        (line.family == Family::multinomial && classes * width > most_coefficients)) {
      specification_.conditionals[column] =
          donor_conditional(line, {predictors_[column], state_, nullptr}, random);
    }
  }

  bool has_regression(int column) const {
    return specification_.conditionals[column].has_regression();
  }

  void set_formula(Formula formula) {
    const int column = formula.column;
    Regression& model = specification_.pilot[column].regression;
    model = learn_prior(formula, state_, rows_[column].fit);
    specification_.conditionals[column] = default_conditional(std::move(formula), model, state_);
  }

  void fit_line(int column) {
    if (!has_regression(column)) return;
    Formula formula = lines_[column];
    free_distinct_levels(formula, state_, rows_[column].fit);
    set_formula(std::move(formula));
  }

  void add_curves(int column) {
    if (!has_regression(column)) return;
    Formula formula = specification_.conditionals[column].formula;
    std::vector<Feature> curves = find_curves(formula);
    // A curve skews a column, so its scale may have been chosen only to make up for the curve.
    if (!curves.empty() && state_.profile(column).scales.size() > 1) {
      const int scale = choose_scales(column, predictors_[column], curves, state_).scale;
      if (std::exchange(formula.scale, scale) != scale) {
        learn_prior(formula, state_, rows_[column].fit);
        curves = find_curves(formula);
      }
    }
    formula.basis.features.insert(formula.basis.features.end(), curves.begin(), curves.end());
    set_formula(std::move(formula));
  }

  std::vector<Feature> find_curves(const Formula& formula) {
    const int column = formula.column;
    Regression& model = specification_.pilot[column].regression;
    fit_mode(formula, state_, rows_[column].fit, model);
    curves_[column] = choose_terms(formula, model, predictors_[column], state_);
    std::vector<Feature> features;
    for (const CurvedTerm& term : curves_[column]) features.push_back(term.feature);
    return features;
  }

  void choose_conditionals() {
    const std::vector<Conditional> usual = specification_.conditionals;
    const std::vector<int> responses = choose_responses(curves_, state_);
    std::optional<RowSpace> space;
    if (width_ <= most_columns_for_neighbours) {
      space.emplace(state_.chain().data(), rows_, specification_.profiles, specification_.normals,
                    state_.context());
    }
    for_columns([&](int column, Random& random) {
      Conditional& chosen = specification_.conditionals[column];
      const int response = responses[column];
      if (has_regression(column)) {
        chosen = choose_noise(usual[column], response < 0 ? nullptr : &usual[response].formula,
                              {predictors_[column], state_, space ? &*space : nullptr}, random);
      }
      chosen.nestings = find_nestings(column, predictors_[column], state_);
      specification_.pilot[column] = {};
      // No sweep visits a complete column, and the table that is filled may be longer than this.
      if (rows_[column].fill.empty())
        fit_column(chosen, specification_.pilot[column], state_, random);
    });
    if (specification_.has_neighbours()) neighbours_ = space->search_all();
    for (ColumnModel& parameters : specification_.pilot) parameters.neighbours = &neighbours_;
  }

  Specification& specification_;
  int width_;
  ChainRows rows_;
  ScaledChain state_;
  Random random_;
  std::vector<std::vector<int>> predictors_;
  std::vector<Formula> lines_;  // with scales, and without curves
  std::vector<std::vector<CurvedTerm>> curves_;
  NeighbourTable neighbours_;
};

}  // namespace

Transforms Specification::transforms() const {
  Transforms transforms{std::vector<unsigned>(conditionals.size())};
  for (const Conditional& conditional : conditionals) conditional.mark(transforms);
  for (const JointNormal& normal : normals) normal.basis.mark(transforms);
  return transforms;
}

bool Specification::has_neighbours() const {
  return std::any_of(conditionals.begin(), conditionals.end(),
                     [](const Conditional& own) { return own.noise.has_neighbours(); });
}

Specification specify_draws(const Table& whole, const Table& pilot,
                            const std::vector<Support>& supports, const Random& random,
                            Context& context) {
  context.expect(static_cast<double>(column_stages) * whole.width());
  Specification specification;
  specification.profiles = make_profiles(whole, supports, context);
  Pilot(pilot, random, specification, context).run();
  for (ColumnModel& parameters : specification.pilot) parameters.neighbours = nullptr;
  return specification;
}

}  // namespace infill
