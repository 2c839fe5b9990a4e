#include "core/mixture/train.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>

#include "core/base/indices.h"
#include "core/mixture/borrow.h"
#include "core/mixture/copies.h"
#include "core/mixture/mixture.h"
#include "core/mixture/partition.h"
#include "core/mixture/rare_columns.h"
#include "core/mixture/stored_mixture.h"

namespace infill {
namespace {

// A table in one encoding, with what one Gaussian makes of it.
struct Start {
  Start(const Table& table, const StartOptions& options)
      : encoding(make_encoding(table, options.encoding)),
        rows(encoding, table.rows),
        filled(encoding, 0),
        covariance(triangle(encoding.features), 0.0F) {
    for (int row = 0; row < table.rows; ++row) rows.set(row, table, row);
    ridge_discounts = copy_discounts(rows, encoding.features);
    filled = rows;
    for (int row = 0; row < table.rows; ++row) filled.complete(row);
  }

  MixtureEncoding encoding;
  Rows rows;
  Rows filled;
  std::vector<float> covariance;
  std::vector<float> ridge_discounts;
  std::vector<float> lacking;  // the covariance that the fills of rare columns lack, if any
};

// A run of rows with sums of its own, so that threads can share the training of one mixture.
struct Shard {
  explicit Shard(const MixtureShape& shape)
      : posterior(shape),
        statistics(static_cast<std::size_t>(shape.blocks()) * shape.statistic_entries()) {
    // Leaving out more blocks than a prediction does saves a third of the time, and no accuracy.
    posterior.reach /= 2;
  }

  Posterior posterior;
  AlignedVector<Entry> statistics;
};

constexpr int shard_rows = 256;

class MixtureTrainer {
 public:
  // A mixture that trains `alone` has the threads to itself.
  MixtureTrainer(const Start& start, const MixtureOptions& options, bool alone, Random random,
                 Context& context)
      : start_(start),
        shape_{start.encoding.features, start.encoding.multinomial_levels, options.components,
               static_cast<float>(options.degrees)},
        sharpness_(static_cast<float>(options.sharpness)),
        parameters_(static_cast<std::size_t>(shape_.blocks()) * shape_.parameter_entries()),
        covariances_(static_cast<std::size_t>(shape_.blocks()) * shape_.covariance_entries()),
        context_(context) {
    set_prior(options);
    choose_rows(options, random);
    const int most_shards = alone ? 8 : 1;
    shards_.assign(std::clamp(row_count() / shard_rows, 1, most_shards), Shard(shape_));
    begin_from_groups(random);
    bool drifting = false;
    for (int step = 0; step < (drifting ? options.most_steps : options.steps); ++step) {
      const std::vector<Entry> means(parameters_.begin(), parameters_.begin() + shape_.features);
      // Rows drift between blocks, so look at all of them again now and then.
      constexpr int steps_between_searches = 10;
      if (step % steps_between_searches == 0) blocks_.assign(chosen_.size(), every_block);
      learn(step == options.steps - 1 ? Step::last : Step::middle,
            [&](int index, Posterior& posterior) {
              const Row row = start_.rows[chosen_[index]];
              condition(training_mixture(), row, blocks_[index], posterior);
              blocks_[index] = posterior.plausible;
              return row;
            });
      drifting = has_moved(means);
    }
  }

  Mixture mixture() const { return {shape_, parameters_.data(), sharpness_}; }

  Influence influence() const {
    Influence influence{counts_, std::vector<std::uint8_t>(start_.rows.count()), sharpness_,
                        prior_.rows, prior_.dirichlet_rows};
    for (const int row : chosen_) influence.learned[row] = 1;
    return influence;
  }

  // The lower triangle of the first component's covariance.
  std::vector<float> first_covariance() const {
    std::vector<float> covariance(triangle(shape_.features));
    for (std::size_t index = 0; index < covariance.size(); ++index) {
      covariance[index] = covariances_[index].lane[0];
    }
    return covariance;
  }

 private:
  enum class Step { first, middle, last };

  Mixture training_mixture() const {
    return {shape_, parameters_.data(), sharpness_, covariances_.data()};
  }
  int row_count() const { return static_cast<int>(chosen_.size()); }

  // Where gaps depend strongly on other columns, EM takes many small steps in one direction.
  bool has_moved(const std::vector<Entry>& means) const {
    return !std::equal(means.begin(), means.end(), parameters_.begin(),
                       [](const Entry& before, const Entry& after) {
                         return std::abs(after.lane[0] - before.lane[0]) < 1e-3F;
                       });
  }

