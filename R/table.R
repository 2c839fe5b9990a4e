# The encoded table that every method works on, and the fills that every method gives back.

# `values` is a double matrix with NA where a cell is missing. A column with `levels` above 0 is
# categorical, coded from 0. `lower` and `upper` bound the fills, on the scale of `values`.
#
# A table may have `row_attributes`, each with a value for every row:
#   weights    sampling weights
#   cluster    an integer that the rows of a cluster share
#   time       a row's place in time within its cluster
#   synthetic  TRUE for a row that is no evidence
# It may also have two matrices like `values`: the `offsets` that the sampler adds to each column's
# linear predictor, and the table as an earlier imputation `filled` it.
#
# For draws, `support` says more of each numeric column, on the same scale:
#   zero          where the value 0 lies; NA for dates, times and categories
#   one           where the value 1 lies, in a column within the unit interval; otherwise NA
#   step, anchor  its grid, anchor + k * step; a step of 0 is none
#   codes         a list of its sorted values if it has only a few, and otherwise NULL
# For best guesses it has only `wild_below` and `wild_above`, beyond which a value is wild.
new_table <- function(values, levels = 0L, ordered = FALSE, lower = -Inf, upper = Inf,
                      support = no_support(ncol(values))) {
  width <- ncol(values)
  list(
    values = values,
    levels = rep_len(as.integer(levels), width),
    ordered = rep_len(ordered, width),
    lower = rep_len(as.double(lower), width),
    upper = rep_len(as.double(upper), width),
    support = support
  )
}

row_attributes <- c("weights", "cluster", "time", "synthetic")

no_support <- function(width) {
  list(
    zero = rep(NA_real_, width), one = rep(NA_real_, width),
    step = numeric(width), anchor = numeric(width), codes = vector("list", width),
    wild_below = rep(-Inf, width), wild_above = rep(Inf, width)
  )
}

# `table`, followed by the columns of `other`.
bind_tables <- function(table, other) {
  table$values <- cbind(table$values, other$values)
  table$support <- Map(c, table$support, other$support)
  for (part in setdiff(names(other), c("values", "support"))) {
    table[[part]] <- c(table[[part]], other[[part]])
  }
  table
}

# A column is one feature, or one for each of its levels.
count_features <- function(table) {
  sum(pmax(as.double(table$levels), 1))
}

# Which columns are rarely observed beside the best observed one, from each one's count or share of
# observed cells.
is_rare <- function(observed, below = 0.2) {
  observed < below * max(observed)
}

# TRUE for each real row, or just TRUE if all are.
is_real <- function(table) {
  !(table$synthetic %||% FALSE)
}

# The one way to take rows from a table, so that no part of a row is left behind.
table_rows <- function(table, rows) {
  for (part in c("values", "offsets", "filled")) {
    table[[part]] <- table[[part]][rows, , drop = FALSE]
  }
  for (part in row_attributes) table[[part]] <- table[[part]][rows]
  table
}

column_subset <- function(table, columns) {
  table$values <- table$values[, columns, drop = FALSE]
  table$support <- lapply(table$support, `[`, columns)
  for (part in c("levels", "ordered", "lower", "upper")) table[[part]] <- table[[part]][columns]
  table
}

# `table` with the one column of `other` in the place of its own `column`.
replace_column <- function(table, column, other) {
  table$values[, column] <- other$values
  table$support <- Map(replace, table$support, column, other$support[names(table$support)])
  for (part in c("levels", "ordered", "lower", "upper")) table[[part]][column] <- other[[part]]
  table
}

# A constant says nothing and needs no fill, and the other columns keep their places.
blank_columns <- function(table, columns) {
  blank <- new_table(matrix(0, nrow(table$values)))
  for (column in columns) table <- replace_column(table, column, blank)
  table
}

# Fills are two lists with an entry a column. `values` has the column's missing cells in row order.
# `probabilities` has a levels-by-cells matrix for a categorical column, if asked for, or NULL.
filled_values <- function(table, fills) {
  values <- table$values
  values[is.na(values)] <- unlist(fills$values)
  values
}

without_probabilities <- function(fills) {
  list(values = fills$values, probabilities = vector("list", length(fills$values)))
}

# A logical matrix with a column for each level, from codes that start at 0.
one_hot <- function(codes, levels) {
  outer(codes, seq_len(levels) - 1, `==`)
}
