# Boosted trees that correct a learner's best guesses. They learn from its errors on the observed
# cells, each guessed as if it were missing.

boosting_tuning <- list(
  most_columns = 64,
  # src/core/forest/correction.h and src/core/tree/boost.h explain these.
  options = list(
    fewest_cells = 500, least_share = 0.05, rounds = 150, patience = 15, rate = 0.07, leaves = 64,
    min_leaf = 5, ridge = 5, mtry_fraction = 0.2, bag = 0.5, most_bag = 5000, validation = 0.12
  )
)

can_boost <- function(table) {
  ncol(table$values) <= boosting_tuning$most_columns &&
    max(colSums(!is.na(table$values))) >= boosting_tuning$options$fewest_cells
}

# The `model` that corrects `learner`, and its `fills` for the held-out cells.
fit_boosting <- function(learner, pilot, held, run) {
  run <- with_progress(branch_run(run, seed_keys$boosting), "Boosting trees")
  guesses <- learner$guess_observed(held$table, pilot, run)
  model <- core_fit_corrections(held$table, guesses, boosting_tuning$options, run)
  fills <- core_apply_corrections(model, held$table, held$rows, pilot$fills, run)
  list(model = model, fills = fills)
}

# The learner's `fills` for `table`, corrected.
predict_boosting <- function(model, table, fills, run) {
  rows <- lapply(seq_along(table$levels), function(column) which(is.na(table$values[, column])))
  core_apply_corrections(model, table, rows, fills, run)
}
