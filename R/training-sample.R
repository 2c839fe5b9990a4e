# About `most` random rows of a larger table, for a model that more rows would not improve. A
# column that is rarely observed brings along rows in which it is, up to `enough` of them.
training_sample <- function(table, most, seed, ...) {
  if (nrow(table$values) <= most) {
    return(table)
  }
  table_rows(table, training_rows(table, most, seed, ...))
}

# The one way to sample rows. Clusters come whole, but for the rows that a rare column brings.
training_rows <- function(table, most, seed,
                          enough = max(most %/% max(ncol(table$values), 50), 1)) {
  count <- nrow(table$values)
  draws <- draw_uniform(count, seed)
  if (!is.null(table$cluster)) draws <- draws[match(table$cluster, table$cluster)]
  chosen <- draws < most / count
  seen <- colSums(!is.na(table$values[chosen, , drop = FALSE]))
  for (column in which(seen < enough)) {
    observed <- which(!is.na(table$values[, column]))
    chosen[utils::head(observed[order(draws[observed])], enough)] <- TRUE
  }
  which(chosen)
}

# At most `most` of 1 to `count`, at random.
some_of <- function(count, most, seed) {
  if (count <= most) seq_len(count) else order(draw_uniform(count, seed))[seq_len(most)]
}
