# Cells that the rules determine from observed ones. They are filled before any model is fitted, so
# that it learns from them: a fixed zero may be a value that is never observed.

# `columns` with those cells. The columns at `skipped` may have to keep their gaps, and are left.
deduce_columns <- function(constraints, columns, skipped, call) {
  rules <- constraints$rules
  for (rule in rules) check_scope(rule, columns, subject_of(rule), call)
  state <- first <- row_state(columns, read_positions(rules))
  check_observed_rows(constraints, state, call)
  repeat {
    before <- state$cells
    for (rule in rules) state <- deduce_from_rule(constraints, rule, state, skipped, call)
    if (identical(before, state$cells)) break
  }
  check_observed_rows(constraints, replace(state, "gaps", first["gaps"]), call, given = first)
  for (position in read_positions(rules)) {
    rows <- which(first$gaps[[position]] & !state$gaps[[position]])
    columns[[position]] <- fill_column(columns[[position]], rows, state$cells[[position]][rows])
  }
  columns
}

deduce_from_rule <- function(constraints, rule, state, skipped, call) {
  read <- read_positions(list(rule))
  is_single <- Reduce(`+`, state$gaps[read]) == 1
  others <- setdiff(derived_positions(constraints), rule$target)
  for (position in setdiff(read, c(skipped, others))) {
    rows <- which(is_single & state$gaps[[position]])
    if (length(rows) == 0 || is.null(constraints$domains[[position]])) next
    part <- state_rows(state, rows)
    cells <- if (position %in% rule$target) {
      derive_gaps(list(rule), part, call)$cells[[position]]
    } else {
      keeper <- list(constraints = constraints, call = call)
      only_value(new_cell(keeper, list(rule), part, position))
    }
    state <- write_cells(state, position, rows, cells)
    state$gaps[[position]] <- is.na(state$cells[[position]])
  }
  state
}

# NA leaves a cell as it is.
write_cells <- function(state, position, rows, cells) {
  given <- !is.na(cells)
  if (is.integer(state$cells[[position]])) cells <- as_integer_if_fits(cells)
  if (any(given)) state$cells[[position]][rows[given]] <- cells[given]
  state
}

# For each row, the one value that the cell's rule allows, or NA.
only_value <- function(cell) {
  rule <- cell$rules[[1]]
  domain <- cell$domain
  if (is.null(domain$points)) {
    values <- listed_values(cell)
    is_allowed <- over_candidates(for_every_row(values, cell), cell$test)
    return(replace(values[max.col(is_allowed, "first")], rowSums(is_allowed) != 1, NA))
  }
  if (isTRUE(rule$is_smooth)) {
    roots <- find_roots(cell, rule, domain$middle)
    values <- root_on_grid(cell, rule, replace(roots$values, roots$counts != 1, NA))
    return(replace(values, !cell$test(values), NA))
  }
  candidates <- candidate_numbers(cell, domain$middle)
  candidates[!over_candidates(candidates, cell$test)] <- NA
  lowest <- row_minima(candidates)$values
  values <- replace(lowest, lowest != -row_minima(-candidates)$values, NA)
  nudge <- 1e-9 * (domain$spread + abs(values))
  replace(values, cell$test(values + nudge) | cell$test(values - nudge), NA)
}
