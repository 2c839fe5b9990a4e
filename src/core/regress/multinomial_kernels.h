// Compiled once for each instruction set: see core/simd/for_each_target.h. Lanes are classes.

#include "core/linalg/lane_algebra.h"

// A long stride is an odd number of vectors. At a power of two, the features of one class would all
// compete for the same few sets of the cache.
inline int class_stride(int classes) {
  const int vectors = (classes + lanes - 1) / lanes;
  return (vectors < 8 ? vectors : vectors | 1) * lanes;
}

// 1 for a class, 0 for padding.
INFILL_INLINE Floats class_mask(const Softmax& model, int first) {
  return lane_numbers() + first < model.classes ? splat(1.0F) : Floats{};
}

// One row of the design times `matrix`, for the classes at which `matrix` starts.
INFILL_INLINE Floats gather(const Softmax& model, const Entry* entries, const float* matrix) {
  Floats even{};
  Floats odd{};
  int index = 0;
  for (; index + 1 < model.entries_per_row; index += 2) {
    even += entries[index].value * load(matrix + entries[index].place);
    odd += entries[index + 1].value * load(matrix + entries[index + 1].place);
  }
  if (index < model.entries_per_row) {
    even += entries[index].value * load(matrix + entries[index].place);
  }
  return even + odd;
}

INFILL_INLINE void scatter(const Entry* entries, int count, Floats amounts, float* matrix) {
  for (int index = 0; index < count; ++index) {
    float* target = matrix + entries[index].place;
    store(target, load(target) + entries[index].value * amounts);
  }
}

// Sets the probabilities of the rows, adds their gradient and returns their loss.
inline double add_loss(Softmax& model, const float* point, int first_row, int last_row,
                       float* gradient) {
  double loss = 0;
  for (int row = first_row; row < last_row; ++row) {
    const Entry* entries = model.entries_of(row);
    float* probabilities = model.probabilities_of(row);
    Floats highest = splat(-1e30F);
    for (int first = 0; first < model.stride; first += lanes) {
      Floats scores =
          gather(model, entries, point + first) + (class_mask(model, first) - 1.0F) * 1e30F;
      if (!model.offsets.empty()) scores += load(&model.offsets[row * model.stride + first]);
      store(probabilities + first, scores);
      highest = maximum(highest, scores);
    }
    const float top = largest(highest);
    const int label = model.labels[row];
    const float margin = top - probabilities[label];
    Floats totals{};
    for (int first = 0; first < model.stride; first += lanes) {
      // The floor keeps later products of probabilities clear of denormal numbers, which are slow.
      const Floats odds = exponential(maximum(load(probabilities + first) - top, splat(-25.0F))) *
                          class_mask(model, first);
      store(probabilities + first, odds);
      totals += odds;
    }
    const float total = sum(totals);
    const auto weight = static_cast<float>(model.weights[row]);
    loss += weight * (margin + std::log(total));
    for (int first = 0; first < model.stride; first += lanes) {
      const Floats probability = load(probabilities + first) * (1 / total);
      store(probabilities + first, probability);
      const Floats error = lane_numbers() + first == label ? probability - 1.0F : probability;
      scatter(entries, model.entries_per_row, weight * error, gradient + first);
    }
  }
  return loss;
}

