# Held-out cells decide how far the matching may move the fills of each column.

trial_tuning <- list(
  rows = 4000, # more judges the move better, and takes longer
  usual_move = 0.6, # the share that a column keeps before the held-out cells have their say
  rows_at_half = 100, # more keeps less of it in a short table, whose rows teach the flow little
  doubt = 8, # more keeps the shares nearer to the usual one
  pooled_cells = 200 # more keeps a column nearer to the others of its kind
)

# Warms the flow up and tries the matching, on mixtures that have not seen the held-out cells. Gives
# the flow, the losses of its warm-up, and the share of the move that those cells support.
try_matching <- function(held, pilot, settings, run) {
  most <- min(trial_tuning$rows, most_matched_rows(held$table))
  if (nrow(held$table$values) > most) held <- held_out_sample(held, most, run)
  searched <- method_mixture()$train(held$table, 0, run, pilot)$model
  searched$recodings <- find_recodings(held$table, run$seed, run)
  start <- mixture_start(searched, held$table, run)
  options <- fast_options(held$table, settings)
  warm <- warm_up(held$table, start, options, run)
  run <- with_probabilities(branch_run(run, seed_keys$trial))
  trial <- run_matching(held$table, options, run, start, warm$stored, "Trying the matching")
  moves <- lapply(list(start, trial$fills), held_out_fills, held = held)
  kept <- supported_move(moves[[1]], moves[[2]], held)
  list(stored = trial$stored, losses = warm$losses, kept = kept)
}

# The held-out cells of `most` rows, taking first the rows that have one.
held_out_sample <- function(held, most, run) {
  draws <- draw_uniform(nrow(held$table$values), branch_seed(run, seed_keys$trial_rows))
  held_out_rows(held, sort(order(draws - seq_along(draws) %in% unlist(held$rows))[seq_len(most)]))
}

# For each column, the share of the move from `start` to `moved` that does best on the held-out
# cells. A column leans on the others of its kind, and they on the usual move, since a few cells can
# barely tell one share from another.
supported_move <- function(start, moved, held) {
  shares <- seq(0, 1, by = 0.1)
  harm <- vapply(seq_along(held$truth), move_harm, shares, shares, start, moved, held)
  categorical <- held$table$levels > 0
  cells <- lengths(held$truth)
  rows <- nrow(held$table$values)
  usual <- trial_tuning$usual_move * rows / (rows + trial_tuning$rows_at_half)
  doubt <- trial_tuning$doubt * (shares - usual)^2
  for (kind in unique(categorical)) {
    own <- categorical == kind
    pooled <- (rowSums(harm[, own, drop = FALSE]) + doubt) / (sum(cells[own]) + 100)
    harm[, own] <- harm[, own] + trial_tuning$pooled_cells * pooled
  }
  shares[max.col(-t(harm), "first")]
}

# The summed error of one column's held-out cells at each share, in units of the mean at the start:
# the absolute and the squared error of numbers, or the Brier score of categories.
move_harm <- function(column, shares, start, moved, held) {
  truth <- held$truth[[column]]
  levels <- held$table$levels[column]
  if (length(truth) == 0) {
    return(0 * shares)
  }
  from <- judged_part(start, held, column)
  move <- judged_part(moved, held, column) - from
  errors <- from - judged_truth(held, column) + outer(move, shares)
  relative <- function(sums) length(truth) * (sums - sums[1]) / (sums[1] + 1e-3 * length(truth))
  squared <- relative(colSums(errors^2)) / 2
  if (levels > 0) squared else (squared + relative(colSums(abs(errors)))) / 2
}