  void set_prior(const MixtureOptions& options) {
    prior_ = {start_.covariance, static_cast<float>(options.prior_rows),
              static_cast<float>(options.dirichlet_rows)};
    for (float& entry : prior_.covariance) entry *= static_cast<float>(options.prior_scale);
    for (int feature = 0; feature < shape_.features; ++feature) {
      prior_.covariance[triangle(feature) + feature] +=
          static_cast<float>(options.ridge) * start_.ridge_discounts[feature];
    }
  }

  void choose_rows(const MixtureOptions& options, Random& random) {
    chosen_ = first_numbers(start_.rows.count());
    if (options.rows < start_.rows.count()) {
      random.sample_to_front(chosen_, options.rows);
      chosen_.resize(options.rows);
    }
  }

  // The first step, on filled rows that each belong to one component of each mixture.
  void begin_from_groups(const Random& random) {
    std::vector<std::vector<int>> groups(shape_.starts());
    context_.parallel_for(shape_.starts(), [&](int start, int /*worker*/) {
      Random own = random.stream(start);
      groups[start] =
          partition_rows(start_.encoding, start_.filled, chosen_, shape_.components, own);
    });
    // Visiting rows group by group keeps their blocks in the cache.
    std::vector<int> order = first_numbers(row_count());
    std::stable_sort(order.begin(), order.end(),
                     [&](int one, int two) { return groups[0][one] < groups[0][two]; });
    const std::vector<int> unsorted = chosen_;
    for (int index = 0; index < row_count(); ++index) chosen_[index] = unsorted[order[index]];
    learn(Step::first, [&](int index, Posterior& posterior) {
      const Row row = start_.filled[chosen_[index]];
      const int block = groups[0][order[index]] / block_lanes;
      Entry& responsibilities = posterior.responsibilities[block] = {};
      for (int start = 0; start < shape_.starts(); ++start) {
        const int component = start * shape_.components + groups[start][order[index]];
        responsibilities.lane[component % block_lanes] = 1;
      }
      posterior.active = BlockSet{1} << block;
      std::fill_n(posterior.distances[block].lane, block_lanes, shape_.features);
      for (int feature = 0; feature < shape_.features; ++feature) {
        std::fill_n(posterior.work_of(block)[feature].lane, block_lanes, row.values[feature]);
      }
      return row;
    });
  }

  // One step of EM. `weigh(index, posterior)` gives a chosen row and sets its posterior.
  template <typename Weigh>
  void learn(Step step, const Weigh& weigh) {
    const auto count = static_cast<int>(shards_.size());
    const int size = (row_count() + count - 1) / count;
    context_.parallel_for(count, [&](int task, int /*worker*/) {
      Shard& shard = shards_[task];
      for (int index = task * size; index < std::min((task + 1) * size, row_count()); ++index) {
        if (index % shard_rows == 0) context_.check();
        const Row row = weigh(index, shard.posterior);
        accumulate(training_mixture(), row, shard.posterior, shard.statistics.data());
      }
    });
    AlignedVector<Entry>& total = shards_.front().statistics;
    for (int task = 1; task < count; ++task) move_sums(shards_[task].statistics, total);
    if (step == Step::first) add_lacking_scatter(total.data());
    if (step == Step::last)
      borrow_multinomials(mixture(), start_.encoding, start_.filled, total.data());
    keep_counts(total.data());
    update(shape_, prior_, start_.encoding, total.data(), parameters_.data(), covariances_.data());
  }

  void keep_counts(const Entry* statistics) {
    counts_.clear();
    for (int block = 0; block < shape_.blocks(); ++block) {
      const Entry* sums = statistics + block * shape_.statistic_entries();
      counts_.insert(counts_.end(), sums + shape_.count(), sums + shape_.scores());
    }
  }

  // EM would be as slow to find the noise of a rare column as its slopes.
  void add_lacking_scatter(Entry* statistics) const {
    for (int block = 0; block < shape_.blocks(); ++block) {
      Entry* sums = statistics + block * shape_.statistic_entries();
      for (std::size_t index = 0; index < start_.lacking.size(); ++index) {
        for (int lane = 0; lane < block_lanes; ++lane) {
          sums[shape_.scatter() + index].lane[lane] +=
              sums[shape_.count()].lane[lane] * start_.lacking[index];
        }
      }
    }
  }

