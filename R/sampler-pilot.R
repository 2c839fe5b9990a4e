# The rows on which the sampler's models are chosen.

# A share of the rows, within these limits. A longer table can show a weaker curve.
pilot_share <- 1 / 8
pilot_rows <- c(fewest = 2500, most = 25000)
pilot_cells_of_rare_column <- 500
pilot_rows_of_rare_value <- 60
# A number is rare beside a value that fills this share of its column.
dominant_share <- 0.9

pilot_table <- function(table, seed) {
  count <- nrow(table$values)
  rows <- min(max(pilot_share * count, pilot_rows[["fewest"]]), pilot_rows[["most"]])
  if (count <= rows) {
    return(table)
  }
  enough <- min(pilot_cells_of_rare_column, max(10 * rows %/% ncol(table$values), 10))
  chosen <- training_rows(table, rows, seed, enough)
  shuffled <- order(draw_uniform(count, seed))
  rare <- lapply(seq_along(table$levels), function(column) {
    cells <- table$values[shuffled, column]
    shuffled[rare_value_rows(cells, table$levels[column], rows, rows %/% length(table$levels))]
  })
  table_rows(table, sort(unique(c(chosen, unlist(rare)))))
}

# A sample would miss a rare level or a rare amount, and with it their effects. These are the first
# few of the shuffled `cells` that hold each, and about `most` in all.
rare_value_rows <- function(cells, levels, sampled, most) {
  if (levels == 0) {
    usual <- stats::median(cells[seq_len(sampled)], na.rm = TRUE)
    if (!isTRUE(mean(cells[seq_len(sampled)] == usual, na.rm = TRUE) > dominant_share)) {
      return(integer())
    }
    cells <- as.double(cells != usual)
  }
  expected <- tabulate(cells + 1) * sampled / length(cells)
  rare <- which(expected[cells + 1] < pilot_rows_of_rare_value)
  groups <- split(rare, as.integer(cells[rare]))
  each <- min(pilot_rows_of_rare_value, max(most %/% length(groups), 1))
  unlist(lapply(groups, utils::head, each), use.names = FALSE)
}
