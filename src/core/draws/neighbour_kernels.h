// Compiled once for each instruction set: see core/simd/for_each_target.h.

// The squared distances to `count` points, and the least in each class of positions.
inline void measure_distances(const std::vector<Axis>& axes, int count, float* distances,
                              float* minima) {
  constexpr int vectors = distance_classes / lanes;
  Floats least[vectors];
  INFILL_UNROLL
  for (Floats& own : least) own = splat(HUGE_VALF);
  for (int first = 0; first < count; first += distance_classes) {
    Floats sums[vectors];
    INFILL_UNROLL
    for (int part = 0; part < vectors; ++part) {
      sums[part] = lane_numbers() + (first + part * lanes) < count ? Floats{} : splat(HUGE_VALF);
    }
    for (const Axis& axis : axes) {
      INFILL_UNROLL
      for (int part = 0; part < vectors; ++part) {
        const Floats apart = load(axis.others + first + part * lanes) - axis.own;
        sums[part] += minimum(apart * apart, splat(axis.most));
      }
    }
    INFILL_UNROLL
    for (int part = 0; part < vectors; ++part) {
      store(distances + first + part * lanes, sums[part]);
      least[part] = minimum(least[part], sums[part]);
    }
  }
  INFILL_UNROLL
  for (int part = 0; part < vectors; ++part) store(minima + part * lanes, least[part]);
}

// Appends the positions from `first` up to `last`, in whole vectors, whose distance is below
// `limit`, until there are `enough`.
inline void collect_below(const float* distances, int first, int last, float limit,
                          std::size_t enough, std::vector<int>& positions) {
  for (; first < last && positions.size() < enough; first += lanes) {
    for (unsigned bits = less_bits(load(distances + first), splat(limit)); bits != 0;
         bits &= bits - 1) {
      if (positions.size() < enough) positions.push_back(first + __builtin_ctz(bits));
    }
  }
}