  static void move_sums(AlignedVector<Entry>& source, AlignedVector<Entry>& total) {
    for (std::size_t index = 0; index < total.size(); ++index) {
      const Entry sums = std::exchange(source[index], {});
      for (int lane = 0; lane < block_lanes; ++lane) total[index].lane[lane] += sums.lane[lane];
    }
  }

  const Start& start_;
  MixtureShape shape_;
  float sharpness_;
  Prior prior_;
  AlignedVector<Entry> parameters_;
  AlignedVector<Entry> covariances_;
  std::vector<Entry> counts_;
  std::vector<Shard> shards_;
  std::vector<int> chosen_;
  std::vector<BlockSet> blocks_;
  Context& context_;
};

// Takes the fills and the covariance of a mixture of single Gaussians.
void adopt_gaussian(const MixtureTrainer& gaussian, Start& start, Context& context) {
  const Mixture mixture = gaussian.mixture();
  const int count = start.rows.count();
  context.parallel_for((count + shard_rows - 1) / shard_rows, [&](int task, int /*worker*/) {
    Posterior posterior(mixture.shape);
    for (int index = task * shard_rows; index < std::min((task + 1) * shard_rows, count); ++index) {
      const Row row = start.rows[index];
      condition(mixture, row, every_block, posterior);
      float* values = start.filled.complete(index);
      for (int position = row.observed; position < mixture.shape.features; ++position) {
        const int feature = row.order[position];
        values[feature] = mixture.parameters[feature].lane[0] + posterior.work[position].lane[0];
      }
    }
  });
  start.covariance = gaussian.first_covariance();
}

// Fills the common columns from each other alone, and then the rare ones from them. A fill that had
// seen a rare column would seem to predict it.
void start_rare_columns(const Table& table, const StartOptions& options, const Random& random,
                        Start& start, Context& context) {
  const std::vector<double> blank(table.rows, std::nan(""));
  Table common = table;
  for (const int column : options.rare_columns) common.columns.at(column).values = blank.data();
  for (int row = 0; row < table.rows; ++row) start.rows.set(row, common, row);
  adopt_gaussian(MixtureTrainer(start, options.common_gaussian, true, random, context), start,
                 context);
  for (int row = 0; row < table.rows; ++row) {
    start.rows.set(row, table, row);
    const Row own = start.rows[row];
    float* values = start.filled.complete(row);
    for (int place = 0; place < own.observed; ++place) {
      values[own.order[place]] = own.values[own.order[place]];
    }
  }
  start.lacking =
      regress_rare_columns(table, options.rare_columns, start.encoding, start.filled, context);
}

}  // namespace

TrainedMixtures train_mixtures(const Table& table, const std::vector<StartOptions>& encodings,
                               const std::vector<MixtureOptions>& mixtures, const Random& random,
                               Context& context) {
  context.expect(static_cast<double>(encodings.size() + mixtures.size()));
  std::vector<std::unique_ptr<Start>> starts(encodings.size());
  context.parallel_for(static_cast<int>(encodings.size()), [&](int encoding, int /*worker*/) {
    starts[encoding] = std::make_unique<Start>(table, encodings[encoding]);
  });
  for (int encoding = 0; encoding < static_cast<int>(encodings.size()); ++encoding) {
    if (!encodings[encoding].rare_columns.empty()) {
      start_rare_columns(table, encodings[encoding], random.stream(~encoding), *starts[encoding],
                         context);
    }
    const MixtureTrainer gaussian(*starts[encoding], encodings[encoding].gaussian, true,
                                  random.stream(~encoding), context);
    adopt_gaussian(gaussian, *starts[encoding], context);
    context.advance();
  }
  TrainedMixtures trained{std::vector<Bytes>(mixtures.size()),
                          std::vector<Influence>(mixtures.size())};
  context.parallel_for(static_cast<int>(mixtures.size()), [&](int index, int /*worker*/) {
    const Start& start = *starts.at(mixtures[index].encoding);
    const MixtureTrainer trainer(start, mixtures[index], mixtures.size() == 1, random.stream(index),
                                 context);
    trained.stored[index] = store_mixture(start.encoding, trainer.mixture());
    trained.influences[index] = trainer.influence();
    context.advance();
  });
  return trained;
}

}  // namespace infill
