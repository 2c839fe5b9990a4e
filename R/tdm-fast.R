# The fast preset of tdm(): the mixture ensemble's fills, moved by a short matching.
#
# Its model has the `mixture`, the `stored` flow and anchors, the options of the `pull` that stands
# in for the matching on new rows, and for each column the share of the move that is `kept`.

tdm_tuning <- list(
  # Raising any of these is slower, and moves the fills further from their start.
  iterations = c(best_guess = 400, draws = 100), # for up to `long_table` rows
  pull_steps = c(best_guess = 24, draws = 4), # of a new row
  long_table = 2048, # past this, each row is drawn less often, but the matching has less to add
  short_table = 1024, # under this, steps are cheap, so there are more and smaller ones
  wide_table = 48, # features; past this, a small flow has less to offer and a step costs more
  pull_rate = 0.012,
  anchors = 2048, # more gives new rows closer anchors, and makes the fit larger
  # More makes the flow of a warm-up fit more closely.
  warm_up_iterations = 2500, warm_up_batch = 24
)

fast_options <- function(table, settings, draws = FALSE) {
  rows <- min(nrow(table$values), most_matched_rows(table))
  features <- count_features(table)
  batch_size <- min(settings$batch_size %||% 512, max(rows %/% 2, 1))
  usual <- tdm_tuning$iterations[[1 + draws]]
  iterations <- usual * max(rows / tdm_tuning$long_table, 1)^0.2 * wide_share(features)
  finer <- if (draws) 1 else min(max(tdm_tuning$short_table / rows, 1), 3)
  options <- matching_options(
    settings, settings$iterations %||% ceiling(finer * iterations), batch_size,
    blocks = settings$blocks %||% 2, hidden = settings$width %||% if (features > 12) 32 else 24
  )
  options$averaged <- options$iterations
  options$cell_rate <- options$cell_rate / sqrt(finer)
  options$flow_rate <- options$last_flow_rate <- settings$learning_rate / 5
  options$even_steps <- TRUE
  options$anchors <- tdm_tuning$anchors
  options
}

wide_share <- function(features) {
  max(min(tdm_tuning$wide_table / features, 1), 0.02)
}

# The flow learns as much from a small batch as from a large one, so it gets many cheap steps.
warm_up_options <- function(options) {
  options$iterations <- min(5 * options$iterations, tdm_tuning$warm_up_iterations)
  options$batch_size <- min(options$batch_size, tdm_tuning$warm_up_batch)
  options$last_flow_rate <- options$flow_rate / 2
  options$flow_rate <- 2.5 * options$flow_rate
  options$cell_rate <- 0
  options$anchors <- 1
  options
}

fit_from_mixture <- function(table, settings, run) {
  # The mixture's pilot and its held-out cells also serve the trial.
  held <- hold_out_for_stacking(table, run)
  pilot <- method_mixture()$pilot(held, 1, run)
  mixture <- method_mixture()$train(held$sample, 1, run, pilot)$model
  mixture$recodings <- find_recodings(held$sample, branch_seed(run, seed_keys$recodings), run)
  trial <- try_matching(held, pilot, settings, run)
  start <- function(rows, run) mixture_start(mixture, rows, run)
  match_from_start(list(mixture = mixture, kept = trial$kept), start, trial, table, settings, run)
}

# Completes `model`. `start(rows, run)` gives the first fills of any rows of the table, and `warm`
# is the flow from warm_up().
match_from_start <- function(model, start, warm, table, settings, run) {
  rows <- training_sample(table, most_matched_rows(table), branch_seed(run, seed_keys$matched_rows))
  options <- fast_options(rows, settings, run$draws)
  first <- start(rows, run)
  own <- with_probabilities(branch_run(run, seed_keys$matching))
  matched <- run_matching(rows, options, own, first, warm$stored)
  model$stored <- matched$stored
  model$pull <- list(
    steps = ceiling(tdm_tuning$pull_steps[[1 + run$draws]] * wide_share(count_features(table))),
    batch_size = min(options$batch_size, 64), cell_rate = tdm_tuning$pull_rate
  )
  fills <- if (nrow(rows$values) == nrow(table$values)) {
    keep_move(model, first, matched$fills, table, run)
  } else {
    pull_from_start(model, start, table, run)
  }
  trace <- loss_trace(list("warm-up cost" = warm$losses, "transport cost" = matched$losses))
  list(model = model, fills = fills, trace = trace)
}

pull_from_start <- function(model, start, table, run) {
  fill_in_blocks(table, run, function(block, run) {
    first <- start(block, run)
    pulled <- core_pull(model$stored, block, first, model$pull, with_probabilities(run))
    keep_move(model, first, pulled, block, run)
  })
}

# A drawn category starts at its vertex, and a best guess at its probabilities.
with_probabilities <- function(run) {
  run$probabilities <- !run$draws
  run
}

mixture_start <- function(mixture, table, run) {
  fills <- method_mixture()$predict(mixture, table, NULL, with_probabilities(run))
  apply_recodings(mixture$recodings, table, fills)
}

warm_up <- function(table, start, options, run) {
  run <- branch_run(run, seed_keys$warm_up)
  warm <- run_matching(table, warm_up_options(options), run, start, label = "Warming up")
  warm[c("stored", "losses")]
}

# The fills at the model's share of the way from `start` to `moved`.
keep_move <- function(model, start, moved, table, run) {
  fills <- stack_fills(list(start, moved), rbind(1 - model$kept, model$kept))
  if (run$draws) fills <- restrain_move(fills, start, model$masses, table)
  if (run$probabilities) fills else without_probabilities(fills)
}
