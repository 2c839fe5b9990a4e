# Wild values, such as typing errors and codes like -999. For best guesses they set no column's
# scale, and methods see them as gaps, so that they neither pull other fills nor mislead as
# predictors. They stay in the user's table.

wild_tuning <- list(
  fewest_cells = 12,
  most_share = 0.05, # of the cells that differ from the median
  tail_values = 10, # the outermost distinct values, whose span says how heavy a tail is
  tail_widths = 5, # a wild value lies this many such spans beyond them; more finds fewer
  least_part = 0.25, # of the rows like theirs, that far values must be to count as a kind of row
  chance = 0.001 # that another column singles out the rows of far values by accident
)

# The limits beyond which the `observed` values of a column are wild. `distinct` has them sorted.
wild_limits <- function(observed, distinct) {
  if (length(observed) < wild_tuning$fewest_cells) {
    return(c(-Inf, Inf))
  }
  # Wild values on one side must not hide those on the other, so each side starts from the middle.
  middle <- stats::median(observed)
  most <- max(wild_tuning$most_share * sum(observed != middle), 1)
  c(
    -upper_wild_limit(-observed, -rev(distinct), -middle, most),
    upper_wild_limit(observed, distinct, middle, most)
  )
}

# The first empty stretch above `middle` that is wider than both the rest of the column and several
# of its tails, with at `most` so many cells beyond it. The limit is where it became so wide.
upper_wild_limit <- function(observed, distinct, middle, most) {
  edges <- which(distinct >= middle)
  edges <- edges[edges > 2 & edges < length(distinct) & edges >= length(distinct) - most]
  start <- distinct[ceiling(wild_tuning$most_share * edges)]
  tails <- distinct[edges] - distinct[pmax.int(edges - wild_tuning$tail_values, 1)]
  limits <- distinct[edges] + pmax.int(distinct[edges] - start, wild_tuning$tail_widths * tails)
  for (limit in limits[limits < distinct[edges + 1]]) {
    if (sum(observed > limit) <= most) {
      return(limit)
    }
  }
  Inf
}

# Whether `rows` are alike in one of the `others` (a matrix of numbers or codes) beyond chance. Far
# values in such rows are a kind of row, which methods can learn, and not errors.
is_singled_out <- function(rows, others) {
  chances <- vapply(seq_len(ncol(others)), function(column) {
    own <- sort(others[rows, column])
    count <- length(own)
    if (count < 2) {
      return(1)
    }
    # All of them, their lower half and their upper half.
    half <- count %/% 2 + 1
    stretches <- list(own, utils::head(own, half), utils::tail(own, half))
    min(vapply(stretches, chance_of_crowding, 0, count, others[, column]))
  }, 0)
  any(chances * length(chances) < wild_tuning$chance)
}

# A bound on the chance that, of `count` random `cells`, as many lie as close as the sorted `own`.
chance_of_crowding <- function(own, count, cells) {
  size <- length(own)
  alike <- sum(cells >= own[1] & cells <= own[size], na.rm = TRUE)
  if (size < wild_tuning$least_part * alike) {
    return(1)
  }
  exp(lchoose(count, size) + log(size) + (size - 1) * log(alike / sum(!is.na(cells))))
}

# The schema with `wild` limits, a column of them for each modelled column. A column that has wild
# values is standardised by the others.
set_wild_values_aside <- function(schema, columns) {
  cells_of <- function(index) as.double(column_cells(columns[[schema$modelled[index]]]))
  limits <- vapply(seq_along(schema$modelled), function(index) {
    if (schema$codecs[[index]]$levels > 0) {
      return(c(-Inf, Inf))
    }
    observed <- cells_of(index)
    observed <- observed[!is.na(observed)]
    wild_limits(observed, schema$known[[index]] %||% sorted_distinct(observed))
  }, c(0, 0))
  schema$wild <- without_explained_limits(limits, schema, columns, cells_of)
  for (index in which(colSums(is.finite(schema$wild)) > 0)) {
    cells <- cells_of(index)
    cells <- cells[which(cells >= schema$wild[1, index] & cells <= schema$wild[2, index])]
    tame <- centre_and_scale(cells)
    schema$centre[index] <- tame$centre
    schema$scale[index] <- tame$scale
  }
  schema
}

without_explained_limits <- function(limits, schema, columns, cells_of) {
  if (!any(is.finite(limits))) {
    return(limits)
  }
  table <- encode_table(c(schema, list(wild = limits)), columns)
  tame <- hide_wild_values(table)
  for (index in columns_with_wild_values(table)) {
    cells <- cells_of(index)
    sides <- list(which(cells < limits[1, index]), which(cells > limits[2, index]))
    for (side in which(lengths(sides) > 1)) {
      # One code in several columns of the same rows explains nothing.
      is_code <- length(unique(cells[sides[[side]]])) == 1
      others <- (if (is_code) tame else table)$values[, -index, drop = FALSE]
      if (is_singled_out(sides[[side]], others)) limits[side, index] <- c(-Inf, Inf)[side]
    }
  }
  limits
}

# The method, with wild values hidden from it.
without_wild_values <- function(method) {
  inner <- method
  method$fit <- function(table, settings, run) {
    tame <- hide_wild_values(table)
    result <- inner$fit(tame, settings, run)
    result$fills <- fills_of_gaps(result$fills, tame, table)
    result
  }
  method$predict <- function(model, table, settings, run) {
    tame <- hide_wild_values(table)
    fills_of_gaps(inner$predict(model, tame, settings, run), tame, table)
  }
  if (!is.null(inner$tune)) {
    method$tune <- function(table, settings, run) inner$tune(hide_wild_values(table), settings, run)
  }
  method
}

columns_with_wild_values <- function(table) {
  which(is.finite(table$support$wild_below) | is.finite(table$support$wild_above))
}

hide_wild_values <- function(table) {
  for (column in columns_with_wild_values(table)) {
    cells <- table$values[, column]
    wild <- cells < table$support$wild_below[column] | cells > table$support$wild_above[column]
    table$values[which(wild), column] <- NA
  }
  table
}

# The fills of `tame`, less those of the cells that `table` has.
fills_of_gaps <- function(fills, tame, table) {
  for (column in columns_with_wild_values(table)) {
    kept <- is.na(table$values[, column])[is.na(tame$values[, column])]
    fills$values[[column]] <- as.double(fills$values[[column]][kept])
  }
  fills
}
