#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/indices.h"
#include "core/draws/joint_normal.h"

namespace infill {
namespace {

constexpr double least_pivot = 1e-6;
// A gap is tied if the other gaps of its row leave less than this share of its variance.
constexpr double tied_share = 0.1;

// The features of one column, and its draws so far.
struct Member {
  int column;
  int first;
  int count;
  const double* observed;
  std::vector<double> fills;
  double tied = 0;
};

class RowSampler {
 public:
  RowSampler(const JointNormal& normal, RowFill kind, const ScaledChain& state, Random& random)
      : normal_(normal),
        kind_(kind),
        state_(state),
        random_(random),
        size_(static_cast<int>(normal.means.size())),
        lower_(normal.precision.size()),
        right_(size_) {
    for (int feature = 0; feature < size_; ++feature) {
      const int column = normal.basis.features[feature].first.column;
      if (members.empty() || members.back().column != column) {
        members.push_back({column, feature, 0, state.chain().data().columns[column].values, {}});
      }
      ++members.back().count;
    }
  }

  // `values` are the row's features, and are overwritten.
  void draw(int row, double* values) {
    find_gaps(row, values);
    factorise(values);
    if (kind_ == RowFill::draw_tied && !has_tie()) {
      for (Member* member : lacking_) {
        member->fills.push_back(state_.table().at(row, member->column));
      }
      return;
    }
    next_ = static_cast<int>(missing_.size()) - 1;
    for (auto member = lacking_.rbegin(); member != lacking_.rend(); ++member) {
      const bool categorical = state_.table().columns[(*member)->column].categorical();
      (*member)->fills.push_back(categorical ? draw_level(**member) : draw_number(**member));
    }
  }

  std::vector<Member> members;

 private:
  // Centres the observed features, and puts the others at 0.
  void find_gaps(int row, double* values) {
    lacking_.clear();
    missing_.clear();
    for (int feature = 0; feature < size_; ++feature) values[feature] -= normal_.means[feature];
    for (Member& member : members) {
      if (!is_missing(member.observed[row])) continue;
      lacking_.push_back(&member);
      for (int feature = member.first; feature < member.first + member.count; ++feature) {
        missing_.push_back(feature);
        values[feature] = 0;
      }
    }
  }

  bool is_tied(int line) const {
    const double given_all = 1 / normal_.precision[missing_[line] * size_ + missing_[line]];
    const double given_some = lower_[line * size_ + line] * lower_[line * size_ + line];
    return given_all < tied_share * given_some;
  }

  // Between numbers. The indicators of one factor are tied to each other, which does no harm.
  bool has_tie() const {
    for (int line = 1; line < static_cast<int>(missing_.size()); ++line) {
      if (!normal_.basis.features[missing_[line]].first.is_indicator() && is_tied(line)) {
        return true;
      }
    }
    return false;
  }

  // L L' is the precision of the missing features, and L^-1 right their pull from the observed
  // ones. The diagonal of L is held as its inverse.
  void factorise(const double* values) {
    for (int line = 0; line < static_cast<int>(missing_.size()); ++line) {
      const double* precision = &normal_.precision[missing_[line] * size_];
      double* own = &lower_[line * size_];
      double pivot = precision[missing_[line]];
      double right = -inner_product(precision, values, size_);
      for (int earlier = 0; earlier < line; ++earlier) {
        const double* other = &lower_[earlier * size_];
        own[earlier] =
            (precision[missing_[earlier]] - std::inner_product(own, own + earlier, other, 0.0)) *
            other[earlier];
        pivot -= own[earlier] * own[earlier];
        right -= own[earlier] * right_[earlier];
      }
      own[line] = 1 / std::sqrt(std::max(pivot, least_pivot));
      right_[line] = right * own[line];
    }
  }

  // Of the next feature, given the observed ones and those already drawn.
  double deviation() const { return lower_[next_ * size_ + next_]; }
  double mean() const { return normal_.means[missing_[next_]] + right_[next_] * deviation(); }

  void settle(double value) {
    const double shortfall = normal_.means[missing_[next_]] - value;
    for (int line = 0; line < next_; ++line) {
      right_[line] += shortfall * lower_[next_ * size_ + line];
    }
    --next_;
  }

  double draw_number(Member& member) {
    const Column& column = state_.table().columns[member.column];
    const Profile& profile = state_.profile(member.column);
    const Scale& scale = profile.scales[normal_.basis.features[member.first].first.scale];
    if (is_tied(next_)) ++member.tied;
    double scaled = mean() + (kind_ == RowFill::guess ? 0 : deviation() * random_.normal());
    double value = scale.backward(scaled);
    // A scale of codes piles up at its ends. To truncate it would pull a block of items inwards.
    if (profile.support.codes.empty() && !(value >= column.lower && value <= column.upper)) {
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
  RowFill kind_;
  const ScaledChain& state_;
  Random& random_;
  int size_;
  std::vector<Member*> lacking_;
  std::vector<int> missing_;  // their features
  std::vector<double> lower_;
  std::vector<double> right_;
  int next_ = 0;  // features are drawn from the last to the first
};

}  // namespace

double fill_from_normal(const JointNormal& normal, RowFill kind, ScaledChain& state,
                        Random& random) {
  RowSampler sampler(normal, kind, state, random);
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

}  // namespace infill
