# The fast preset of tdm(): the mixture ensemble's fills, moved by a short matching.
#
# Its model has the `mixture`, the `stored` flow and anchors, the options of the `pull` that stands
# in for the matching on new rows, and for each column the share of the move that is `kept`.

fast_options <- function(table, settings, draws = FALSE) {
  rows <- min(nrow(table$values), most_matched_rows(table))
  features <- count_features(table)
  batch_size <- min(settings$batch_size %||% 512, max(rows %/% 2, 1))
  # A longer table has each row drawn less often, but leaves the matching less to add.
  iterations <- (if (draws) 100 else 400) * max(rows / 2048, 1)^0.2 * wide_share(features)
  # The steps of a short table are cheap, so it gets more and smaller ones.
  finer <- if (draws) 1 else min(max(1024 / rows, 1), 3)
  options <- matching_options(
    settings, settings$iterations %||% ceiling(finer * iterations), batch_size,
    blocks = settings$blocks %||% 2, hidden = settings$width %||% if (features > 12) 32 else 24
  )
  options$averaged <- options$iterations
  options$cell_rate <- options$cell_rate / sqrt(finer)
  options$flow_rate <- options$last_flow_rate <- settings$learning_rate / 5
  options$even_steps <- TRUE
  options$anchors <- 2048
  options
}

# A small flow has less to offer a wider table, and each step costs more.
wide_share <- function(features) {
  max(min(48 / features, 1), 0.02)
}

# The flow learns as much from a small batch as from a large one, so it gets many cheap steps.
warm_up_options <- function(options) {
  options$iterations <- min(5 * options$iterations, 2500)
  options$batch_size <- min(options$batch_size, 24)
  options$last_flow_rate <- options$flow_rate / 2
  options$flow_rate <- 2.5 * options$flow_rate
  options$cell_rate <- 0
  options$anchors <- 1
  options
}

fit_from_mixture <- function(table, settings, run) {
  # The search and the held-out cells of the mixture also serve the trial.
  search <- start_search(table, mixture_settings(), run)
  mixture <- finish_mixture(search$grouping, search$sample, mixture_settings(), run)
  mixture$recodings <- find_recodings(search$sample, derive_seeds(run$seed, 16L))
  trial <- try_matching(search$held, search$grouping, settings, run)
  start <- function(rows, run) mixture_start(mixture, rows, run)
  match_from_start(list(mixture = mixture, kept = trial$kept), start, trial, table, settings, run)
}

predict_from_mixture <- function(model, table, run) {
  pull_from_start(model, function(rows, run) mixture_start(model$mixture, rows, run), table, run)
}

# Completes `model`. `start(rows, run)` gives the first fills of any rows of the table, and `warm`
# is the flow from warm_up().
match_from_start <- function(model, start, warm, table, settings, run) {
  rows <- training_sample(table, most_matched_rows(table), derive_seeds(run$seed, 11L))
  options <- fast_options(rows, settings, run$draws)
  first <- start(rows, run)
  matched <- run_matching(rows, options, with_probabilities(branch_run(run, 12L)), first, warm$stored)
  steps <- ceiling((if (run$draws) 4 else 24) * wide_share(count_features(table)))
  model$stored <- matched$stored
  model$pull <- list(steps = steps, batch_size = min(options$batch_size, 64), cell_rate = 0.012)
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
  fills <- predict_mixture(mixture, table, NULL, with_probabilities(run))
  apply_recodings(mixture$recodings, table, fills)
}

warm_up <- function(table, start, options, run) {
  warm <- run_matching(table, warm_up_options(options), branch_run(run, 13L), start, label = "Warming up")
  warm[c("stored", "losses")]
}

# The fills at the model's share of the way from `start` to `moved`.
keep_move <- function(model, start, moved, table, run) {
  fills <- stack_fills(list(start, moved), rbind(1 - model$kept, model$kept))
  if (run$draws) fills <- restrain_move(fills, start, model$masses, table)
  if (run$probabilities) fills else without_probabilities(fills)
}
