// Trees against brute force, and the out-of-bag predictions of forests.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/base/indices.h"
#include "core/tree/forest.h"
#include "helpers.h"

namespace infill::test {
namespace {

// A forest for the last column, and its outputs for each row in turn.
Values forest_predictions(const Data& data, const ForestOptions& options,
                          const CaseWeights& weights = {}, int threads = 1) {
  Context context = with_threads(threads);
  const Table table = data.table();
  const int last = table.width() - 1;
  const BinnedTable binned(table, context);
  const Target target = make_target(table.columns[last], table.observed_rows(last), weights);
  const Forest forest =
      grow_forest(binned, first_numbers(last), target, options, Random(1), context);
  return predict(forest, binned, first_numbers(table.rows), context);
}

// The fitted values of one tree that sees every row and tries every predictor.
Values one_tree(const Data& data, const TreeOptions& tree = {}, const CaseWeights& weights = {}) {
  ForestOptions options;
  options.trees = 1;
  options.tree = tree;
  options.replace = false;
  return forest_predictions(data, options, weights);
}

Data numbers(const Values& x, const Values& y) { return {{x, y}, {0, 0}}; }

Values whole_numbers(int count, int first, int last, Random& random) {
  return generate(count, [&](int) { return first + random.below(last - first + 1); });
}

TreeOptions with_leaves(int max_leaves, double min_leaf = 1) {
  TreeOptions options;
  options.max_leaves = max_leaves;
  options.min_leaf = min_leaf;
  return options;
}

// The choice of one split, with the target in the last column.
struct Stump {
  Data data;
  Values weights;
  double min_leaf = 1;

  int rows() const { return static_cast<int>(weights.size()); }
  int channels() const { return std::max(data.levels.back(), 1); }

  // The target of a row, or whether it is in a class.
  double target(int row, int channel) const {
    const double value = data.columns.back()[row];
    if (data.levels.back() == 0) return value;
    return value == channel ? 1 : 0;
  }

  // The weighted sum of squares around the means of the two sides.
  double impurity(const std::function<bool(int row)>& goes_left) const {
    Values sizes(2), sums(2 * channels());
    double total = 0;
    for (int row = 0; row < rows(); ++row) {
      const int side = goes_left(row) ? 0 : 1;
      sizes[side] += weights[row];
      for (int channel = 0; channel < channels(); ++channel) {
        sums[2 * channel + side] += weights[row] * target(row, channel);
        total += weights[row] * std::pow(target(row, channel), 2);
      }
    }
    const double smaller = std::min(sizes[0], sizes[1]);
    if (smaller > 0 && smaller < min_leaf) return INFINITY;
    for (int index = 0; index < 2 * channels(); ++index) {
      if (sizes[index % 2] > 0) total -= std::pow(sums[index], 2) / sizes[index % 2];
    }
    return total;
  }

  double best_of_all_cuts() const {
    double best = INFINITY;
    for (std::size_t column = 0; column + 1 < data.columns.size(); ++column) {
      const Values& x = data.columns[column];
      for (const double cut : x) {
        best = std::min(best, impurity([&](int row) { return x[row] <= cut; }));
      }
    }
    return best;
  }

  double best_of_all_subsets() const {
    double best = INFINITY;
    for (int subset = 0; subset < 1 << data.levels[0]; ++subset) {
      const auto has = [&](int row) {
        return (subset >> static_cast<int>(data.columns[0][row])) % 2 == 1;
      };
      best = std::min(best, impurity(has));
    }
    return best;
  }

