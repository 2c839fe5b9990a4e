// What the kernels of EM and of leave-one-out guesses share.

INFILL_INLINE int lowest_block(BlockSet blocks) { return __builtin_ctzll(blocks); }

// The sum over the row's first `count` features of precision[feature] * deviation.
INFILL_INLINE Floats ordered_product(Strip precision, const Row& row, Strip deviations, int count) {
  Floats even{};
  Floats odd{};
  for (int index = 0; index + 1 < count; index += 2) {
    even += precision[row.order[index]] * deviations[index];
    odd += precision[row.order[index + 1]] * deviations[index + 1];
  }
  if (count % 2 == 1) even += precision[row.order[count - 1]] * deviations[count - 1];
  return even + odd;
}

// Gives each lane the largest or the sum of its mixture's lanes.
template <typename Combine>
INFILL_INLINE Entry across_start(const Entry& entry, int components, const Combine& combine) {
  Entry combined;
  const int width = std::min(components, block_lanes);
  for (int first = 0; first < block_lanes; first += width) {
    float value = entry.lane[first];
    for (int lane = 1; lane < width; ++lane) value = combine(value, entry.lane[first + lane]);
    for (int lane = 0; lane < width; ++lane) combined.lane[first + lane] = value;
  }
  return combined;
}

// Turns the log densities into responsibilities, and marks the blocks that matter.
INFILL_INLINE void normalise(int components, BlockSet blocks, Posterior& posterior) {
  // In each lane, its mixture's largest log density, and its total density over the largest.
  Entry peak;
  Entry total;
  for (int first = 0; first < block_lanes; first += lanes) {
    const Strip densities(posterior.responsibilities.data(), first);
    Floats highest = splat(std::numeric_limits<float>::lowest());
    for (BlockSet rest = blocks; rest != 0; rest &= rest - 1) {
      highest = maximum(highest, densities[lowest_block(rest)]);
    }
    store(peak.lane + first, highest);
  }
  peak = across_start(peak, components, [](float one, float two) { return std::max(one, two); });
  posterior.plausible = posterior.active = 0;
  for (int first = 0; first < block_lanes; first += lanes) {
    const Strip weights(posterior.responsibilities.data(), first);
    for (BlockSet rest = blocks; rest != 0; rest &= rest - 1) {
      const int block = lowest_block(rest);
      const Floats lead = weights[block] - load(peak.lane + first);
      const BlockSet own = BlockSet{1} << block;
      if (less_bits(splat(-2 * posterior.reach), lead) != 0) posterior.plausible |= own;
      if (less_bits(splat(-posterior.reach), lead) != 0) posterior.active |= own;
      // Products of smaller weights would be denormal, which is slow.
      weights.set(block, exponential(maximum(lead, splat(-25.0F))));
    }
  }
  for (int first = 0; first < block_lanes; first += lanes) {
    const Strip weights(posterior.responsibilities.data(), first);
    Floats lane_total{};
    for (BlockSet rest = posterior.active; rest != 0; rest &= rest - 1) {
      lane_total += weights[lowest_block(rest)];
    }
    store(total.lane + first, lane_total);
  }
  total = across_start(total, components, [](float one, float two) { return one + two; });
  for (int first = 0; first < block_lanes; first += lanes) {
    const Strip weights(posterior.responsibilities.data(), first);
    for (BlockSet rest = posterior.active; rest != 0; rest &= rest - 1) {
      weights.set(lowest_block(rest), weights[lowest_block(rest)] / load(total.lane + first));
    }
  }
}
