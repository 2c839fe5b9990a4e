#include "core/synth/training.h"

#include <algorithm>
#include <cmath>

#include "core/synth/gan.h"

namespace infill {
namespace {

enum Stream {
  encoding_stream,
  training_stream,
  judge_stream,
  calibration_stream,
  trial_stream,
  blur_stream
};

constexpr float blur_step = 0.025F;
constexpr float most_blur = 0.2F;

Quality assess(const Synthesizer& synthesizer, const Judge& judge, Table shape,
               const Random& random, Context& context) {
  std::vector<double> cells(shape.columns.size() * Judge::rows);
  draw_rows(synthesizer, {}, Judge::rows, random, context, cells.data());
  shape.rows = Judge::rows;
  for (std::size_t column = 0; column < shape.columns.size(); ++column) {
    shape.columns[column].values = &cells[column * Judge::rows];
  }
  return judge.assess(shape);
}

// What the choice of a check minimises: the fit at a coarse and at a fine scale, and then straying
// and copying, of which copying costs far more. An early check must be clearly better than a late
// one: the measures are noisy, and a half-trained generator keeps its distance by being wrong.
double loss_of(const Check& check) {
  const Quality& quality = check.quality;
  const double misfit = 0.1 * std::log(quality.discrepancy + 0.02) + std::log(quality.neglect);
  return misfit + quality.strays + 0.1 * check.blur - 0.05 * std::log(check.step) +
         std::max({0.5 * quality.margin, 0.0, -5 * (quality.margin + 0.015)});
}

// On a small table, a generator comes too close to the rows long before it has learned all it can.
// A little noise on its outputs restores the distance at less cost than stopping there.
float next_blur(const Check& check) {
  return std::clamp(check.blur + (check.quality.margin < 0 ? blur_step : -blur_step), 0.0F,
                    most_blur);
}

// Fewer on a wide table, so that their outputs take little memory.
int calibration_rows(const Synthesizer& synthesizer, int most) {
  return std::clamp(4000000 / synthesizer.encoding.features, Judge::rows, most);
}

// The best of many checks is partly a lucky one, so its margin is measured again on more rows, and
// fresh ones.
void settle_blur(Synthesizer& synthesizer, const Judge& judge, const Table& shape,
                 const Random& random, Context& context) {
  constexpr int samples = 3;
  const int rows = calibration_rows(synthesizer, samples * Judge::rows);
  for (; synthesizer.blur < most_blur - blur_step / 2; synthesizer.blur += blur_step) {
    calibrate(synthesizer, rows, random.stream(samples), context);
    double margin = 0;
    for (int sample = 0; sample < samples; ++sample) {
      margin += assess(synthesizer, judge, shape, random.stream(sample), context).margin;
    }
    if (margin >= 0) return;
  }
}

// TGAN's columns depend on the earlier ones, so a shift in one moves the others a little. A second
// round takes that up.
void calibrate_closely(Synthesizer& synthesizer, const Random& random, Context& context) {
  const int rows = calibration_rows(synthesizer, 32768);
  for (int round = 0; round < (synthesizer.shape.recurrent ? 2 : 1); ++round) {
    calibrate(synthesizer, rows, random, context);
  }
}

}  // namespace

Training train_gan(const Table& table, const GanOptions& options, const TrainingOptions& schedule,
                   const Random& random, Context& context) {
  context.expect(schedule.steps);
  const EncodedTable data(table, options.coding, random.stream(encoding_stream), context);
  const Judge judge(table, random.stream(judge_stream), context);
  GanTrainer trainer(data, options, random.stream(training_stream), context);
  const Parameters& current = trainer.gan().generator_network().parameters;
  Parameters average = current;
  Training training;
  float blur = 0;
  for (int done = 0; done < schedule.steps; ++done) {
    const int step = done + 1;
    training.diverged = !std::isfinite(trainer.step());
    if (training.diverged) return training;
    // Early on the memory is shorter, so that the random start is soon forgotten.
    const double memory = std::min(schedule.memory, 1 + done / 5.0);
    move_average(current, static_cast<float>(1 / memory), average);
    context.advance();
    if (step % schedule.check_interval != 0 && step < schedule.steps) continue;

    Synthesizer trial{data.encoding, options.generator, average, blur, judge.has_lone_rows()};
    // Every check uses the same noise, so that two checks differ only as their generators do.
    const Random noise = random.stream(trial_stream);
    if (schedule.calibrates) calibrate(trial, Judge::rows, noise, context);
    const Check check{step, assess(trial, judge, table, noise, context), blur};
    training.checks.push_back(check);
    if (schedule.patience > 0) blur = next_blur(check);
    if (schedule.patience == 0 || training.kept.step == 0 ||
        loss_of(check) < loss_of(training.kept)) {
      training.synthesizer = std::move(trial);
      training.kept = check;
    } else if ((step - training.kept.step) / schedule.check_interval >= schedule.patience) {
      break;
    }
  }
  training.diverged = !all_finite(training.synthesizer.parameters);
  if (schedule.patience > 0) {
    settle_blur(training.synthesizer, judge, table, random.stream(blur_stream), context);
  }
  if (schedule.calibrates) {
    calibrate_closely(training.synthesizer, random.stream(calibration_stream), context);
  }
  return training;
}

}  // namespace infill
