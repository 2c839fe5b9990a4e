// The search for a node's best split, with one cut in each lane.
//
// A cut that leaves weight L of W on the left lowers the impurity by W * spread / (L * (W - L)),
// where spread = (left amount - L * mean)^2, summed over the class indicators if there are classes.

// Lane i is lane first + i * step of `low` followed by `high`.
template <int first, int step, int... lane>
INFILL_INLINE Floats pick(Floats low, Floats high, std::integer_sequence<int, lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(low, high, (first + lane * step)...);
#else
  return __builtin_shuffle(low, high, Ints{(first + lane * step)...});
#endif
}

template <int first, int step>
INFILL_INLINE Floats pick(Floats low, Floats high) {
  return pick<first, step>(low, high, std::make_integer_sequence<int, lanes>());
}

template <int shift = 1>
INFILL_INLINE Floats running_sum(Floats vector) {
  if constexpr (shift < lanes) {
    return running_sum<2 * shift>(vector + pick<lanes - shift, 1>(Floats{}, vector));
  }
  return vector;
}

// The running sum continued from `carry`, which moves on to the new total.
INFILL_INLINE Floats continue_sum(Floats vector, Floats& carry) {
  const Floats sums = running_sum(vector);
  const Floats continued = sums + carry;
  carry += pick<lanes - 1, 0>(sums, sums);
  return continued;
}

INFILL_INLINE Floats take(float* source) {
  const Floats vector = load(source);
  store(source, Floats{});
  return vector;
}

INFILL_INLINE void add_if_at_most(Ints bin, Ints cuts, Floats addend, Floats& total) {
#if INFILL_VECTOR_BYTES == 64
  const __mmask16 left = _mm512_cmple_epi32_mask(load_as<__m512i>(&bin), load_as<__m512i>(&cuts));
  total = _mm512_mask_add_ps(total, left, total, addend);
#else
  total += from_bits(bits_of(addend) & ~(bin > cuts));
#endif
}

// The best cut so far in each lane, so that lanes are compared only once a node.
struct Best {
  Floats gains;
  Ints rules;
};

INFILL_INLINE void offer(const SplitProblem& node, Floats left, Floats spread, Ints rules,
                         Best& best) {
  const Floats right = node.weight - left;
  const Floats gains =
      minimum(left, right) >= node.min_leaf ? absolute(spread) / (left * right) : splat(-1.0F);
  best.rules = gains > best.gains ? rules : best.rules;
  best.gains = maximum(gains, best.gains);
}

INFILL_INLINE void offer_amounts(const SplitProblem& node, Floats left, Floats amount, Ints rules,
                                 Best& best) {
  const Floats excess = amount - left * node.mean;
  offer(node, left, excess * excess, rules, best);
}

// Over the classes c so far, with l_c on the left and a share p_c of the node: the sums of l_c,
// l_c^2 and l_c * p_c. They give the spread without knowing L beforehand.
struct ClassSums {
  Floats left;
  Floats squares;
  Floats products;
};

INFILL_INLINE void add_class(ClassSums& sums, Floats left, float share) {
  sums.left += left;
  sums.squares += left * left;
  sums.products += left * share;
}

INFILL_INLINE void offer_classes(const SplitProblem& node, const ClassSums& sums, Ints rules,
                                 Best& best) {
  const Floats spread = sums.squares + sums.left * (sums.left * node.purity - 2.0F * sums.products);
  offer(node, sums.left, spread, rules, best);
}

// One predictor and a vector of its cuts.
struct Probe {
  Ints cuts;
  const Bin* bins;
  int first_rule;
};

template <int count>
INFILL_INLINE void add_left_of_cuts(const Sample* sample, const Sample* end, const Probe* probes,
                                    Floats* left, Floats* amount) {
  for (; sample != end; ++sample) {
    INFILL_UNROLL
    for (int index = 0; index < count; ++index) {
      const Ints bin = splat(static_cast<std::int32_t>(probes[index].bins[sample->row]));
      add_if_at_most(bin, probes[index].cuts, splat(sample->weight), left[index]);
      add_if_at_most(bin, probes[index].cuts, splat(sample->amount), amount[index]);
    }
  }
}

// Compares every sample with the cuts of `count` probes. The sums stay in registers, and no work is
// spent on empty bins.
template <int count, bool classes>
INFILL_INLINE void search_probes(const SplitProblem& node, const Probe* probes, Best& best) {
  Floats left[count] = {};
  Floats amount[count] = {};
  if constexpr (classes) {
    ClassSums sums[count] = {};
    const Sample* begin = node.samples;
    for (const ClassRun& run : node.runs) {
      add_left_of_cuts<count>(begin, node.samples + run.end, probes, left, amount);
      begin = node.samples + run.end;
      INFILL_UNROLL
      for (int index = 0; index < count; ++index) {
        add_class(sums[index], left[index], run.share);
        left[index] = Floats{};
      }
    }
    INFILL_UNROLL
    for (int index = 0; index < count; ++index) {
      offer_classes(node, sums[index], probes[index].cuts + probes[index].first_rule, best);
    }
  } else {
    add_left_of_cuts<count>(node.samples, node.samples + node.count, probes, left, amount);
    INFILL_UNROLL
    for (int index = 0; index < count; ++index) {
      offer_amounts(node, left[index], amount[index], probes[index].cuts + probes[index].first_rule,
                    best);
    }
  }
}

