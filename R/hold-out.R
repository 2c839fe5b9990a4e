# Hides observed cells of an encoded table, so that fills can be compared with known values.

# Hides `share` of each column's observed cells, at most `most` of them, but never a column's last
# one and never a cell of a synthetic row. Gives the `table` without them, and for each column:
#   rows       the hidden rows, in order
#   truth      their encoded values
#   positions  where they are among the column's fills
hold_out_cells <- function(table, share, seed, most = Inf) {
  seeds <- derive_seeds(seed, seq_len(ncol(table$values)))
  hold_out(table, function(column, candidates) {
    draws <- draw_uniform(length(candidates) + 1, seeds[column])
    # Rounding at random keeps the share right in short columns.
    count <- min(floor(share * length(candidates) + draws[1]), most)
    candidates[order(draws[-1], method = "radix")[seq_len(count)]]
  })
}

# The same for part `fold` of `folds` that together cover the observed cells. Neighbouring columns
# of a row fall in different folds, so a hidden cell keeps the predictors that a real gap has.
hold_out_fold <- function(table, fold, folds, seed) {
  rows <- nrow(table$values)
  blocks <- (seq_len(ncol(table$values)) - 1) %/% folds + 1
  starts <- lapply(derive_seeds(seed, unique(blocks)), function(seed) {
    order(draw_uniform(rows, seed), method = "radix")
  })
  hold_out(table, function(column, candidates) {
    candidates[(starts[[blocks[column]]][candidates] + column + fold) %% folds == 0]
  })
}

# `choose(column, candidates)` picks the rows to hide.
hold_out <- function(table, choose) {
  values <- table$values
  real <- is_real(table)
  rows <- truth <- positions <- vector("list", ncol(values))
  for (column in seq_len(ncol(values))) {
    gaps <- is.na(values[, column])
    candidates <- which(!gaps & real)
    chosen <- choose(column, candidates)
    hidden <- logical(length(gaps))
    hidden[if (length(chosen) == length(candidates)) chosen[-1] else chosen] <- TRUE
    rows[[column]] <- which(hidden)
    truth[[column]] <- values[hidden, column]
    positions[[column]] <- which(hidden[gaps | hidden])
    values[hidden, column] <- NA
  }
  table$values <- values
  list(table = table, rows = rows, truth = truth, positions = positions)
}

# The held-out cells of the rows `kept`, in a table of only those rows. By default, of the rows that
# have one.
held_out_rows <- function(held, kept = sort(unique(unlist(held$rows)))) {
  force(kept)
  held$table <- table_rows(held$table, kept)
  for (column in seq_along(held$rows)) {
    rows <- match(held$rows[[column]], kept)
    held$truth[[column]] <- held$truth[[column]][!is.na(rows)]
    held$rows[[column]] <- rows[!is.na(rows)]
    held$positions[[column]] <- cumsum(is.na(held$table$values[, column]))[held$rows[[column]]]
  }
  held
}

# A method's fills for `held$table`, cut down to the hidden cells.
held_out_fills <- function(held, fills) {
  cells_at <- function(cells, positions) if (!is.null(cells)) cells[, positions, drop = FALSE]
  list(
    values = Map(`[`, fills$values, held$positions),
    probabilities = Map(cells_at, fills$probabilities %||% list(NULL), held$positions)
  )
}

# The part of some fills by which a column is judged: its values, or its categories' probabilities.
judged_part <- function(fills, held, column) {
  as.vector(fills[[if (held$table$levels[column] > 0) "probabilities" else "values"]][[column]])
}

# What that part should be.
judged_truth <- function(held, column) {
  levels <- held$table$levels[column]
  truth <- held$truth[[column]]
  if (levels > 0) seq_len(levels) - 1 == rep(truth, each = levels) else truth
}
