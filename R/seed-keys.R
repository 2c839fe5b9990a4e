# Keys for branch_run() and derive_seeds(). Parts of the work that branch from one run need
# different keys. Changing a key changes the result for a given seed, and nothing else.
seed_keys <- list(
  # A call's run. Imputation i has key i, and the repair of its rules has -i.
  tuning = 0L, error_estimate = .Machine$integer.max,
  # One imputation's run. Methods auto and tdm pass it to the methods that they build on.
  sample = 1L, hold_out = 2L, mixture_search = 3L, mixture_training = 4L, mixture_fills = 5L,
  forest_pilot = 6L, forest_training = 7L, boosting = 8L,
  matched_rows = 11L, matching = 12L, warm_up = 13L,
  trial = 14L, trial_rows = 15L, recodings = 16L, gate = -1L, augmentation = .Machine$integer.max,
  relations = 17L, leaders = 19L,
  # The run that keeps `rules`. Column j has keys j and -j, and a round or a pass adds its number.
  rules = 18L, mending = 1000000L, redrawing = 2000000L,
  # A forest's run.
  forest_fills = 2L,
  # A synthesizer's run.
  gan_fills = 1L, gan_training = 2L, gan_sample = 3L,
  # The run of score_synthesis().
  synthetic_fills = 1L, real_fills = 2L, pairs = 3L, detection = 4L, distances = 5L, scored = 6L,
  # The run of make_missing(). Column j has key j.
  mechanism = -1L
)
