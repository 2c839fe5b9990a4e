# The table that a GAN learns from: complete, and no longer than is of use.

# Default training meets about a million rows in all, so more than this would each be seen too
# seldom to matter. Levels that the sample misses bring a row along, so that they can be drawn.
gan_sample <- function(table, seed, most = min(max(2e6 / ncol(table$values), 5000), 1e5)) {
  if (nrow(table$values) <= most) {
    return(table)
  }
  rows <- training_rows(table, most, seed)
  rare_rows <- lapply(which(table$levels > 0), function(column) {
    missed <- setdiff(seq_len(table$levels[column]) - 1, table$values[rows, column])
    if (length(missed) > 0) match(missed, table$values[, column], nomatch = 0)
  })
  table_rows(table, c(rows, unique(unlist(rare_rows))))
}

# Best guesses would shrink each column's spread, and complete rows alone are few and biased. A
# drawn number moves to the nearest observed one, since it may be one that the column cannot hold.
with_drawn_fills <- function(table, run, call) {
  if (!anyNA(table$values)) {
    return(table)
  }
  method <- method_forest()
  settings <- method$settings(call = call)
  method$check(table, settings, draws = TRUE, call)
  run$draws <- TRUE
  fills <- method$fit(table, settings, run)$fills
  for (column in which(table$levels == 0 & lengths(fills$values) > 0)) {
    fills$values[[column]] <- nearest_among(fills$values[[column]], table$values[, column])
  }
  table$values <- filled_values(table, fills)
  table
}

nearest_among <- function(x, values) {
  values <- sort.int(values, method = "radix")
  values[findInterval(x, (values[-1] + values[-length(values)]) / 2) + 1]
}
