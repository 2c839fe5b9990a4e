#include <algorithm>
#include <numeric>
#include <utility>

#include "core/relations/search.h"

namespace infill {
namespace {

constexpr std::size_t fewest_ordered_rows = 20;
// Differences with under this share of their columns' spread make the two nearly one quantity.
constexpr double tight_share = 0.1;

// The median, and the standard deviation that the quartiles suggest, unless they tie.
std::pair<double, double> centre_and_spread(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t count = values.size();
  const double quartile_range = values[3 * count / 4] - values[count / 4];
  if (quartile_range > 0) return {values[count / 2], quartile_range / 1.349};
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

// The surprise if the rows were paired at random. It is 0 for columns that hardly overlap.
double pairing_surprise(std::vector<double> early, std::vector<double> late) {
  std::sort(early.begin(), early.end());
  std::sort(late.begin(), late.end());
  double surprise = 0;
  std::size_t below = 0;
  for (std::size_t taken = 0; taken < late.size(); ++taken) {
    while (below < early.size() && early[below] <= late[taken]) ++below;
    surprise += std::log(static_cast<double>(late.size() - taken) / (below - taken));
  }
  return surprise;
}

// The negative differences to expect if they were normal. A true limit has values pressed against
// it, and two correlated columns with different means have none.
double expected_crossings(const std::vector<double>& differences, double half_step) {
  const auto [centre, spread] = centre_and_spread(differences);
  const double distance = (centre + half_step) / (spread + 1e-300);
  return static_cast<double>(differences.size()) * std::erfc(distance / std::sqrt(2.0)) / 2;
}

// Beside a limit the smallest differences spread evenly, or crowd together. In a smooth tail they
// thin out.
bool ends_abruptly(std::vector<double> differences, double half_step, double early_spread) {
  constexpr double thinning = 0.6;  // their mean over their largest; a half if they are even
  std::sort(differences.begin(), differences.end());
  differences.resize(std::clamp<std::size_t>(differences.size() / 4, 10, 40));
  const double wall = half_step > 0 ? differences.front() - half_step : 0;
  const double width = differences.back() + half_step - wall;
  const double mean = std::accumulate(differences.begin(), differences.end(), 0.0) /
                      static_cast<double>(differences.size());
  return mean - wall <= thinning * width || width <= tight_share * early_spread;
}

// For counts: the differences of -1 to expect from those of 0 and 1, at half the rate of a straight
// line on the log scale. A tie at the floor or the ceiling of a scale could not have gone further.
double expected_below_ties(const std::vector<double>& early, const std::vector<double>& late) {
  const double floor = *std::min_element(late.begin(), late.end());
  const double ceiling = *std::max_element(early.begin(), early.end());
  double ties = 0;
  double ones = 0;
  for (std::size_t row = 0; row < early.size(); ++row) {
    ties += late[row] == early[row] && late[row] > floor && early[row] < ceiling ? 1 : 0;
    ones += late[row] == early[row] + 1 ? 1 : 0;
  }
  return ties * std::min(ties / std::max(ones, 1.0), 1.0) / 2;
}

bool presses_on_limit(const std::vector<double>& early, const std::vector<double>& late,
                      double needed) {
  std::vector<double> differences;
  std::vector<double> log_ratios;
  for (std::size_t row = 0; row < early.size(); ++row) {
    differences.push_back(late[row] - early[row]);
    if (early[row] > 0) log_ratios.push_back(std::log(late[row] / early[row]));
  }
  const double early_spread = centre_and_spread(early).second;
  if (centre_and_spread(differences).second < tight_share * early_spread) return true;
  const auto is_whole = [](double value) { return value == std::floor(value); };
  const double half_step = std::all_of(differences.begin(), differences.end(), is_whole) ? 0.5 : 0;
  if (expected_below_ties(early, late) >= needed) return true;
  // One amount that is some multiple of another has skewed differences, and no limit.
  const bool positive = log_ratios.size() == early.size();
  return ends_abruptly(differences, half_step, early_spread) &&
         expected_crossings(differences, half_step) >= needed &&
         (!positive || expected_crossings(log_ratios, 0) >= needed);
}

// The least and the greatest difference, or as soon as they have both signs, any two such.
std::pair<double, double> difference_range(const Table& table, int first, int second,
                                           const std::vector<int>& rows) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const int row : rows) {
    const double difference = table.at(row, second) - table.at(row, first);
    least = difference < least ? difference : least;
    greatest = difference > greatest ? difference : greatest;
    if (least < 0 && greatest > 0) break;
  }
  return {least, greatest};
}

}  // namespace

std::optional<Relation> find_order(const PairSearch& search, int first, int second,
                                   bool are_times) {
  const Table& table = search.table;
  const auto [least, greatest] = difference_range(table, first, second, search.sample);
  if (least < 0 && greatest > 0) return {};
  if (least < 0) std::swap(first, second);
  if (search.margins[first].highest <= search.margins[second].lowest) return {};
  const std::vector<int> rows = complete_rows(table, search.sample, {first, second});
  if (rows.size() < fewest_ordered_rows) return {};
  const std::vector<double> early = table.cells(first, rows);
  const std::vector<double> late = table.cells(second, rows);
  if (!are_times && !presses_on_limit(early, late, search.needed)) return {};
  if (pairing_surprise(early, late) < search.needed) return {};
  const double smallest = difference_range(table, first, second, search.all_rows).first;
  if (smallest < 0) return {};
  return Relation{RelationKind::order, {first, second}, {}, smallest};
}

}  // namespace infill
