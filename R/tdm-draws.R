# The draws of tdm(): the sampler's, moved a little by a short matching.
#
# Their model is that of the fast preset, with the sampler's `parameters` in place of the mixture,
# and with each column's repeated values as its `masses`.

# The share of the move that a drawn number keeps. A drawn category keeps none.
draw_move <- 0.1
# A draw moves at most this share of the way to a limit. Near zero, a step that is small for the
# column would be large on the log scale.
most_move_to_limit <- 0.02

# Draws share one warmed-up flow. It holds no parameter of their distribution.
tune_tdm <- function(table, settings, run) {
  settings <- tune_sampler(table, settings, run)
  if (run$draws) {
    rows <- training_sample(table, most_matched_rows(table), run$seed)
    start <- draw_imputations(rows, settings, run, run$seed)[[1]]$fills
    settings$warm <- warm_up(rows, start, fast_options(rows, settings, draws = TRUE), run)
  }
  settings
}

fit_from_draw <- function(table, settings, run) {
  drawn <- draw_imputations(table, settings, run, run$seed)[[1]]
  table$filled <- filled_values(table, drawn$fills)
  model <- list(
    parameters = drawn$model, kept = draw_move * (table$levels == 0),
    masses = repeated_values(training_sample(table, most_matched_rows(table), run$seed))
  )
  match_from_start(model, earlier_fills, settings$warm, table, settings, run)
}

predict_from_draw <- function(model, table, settings, run) {
  start <- function(rows, run) draw_new_rows(model$parameters, rows, settings, run)
  pull_from_start(model, start, table, run)
}

earlier_fills <- function(table, run) {
  without_probabilities(list(values = lapply(seq_along(table$levels), function(column) {
    table$filled[is.na(table$values[, column]), column]
  })))
}

restrain_move <- function(fills, start, masses, table) {
  for (column in which(table$levels == 0)) {
    drawn <- start$values[[column]]
    room <- most_move_to_limit * pmin(drawn - table$lower[column], table$upper[column] - drawn)
    room[drawn %in% masses[[column]]] <- 0
    fills$values[[column]] <- drawn + pmin(pmax(fills$values[[column]] - drawn, -room), room)
  }
  fills
}

repeated_values <- function(table) {
  lapply(seq_along(table$levels), function(column) core_point_masses(table$values[, column], 0))
}
