#include "core/draws/joint_normal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/indices.h"

namespace infill {
namespace {

// A row costs the cube of its missing features.
constexpr std::size_t most_features = 96;
// Rarer levels share the place of the commonest.
constexpr std::size_t most_indicators = 40;
constexpr double least_ridge = 1e-6;
// A gap is tied if the other gaps of its row leave less than this share of its variance.
constexpr double tied_share = 0.2;

std::size_t indicator_count(const Profile& profile) {
  return std::min(profile.levels.size() - 1, most_indicators);
}

std::vector<Feature> features_of(int column, int scale, const Profile& profile) {
  if (profile.levels.empty()) return {{{column, scale}}};
  // A factor with one level has the indicator of no level at all.
  if (profile.levels.size() == 1) return {{indicator(column, 0, -1)}};
  std::vector<Feature> features;
  for (std::size_t rank = 1; rank <= indicator_count(profile); ++rank) {
    features.push_back({indicator(column, 0, static_cast<float>(profile.levels[rank]))});
  }
  return features;
}

// Each column is followed by its strongest predictors that have no place yet.
std::vector<int> related_order(const std::vector<std::vector<int>>& neighbours) {
  constexpr std::size_t followers = 4;
  std::vector<int> order;
  std::vector<bool> placed(neighbours.size());
  for (int first = 0; first < static_cast<int>(neighbours.size()); ++first) {
    for (std::vector<int> waiting{first}; !waiting.empty();) {
      const int column = waiting.back();
      waiting.pop_back();
      if (placed[column]) continue;
      placed[column] = true;
      order.push_back(column);
      const std::vector<int>& own = neighbours[column];
      waiting.insert(waiting.end(), own.rend() - std::min(own.size(), followers), own.rend());
    }
  }
  return order;
}

// The features of one column, and its draws so far.
struct Member {
  int column;
  int first;
  int count;
  std::vector<double> fills;
  double tied = 0;
};

class RowSampler {
 public:
  RowSampler(const JointNormal& normal, const ScaledChain& state, bool guesses, Random& random)
      : normal_(normal),
        state_(state),
        guesses_(guesses),
        random_(random),
        size_(static_cast<int>(normal.means.size())),
        lower_(normal.precision.size()),
        right_(size_) {
    for (int feature = 0; feature < size_; ++feature) {
      const int column = normal.basis.features[feature].first.column;
      if (members.empty() || members.back().column != column) {
        members.push_back({column, feature, 0, {}});
      }
      ++members.back().count;
    }
  }

  // `values` are the row's features, and are overwritten.
  void draw(int row, double* values, int donor = -1, const double* centre = nullptr) {
    lacking_.clear();
    missing_.clear();
    donor_ = donor;
    centre_ = donor >= 0 ? centre : normal_.means.data();
    for (int feature = 0; feature < size_; ++feature) values[feature] -= centre_[feature];
    for (Member& member : members) {
      if (!is_missing(state_.chain().data().at(row, member.column))) continue;
      lacking_.push_back(&member);
      for (int feature = member.first; feature < member.first + member.count; ++feature) {
        missing_.push_back(feature);
        values[feature] = 0;
      }
    }
    factorise(values);
    next_ = static_cast<int>(missing_.size()) - 1;
    for (auto member = lacking_.rbegin(); member != lacking_.rend(); ++member) {
      const bool categorical = state_.table().columns[(*member)->column].categorical();
      (*member)->fills.push_back(categorical ? draw_level(**member) : draw_number(**member));
    }
  }

  std::vector<Member> members;

 private:
  // L L' is the precision of the missing features, and L^-1 right their pull from the observed ones.
  // The diagonal of L is held as its inverse.
  void factorise(const double* values) {
    for (int line = 0; line < static_cast<int>(missing_.size()); ++line) {
      const double* precision = &normal_.precision[missing_[line] * size_];
      double* own = &lower_[line * size_];
      double pivot = precision[missing_[line]];
      double right = -inner_product(precision, values, size_);
      for (int earlier = 0; earlier < line; ++earlier) {
        const double* other = &lower_[earlier * size_];
        own[earlier] =
            (precision[missing_[earlier]] - std::inner_product(own, own + earlier, other, 0.0)) * other[earlier];
        pivot -= own[earlier] * own[earlier];
        right -= own[earlier] * right_[earlier];
      }
      own[line] = 1 / std::sqrt(std::max(pivot, least_ridge));
      right_[line] = right * own[line];
    }
  }

  // Of the next feature, given the observed ones and those already drawn.
  double deviation() const { return lower_[next_ * size_ + next_]; }
  double mean() const { return centre_[missing_[next_]] + right_[next_] * deviation(); }

  void settle(double value) {
    const double shortfall = centre_[missing_[next_]] - value;
    for (int line = 0; line < next_; ++line) right_[line] += shortfall * lower_[next_ * size_ + line];
    --next_;
  }

  double draw_number(Member& member) {
    const Column& column = state_.table().columns[member.column];
    const Profile& profile = state_.profile(member.column);
    const Scale& scale = profile.scales[normal_.basis.features[member.first].first.scale];
    const double given_all = 1 / normal_.precision[member.first * size_ + member.first];
    if (given_all < tied_share * deviation() * deviation()) ++member.tied;
    if (donor_ >= 0) {
      const double own = state_.table().at(donor_, member.column);
      const double moved = mean();
      const double value = scale.backward(moved + scale.forward(own) - centre_[member.first]);
      settle(moved);
      const bool mass = std::find(profile.point_masses.begin(), profile.point_masses.end(), own) != profile.point_masses.end();
      return mass || !(value >= column.lower && value <= column.upper) ? own : profile.support.nearest(value);
    }
    double scaled = mean() + (guesses_ ? 0 : deviation() * random_.normal());
    double value = scale.backward(scaled);
    if (!(value >= column.lower && value <= column.upper)) {
      scaled = random_.truncated_normal(mean(), deviation(), scale.forward(column.lower),
                                        scale.forward(column.upper));
      value = std::clamp(scale.backward(scaled), column.lower, column.upper);
    }
    settle(scaled);
    return profile.support.nearest(value);
  }