// product += Hessian * direction, where a row's Hessian is (diag(p) - p p') times x x'.
// `changes` is scratch space for rows_per_block rows. Two passes let the rows overlap in the
// processor, which cannot know that the stores of one row leave the next row's loads alone.
inline void add_curvature(Softmax& model, const float* direction, int first_row, int last_row,
                          float* changes, float* product) {
  for (int row = first_row; row < last_row; ++row) {
    float* change = changes + (row - first_row) * model.stride;
    const float* probabilities = model.probabilities_of(row);
    Floats means{};
    for (int first = 0; first < model.stride; first += lanes) {
      const Floats scores = gather(model, model.entries_of(row), direction + first);
      store(change + first, scores);
      means += scores * load(probabilities + first);
    }
    const float mean = sum(means);
    const auto weight = static_cast<float>(model.weights[row]);
    for (int first = 0; first < model.stride; first += lanes) {
      store(change + first, weight * load(probabilities + first) * (load(change + first) - mean));
    }
  }
  for (int row = first_row; row < last_row; ++row) {
    const float* change = changes + (row - first_row) * model.stride;
    for (int first = 0; first < model.stride; first += lanes) {
      scatter(model.entries_of(row), model.entries_per_row, load(change + first), product + first);
    }
  }
}

// Adds the rows to each class's own block of the Hessian.
inline void add_blocks(Softmax& model, int first_row, int last_row) {
  for (int first = 0; first < model.stride; first += lanes) {
    for (int row = first_row; row < last_row; ++row) {
      const Entry* entries = model.entries_of(row);
      const Floats probability = load(model.probabilities_of(row) + first);
      const Floats curvature =
          static_cast<float>(model.weights[row]) * probability * (1.0F - probability);
      for (int index = 0; index < model.entries_per_row; ++index) {
        const Entry entry = entries[index];
        const Floats amounts = entry.value * curvature;
        scatter(&entry, 1, amounts, model.diagonal.data() + first);
        if (entry.feature >= model.coupled) continue;
        scatter(entries, index, amounts, model.block_row(entry.feature) + first);
      }
    }
  }
}

// One row of the Cholesky factors of all the blocks. The diagonal becomes its inverse root.
inline void factorise_row(Softmax& model, int feature, float precision) {
  for (int first = 0; first < model.stride; first += lanes) {
    const Strip block(model.blocks.data() + first, model.stride);
    const Strip diagonal(model.diagonal.data() + first, model.stride);
    const bool coupled = feature < model.coupled;
    Floats pivot = diagonal[feature];
    // The damping outweighs the rounding of single precision.
    const Floats least = pivot * 1e-4F + precision;
    if (coupled) {
      block.set(triangle(feature) + feature, pivot);
      pivot = eliminate_row<Sums::are_long>(block, feature);
    }
    diagonal.set(feature, 1.0F / square_root(least + maximum(pivot, Floats{})));
    if (coupled) block.set(triangle(feature) + feature, diagonal[feature]);
  }
}

inline void solve_blocks(Softmax& model, float* values) {
  for (int first = 0; first < model.stride; first += lanes) {
    const Strip block(model.blocks.data() + first, model.stride);
    const Strip diagonal(model.diagonal.data() + first, model.stride);
    const Strip own(values + first, model.stride);
    solve_lower<Sums::are_long>(block, own, model.coupled);
    solve_upper(block, own, model.coupled);
    for (int feature = model.coupled; feature < model.features; ++feature) {
      own.set(feature, own[feature] * diagonal[feature] * diagonal[feature]);
    }
  }
}

// Makes each feature's coefficients sum to zero over the classes, which changes no probability.
inline void centre_classes(const Softmax& model, float* values) {
  for (int feature = 0; feature < model.features; ++feature, values += model.stride) {
    Floats totals{};
    for (int first = 0; first < model.stride; first += lanes) totals += load(values + first);
    const float mean = sum(totals) / static_cast<float>(model.classes);
    for (int first = 0; first < model.stride; first += lanes) {
      store(values + first, (load(values + first) - mean) * class_mask(model, first));
    }
  }
}

// target = keep * target + weight * source
inline void add_weighted(float keep, float* target, float weight, const float* source, int count) {
  for (int index = 0; index < count; index += lanes) {
    store(target + index, keep * load(target + index) + weight * load(source + index));
  }
}

inline float dot_product(const float* left, const float* right, int count) {
  return sum(dot<Sums::are_long>({left, lanes}, {right, lanes}, count / lanes));
}
