# The fills of `fill(block, run)` for blocks of rows, so that memory does not grow with the table.
fill_in_blocks <- function(table, run, fill) {
  count <- nrow(table$values)
  size <- max(2e6 %/% count_features(table), 64)
  parts <- map_with_progress(seq(1, count, by = size), "Filling", run, function(first, run) {
    block <- if (count > size) table_rows(table, first:min(first + size - 1, count)) else table
    fills <- fill(block, branch_run(run, first))
    if (run$probabilities) fills else without_probabilities(fills)
  })
  join <- function(part, bind) do.call(Map, c(list(bind), lapply(parts, `[[`, part)))
  list(values = join("values", c), probabilities = join("probabilities", cbind))
}