  // An indicator's mean is the chance of its level, given that those before it were not drawn.
  double draw_level(const Member& member) {
    const Profile& profile = state_.profile(member.column);
    const auto indicators = static_cast<int>(indicator_count(profile));
    int rank = 0;
    for (int own = member.count; own > 0; --own) {
      if (rank == 0 && own <= indicators && random_.uniform() < mean()) rank = own;
      settle(rank == own ? 1 : 0);
    }
    if (rank > 0 || indicators + 1 == static_cast<int>(profile.levels.size())) {
      return profile.levels[rank];
    }
    std::vector<double> counts = profile.counts;
    std::fill_n(counts.begin() + 1, indicators, 0);
    return profile.levels[random_.category(counts.data(), static_cast<int>(counts.size()))];
  }

  const JointNormal& normal_;
  const ScaledChain& state_;
  bool guesses_;
  Random& random_;
  int size_;
  std::vector<Member*> lacking_;
  std::vector<int> missing_;  // their features
  std::vector<double> lower_;
  std::vector<double> right_;
  int donor_ = -1;
  const double* centre_ = nullptr;
  int next_ = 0;  // features are drawn from the last to the first
};

double fill_gaps(const JointNormal& normal, ScaledChain& state, bool guesses, Random& random) {
  RowSampler sampler(normal, state, guesses, random);
  for_design_blocks(normal.basis, normal.basis.layout(state.table()), state,
                    first_numbers(state.table().rows), [&](Design& design, std::size_t first) {
                      for (int row = 0; row < design.rows; ++row) {
                        sampler.draw(static_cast<int>(first) + row,
                                     &design.values[row * design.stride + 1]);
                      }
                    });
  double tied = 0;
  for (Member& member : sampler.members) {
    if (member.fills.empty()) continue;
    tied = std::max(tied, member.tied / static_cast<double>(member.fills.size()));
    state.fill(member.column, std::move(member.fills));
  }
  return tied;
}

}  // namespace

std::vector<JointNormal> lay_out_normals(const std::vector<int>& scales,
                                         const std::vector<std::vector<int>>& neighbours,
                                         const ScaledChain& state) {
  std::vector<JointNormal> normals(1);
  for (const int column : related_order(neighbours)) {
    const std::vector<Feature> own = features_of(column, scales[column], state.profile(column));
    if (normals.back().basis.features.size() + own.size() > most_features) normals.emplace_back();
    std::vector<Feature>& features = normals.back().basis.features;
    features.insert(features.end(), own.begin(), own.end());
  }
  return normals;
}

double fit_normal(JointNormal& normal, const ScaledChain& state) {
  const auto [rows, weights] =
      weigh_rows(first_numbers(state.table().rows), state, Uncertainty::bootstrap);
  const SymmetricMatrix products = cross_products(normal.basis, state, rows, weights, {});
  const auto size = static_cast<int>(normal.basis.features.size());
  const double crowding = std::min(size / static_cast<double>(rows.size()), 1.5);
  SymmetricMatrix covariance(size);
  normal.means.resize(size);
  for (int first = 0; first < size; ++first) {
    normal.means[first] = products.at(first + 1, 0) / products.at(0, 0);
    for (int second = 0; second <= first; ++second) {
      covariance.at(first, second) = products.at(first + 1, second + 1) / products.at(0, 0) -
                                     normal.means[first] * normal.means[second];
    }
    covariance.at(first, first) *= 1 + std::pow(crowding, 3) / 4;
    covariance.at(first, first) += least_ridge;
  }
  const Cholesky factor(covariance, first_numbers(size), std::vector<double>(size), state.context());
  normal.precision.clear();
  double log_determinant = 0;
  for (int feature = 0; feature < size; ++feature) {
    std::vector<double> line(size);
    line[feature] = 1;
    line = factor.solve(line);
    normal.precision.insert(normal.precision.end(), line.begin(), line.end());
    log_determinant += std::log(factor.pivot(feature));
  }
  return log_determinant;
}

double draw_from_normal(const JointNormal& normal, ScaledChain& state, Random& random) {
  return fill_gaps(normal, state, false, random);
}

void borrow_from_donors(const JointNormal& normal, const std::vector<int>& donors, ScaledChain& state, Random& random) {
  RowSampler sampler(normal, state, false, random);
  const Layout layout = normal.basis.layout(state.table());
  for_design_blocks(normal.basis, layout, state,
                    first_numbers(state.table().rows), [&](Design& design, std::size_t first) {
                      const Design theirs = make_design(normal.basis, layout, state, {&donors[first], static_cast<std::size_t>(design.rows)});
                      for (int row = 0; row < design.rows; ++row) {
                        sampler.draw(static_cast<int>(first) + row,
                                     &design.values[row * design.stride + 1], donors[first + row], theirs.values_of(row) + 1);
                      }
                    });
  for (Member& member : sampler.members) {
    if (!member.fills.empty()) state.fill(member.column, std::move(member.fills));
  }
}

void guess_from_normal(const JointNormal& normal, ScaledChain& state, Random& random) {
  fill_gaps(normal, state, true, random);
}

}  // namespace infill