// Adds the samples' pairs to one histogram for each of `count` predictors.
template <int count>
INFILL_INLINE void fill_histograms(const Sample* sample, const Sample* end, const Bin* const* bins,
                                   SplitScratch& scratch) {
  for (; sample != end; ++sample) {
    const SamplePair pair = pair_of(*sample);
    const std::ptrdiff_t row = sample->row;
    INFILL_UNROLL
    for (int index = 0; index < count; ++index) {
      reinterpret_cast<SamplePair*>(scratch.histograms[index].data())[bins[index][row]] += pair;
    }
  }
}

INFILL_INLINE void scan_amounts(const SplitProblem& node, int predictor, float* histogram,
                                Best& best) {
  Floats weight{};
  Floats amount{};
  const int bins = node.predictors[predictor].count;
  for (int first = 0; first < bins; first += lanes) {
    const Floats low = take(histogram + 2 * first);
    const Floats high = take(histogram + 2 * first + lanes);
    offer_amounts(node, continue_sum(pick<0, 2>(low, high), weight),
                  continue_sum(pick<1, 2>(low, high), amount),
                  lane_numbers() + (predictor * max_bins + first), best);
  }
}

INFILL_INLINE void scan_class(int bins, float share, float* histogram, ClassSums* sums) {
  Floats weight{};
  for (int first = 0; first < bins; first += lanes) {
    const Floats low = take(histogram + 2 * first);
    const Floats high = take(histogram + 2 * first + lanes);
    add_class(sums[first / lanes], continue_sum(pick<0, 2>(low, high), weight), share);
  }
}

template <int count, bool classes>
INFILL_INLINE void search_histograms(const SplitProblem& node, const int* predictors,
                                     SplitScratch& scratch, Best& best) {
  const Bin* bins[count];
  INFILL_UNROLL
  for (int index = 0; index < count; ++index) bins[index] = node.predictors[predictors[index]].bins;
  if constexpr (classes) {
    ClassSums sums[count][max_bins / lanes];
    const auto bins_of = [&](int index) { return node.predictors[predictors[index]].count; };
    for (int index = 0; index < count; ++index) {
      for (int first = 0; first < bins_of(index); first += lanes) {
        sums[index][first / lanes] = ClassSums();
      }
    }
    const Sample* begin = node.samples;
    for (const ClassRun& run : node.runs) {
      fill_histograms<count>(begin, node.samples + run.end, bins, scratch);
      begin = node.samples + run.end;
      for (int index = 0; index < count; ++index) {
        scan_class(bins_of(index), run.share, scratch.histograms[index].data(), sums[index]);
      }
    }
    for (int index = 0; index < count; ++index) {
      for (int first = 0; first < bins_of(index); first += lanes) {
        offer_classes(node, sums[index][first / lanes],
                      lane_numbers() + (predictors[index] * max_bins + first), best);
      }
    }
  } else {
    fill_histograms<count>(node.samples, node.samples + node.count, bins, scratch);
    for (int index = 0; index < count; ++index) {
      scan_amounts(node, predictors[index], scratch.histograms[index].data(), best);
    }
  }
}

// In a small node, the only cuts worth trying are the bins of its own samples.
INFILL_INLINE Probe* add_own_bins(const SplitProblem& node, int predictor, Probe* probes) {
  const Bin* bins = node.predictors[predictor].bins;
  for (int first = 0; first < node.count; first += lanes, ++probes) {
    *probes = {splat(Node::leaf_cut), bins, predictor * max_bins};
    const int count = std::min(lanes, node.count - first);
    for (int lane = 0; lane < count; ++lane)
      probes->cuts[lane] = bins[node.samples[first + lane].row];
  }
  return probes;
}

template <bool classes>
INFILL_INLINE void search_group(const SplitProblem& node, const int* candidates, int count,
                                SplitScratch& scratch, Best& best) {
  Probe probes[(1 + max_bins / 100) * search_width];
  int wide[search_width];
  Probe* end = probes;
  int wide_count = 0;
  for (int index = 0; index < count; ++index) {
    const int predictor = candidates[index];
    const Predictor column = node.predictors[predictor];
    if (column.count <= lanes) {
      *end++ = {lane_numbers(), column.bins, predictor * max_bins};
    } else if (node.count <= lanes * (1 + column.count / 100)) {
      end = add_own_bins(node, predictor, end);
    } else {
      wide[wide_count++] = predictor;
    }
  }
  const Probe* next = probes;
  for (; end - next >= 4; next += 4) search_probes<4, classes>(node, next, best);
  if (end - next == 3) search_probes<3, classes>(node, next, best);
  if (end - next == 2) search_probes<2, classes>(node, next, best);
  if (end - next == 1) search_probes<1, classes>(node, next, best);
  if (wide_count == 0) return;
  if (wide_count == 4) search_histograms<4, classes>(node, wide, scratch, best);
  if (wide_count == 3) search_histograms<3, classes>(node, wide, scratch, best);
  if (wide_count == 2) search_histograms<2, classes>(node, wide, scratch, best);
  if (wide_count == 1) search_histograms<1, classes>(node, wide, scratch, best);
}

template <bool classes>
Split search(const SplitProblem& node, SplitScratch& scratch) {
  Best best{splat(-1.0F), Ints{}};
  const int count = static_cast<int>(node.candidates.size);
  for (int first = 0; first < count; first += search_width) {
    search_group<classes>(node, node.candidates.data + first, std::min(search_width, count - first),
                          scratch, best);
  }
  const float gain = largest(best.gains);
  const int lane = __builtin_ctz(~less_bits(best.gains, splat(gain)));
  return {gain * node.weight, static_cast<std::uint32_t>(best.rules[lane])};
}

inline Split find_split(const SplitProblem& node, SplitScratch& scratch) {
  return node.runs.size > 0 ? search<true>(node, scratch) : search<false>(node, scratch);
}
