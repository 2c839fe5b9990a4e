# The rows on which the sampler's models are chosen.

# Raising any of the first four is slower, and shows weaker curves or rarer effects.
pilot_tuning <- list(
  share = 1 / 8, # of the rows
  rows = c(fewest = 2500, most = 25000),
  rare_column_cells = 500,
  rare_value_rows = 60,
  dominant_share = 0.9 # a number is rare beside a value that fills this much; more finds fewer
)

pilot_table <- function(table, seed) {
  count <- nrow(table$values)
  limits <- pilot_tuning$rows
  rows <- min(max(pilot_tuning$share * count, limits[["fewest"]]), limits[["most"]])
  if (count <= rows) {
    return(table)
  }
  enough <- min(pilot_tuning$rare_column_cells, max(10 * rows %/% ncol(table$values), 10))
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
    usual <- core_point_masses(cells[seq_len(sampled)], pilot_tuning$dominant_share)
    if (length(usual) == 0) {
      return(integer())
    }
    cells <- as.double(cells != usual)
  }
  expected <- tabulate(cells + 1) * sampled / length(cells)
  rare <- which(expected[cells + 1] < pilot_tuning$rare_value_rows)
  groups <- split(rare, as.integer(cells[rare]))
  each <- min(pilot_tuning$rare_value_rows, max(most %/% length(groups), 1))
  unlist(lapply(groups, utils::head, each), use.names = FALSE)
}