  double grown() const {
    const Values fitted = one_tree(data, with_leaves(2, min_leaf), {weights, {}});
    double total = 0;
    for (int cell = 0; cell < rows() * channels(); ++cell) {
      const int row = cell / channels();
      total += weights[row] * std::pow(target(row, cell % channels()) - fitted[cell], 2);
    }
    return total;
  }
};

Values random_target(int rows, int classes, Random& random) {
  if (classes > 0) return whole_numbers(rows, 0, classes - 1, random);
  return generate(rows, [&](int) { return random.gamma(1); });
}

TEST("a split is the brute-force best, at every node size") {
  Random random(1);
  for (const int values : {3, 16, 250}) {
    for (const int classes : {0, 2, 5}) {
      for (const int rows : {3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 200}) {
        name_case(std::to_string(rows) + " rows, " + std::to_string(classes) + " classes, " +
                  std::to_string(values) + " values");
        Stump stump{{}, whole_numbers(rows, 1, 3, random), 1.0 + random.below(4)};
        for (int x = 0; x < 3; ++x) stump.data.add(whole_numbers(rows, 1, values, random));
        stump.data.add(random_target(rows, classes, random), classes);
        const double best = stump.best_of_all_cuts();
        CHECK_BELOW(std::abs(stump.grown() - best) / (best + 1), 1e-5);
      }
    }
  }
}

TEST("a split on an unordered factor is the best of all subsets of its levels") {
  Random random(2);
  for (int repeat = 0; repeat < 10; ++repeat) {
    const int classes = 2 * (repeat % 2);
    Stump stump{{}, Values(60, 1)};
    stump.data.add(whole_numbers(60, 0, 5, random), 6);
    stump.data.add(random_target(60, classes, random), classes);
    CHECK_BELOW(relative_error({stump.grown()}, {stump.best_of_all_subsets()}), 1e-5);
  }
}

TEST("leaf size, leaf cap and complexity each limit a tree") {
  Random random(3);
  const Values x = generate(200, [](int row) { return row; });
  const Values low = normal_values(100, random),
               high = plus(normal_values(100, random), Values(100, 10));
  const Values y = generate(200, [&](int row) { return row < 100 ? low[row] : high[row - 100]; });
  const Data data = numbers(x, y);
  CHECK_BELOW(relative_error(one_tree(data), y), 1e-5);

  const Values coarse = one_tree(data, with_leaves(200, 15));
  for (const double leaf : coarse) CHECK(std::count(coarse.begin(), coarse.end(), leaf) >= 15);
  const Values capped = one_tree(data, with_leaves(7));
  CHECK(std::set<double>(capped.begin(), capped.end()).size() == 7);

  TreeOptions pruned;
  pruned.cp = 0.05;
  const Values means = generate(200, [&](int row) { return mean(row < 100 ? low : high); });
  CHECK_BELOW(relative_error(one_tree(data, pruned), means), 1e-5);
}

TEST("weights act as repeated rows") {
  Random random(4);
  const Values x = normal_values(80, random), y = normal_values(80, random);
  const Values times = whole_numbers(80, 1, 3, random);
  const auto repeated = [&](const Values& values) {
    Values all;
    for (int row = 0; row < 80; ++row)
      all.insert(all.end(), static_cast<int>(times[row]), values[row]);
    return all;
  };
  const TreeOptions options = with_leaves(80, 6);
  const Values weighted = one_tree(numbers(x, y), options, {times, {}});
  const Values unweighted = one_tree(numbers(repeated(x), repeated(y)), options);
  CHECK_BELOW(relative_error(repeated(weighted), unweighted), 1e-5);
}

TEST("class weights set the probabilities of equally frequent classes") {
  const Values weights{0.1, 0.2, 0.7};
  Values probabilities = one_tree({{Values(6), {0, 1, 2, 0, 1, 2}}, {0, 3}}, {}, {{}, weights});
  probabilities.resize(3);
  CHECK_BELOW(relative_error(probabilities, weights), 1e-6);
}

TEST("an outlier costs the other rows no precision, whatever the units") {
  const Values x = generate(100, [](int row) { return row; });
  for (const double unit : {1e-200, 1.0, 1e200}) {
    Values y = generate(100, [&](int row) { return unit * (row < 99 ? std::sin(row + 1) : 1e12); });
    Values fitted = one_tree(numbers(x, y));
    fitted.pop_back();
    y.pop_back();
    CHECK_BELOW(relative_error(fitted, y), 1e-5);
  }
}

TEST("an unseen row in a tail is not sent along with an outlier") {
  Values y(80, 0);
  y.resize(100, NAN);
  y.push_back(1e6);
  for (const double sign : {-1, 1}) {
    const Values x = generate(101, [&](int row) { return sign * (row < 100 ? row + 1 : 1e6); });
    const Values fitted = one_tree(numbers(x, y));
    CHECK(Values(&fitted[80], &fitted[100]) == Values(20, 0));
  }
}

TEST("factors of 600 levels work as predictor and as target") {
  constexpr int levels = 600;
  constexpr int rows = 4 * levels;
  Random random(5);
  const Values effects = normal_values(levels, random);
  const Values level = generate(rows, [](int row) { return row % levels; });
  const Values effect = generate(rows, [&](int row) { return effects[row % levels]; });
  CHECK(correlation(one_tree({{level, effect}, {levels, 0}}), effect) > 0.999);

  const Values quotient = generate(rows, [](int row) { return std::div(row % levels, 30).quot; });
  const Values remainder = generate(rows, [](int row) { return row % 30; });
  const Values probabilities = one_tree({{quotient, remainder, level}, {0, 30, levels}});
  const Values likeliest = generate(rows, [&](int row) {
    const double* own = &probabilities[row * levels];
    return std::max_element(own, own + levels) - own;
  });
  CHECK(likeliest == level);
}

TEST("out-of-bag predictions are honest, and the same on one thread as on two") {
  constexpr int rows = 1000;
  Random random(6);
  Data signal;
  for (int x = 0; x < 3; ++x) signal.add(normal_values(rows, random));
  Data noise = signal;
  noise.add(whole_numbers(rows, 0, 1, random), 2);
  ForestOptions options;
  options.out_of_bag = true;
  options.tree.mtry = 1;
  const Values probabilities = forest_predictions(noise, options);
  const Values first = generate(rows, [&](int row) { return probabilities[2 * row]; });
  const Values second = generate(rows, [&](int row) { return probabilities[2 * row + 1]; });
  CHECK_BELOW(relative_error(plus(first, second), Values(rows, 1)), 1e-6);
  CHECK_BELOW(std::abs(correlation(second, noise.columns.back())), 0.15);
  CHECK(forest_predictions(noise, options, {}, 2) == probabilities);

  signal.add(
      generate(rows, [&](int row) { return signal.columns[0][row] * signal.columns[1][row]; }));
  options.tree.mtry = 2;
  CHECK(correlation(forest_predictions(signal, options, {}, 2), signal.columns.back()) > 0.85);
}

}  // namespace
}  // namespace infill::test
