# Makes filled rows keep the `rules`.
#
# A keeper has the fit's `constraints`, `schema` and `system`, an imputation's `regressions`, the
# `run` and the `call`. `fill(columns, run)` gives the model's cells for the gaps of any rows, and
# `probabilities(columns, run)` those of its categories.

mending_passes <- 6 # over the rules; more mends longer chains of them
restarts <- 12 # of a row that will not mend; more refuses fewer rows that could be filled

# A state of the modelled columns and of those that rules read, with `cells` in their gaps. A cell
# that stays missing is no gap.
filled_state <- function(keeper, columns, cells) {
  modelled <- keeper$schema$modelled
  state <- row_state(columns, c(modelled, read_positions(keeper$constraints$rules)))
  state <- write_gaps(state, modelled, cells)
  state$gaps <- Map(function(gaps, cells) gaps & !is.na(cells), state$gaps, state$cells)
  derive_gaps(keeper$constraints$rules, state, keeper$call)
}

# `cells` also has an entry for each cell that stays missing.
write_gaps <- function(state, modelled, cells) {
  for (index in which(lengths(cells) > 0)) {
    position <- modelled[index]
    gaps <- state$gaps[[position]]
    state$cells[[position]][gaps] <- cells[[index]][gaps[gaps | is.na(state$cells[[position]])]]
  }
  state
}

state_columns <- function(schema, state) {
  columns <- vector("list", length(state$cells))
  columns[schema$modelled] <- lapply(schema$modelled, state_column, state = state)
  columns
}

replace_rows <- function(state, rows, part) {
  for (position in which(lengths(part$cells) > 0)) {
    state$cells[[position]][rows] <- part$cells[[position]]
  }
  state
}

# The columns whose fills a rule may change.
open_positions <- function(keeper, rules = keeper$constraints$rules) {
  read <- unlist(lapply(rules, .subset2, "ancestors"))
  setdiff(intersect(read, keeper$schema$modelled), derived_positions(keeper$constraints))
}

broken_rows <- function(keeper, state, rules = keeper$constraints$rules) {
  which(rowSums(broken_rules(rules, state, keeper$constraints$domains, keeper$call)) > 0)
}

branch_keeper <- function(keeper, key) {
  keeper$run <- branch_run(keeper$run, key)
  keeper
}

keep_rules <- function(keeper, state) {
  state <- settle_fills(keeper, state)
  if (keeper$run$draws) state <- redraw_broken_rows(keeper, state)
  mend_rows(branch_keeper(keeper, seed_keys$mending), state)
}

# What chance alone would never get right: censored cells and equations.
settle_fills <- function(keeper, state) {
  for (position in which(vapply(keeper$regressions, function(own) isTRUE(own$censored), NA))) {
    state <- fill_censored(keeper, state, position)
  }
  equations <- Filter(function(rule) isTRUE(rule$is_smooth), keeper$constraints$rules)
  mend_in_passes(keeper, state, equations)
}

# Rejection sampling, so that draws follow the model given the rules and do not pile up at an edge.
redraw_broken_rows <- function(keeper, state) {
  rows <- broken_rows(keeper, state)
  for (round in seq_along(redraw_copies)) {
    chosen <- copies_of(rows, redraw_copies[round], length(state$cells))
    if (length(chosen) == 0) break
    own <- branch_keeper(keeper, seed_keys$redrawing + round)
    copies <- state_rows(state, chosen)
    copies <- settle_fills(own, refill(own, copies))
    taken <- setdiff(seq_along(chosen), broken_rows(own, copies))
    taken <- taken[!duplicated(chosen[taken])]
    state <- replace_rows(state, chosen[taken], state_rows(copies, taken))
    rows <- setdiff(rows, chosen[taken])
  }
  state
}

# `state` with new fills from the model.
refill <- function(keeper, state) {
  cells <- keeper$fill(state_columns(keeper$schema, without_fills(state)), keeper$run)
  state <- write_gaps(state, keeper$schema$modelled, cells)
  derive_gaps(keeper$constraints$rules, state, keeper$call)
}

without_fills <- function(state) {
  state$cells <- Map(function(cells, gaps) replace(cells, gaps, NA), state$cells, state$gaps)
  state
}

# Changes one cell at a time. A row that this cannot mend starts again from the rules' columns at
# several of their typical values, and then is refused.
mend_rows <- function(keeper, state) {
  rules <- keeper$constraints$rules
  state <- mend_in_passes(keeper, state, rules)
  for (start in seq_len(restarts)) {
    rows <- broken_rows(keeper, state)
    if (length(rows) == 0) {
      return(state)
    }
    own <- branch_keeper(keeper, start)
    # A few rows settle whether the rules can be kept at all.
    if (start > 1 && length(rows) > 100 && length(rows) == before) break
    before <- length(rows)
    part <- mend_in_passes(own, restart_rows(own, state_rows(state, rows)), rules)
    mended <- setdiff(seq_along(rows), broken_rows(own, part))
    state <- replace_rows(state, rows[mended], state_rows(part, mended))
  }
  broken <- which(broken_rules(rules, state, keeper$constraints$domains, keeper$call), TRUE)
  if (nrow(broken) == 0) {
    return(state)
  }
  first <- broken[which.min(broken[, 1]), ]
  abort_unmet(keeper$constraints, rules[[first[2]]], state_rows(state, first[1]), keeper$call)
}

restart_rows <- function(keeper, state) {
  for (position in open_positions(keeper)) {
    domain <- keeper$constraints$domains[[position]]
    values <- domain$points[is_within(domain$points, domain$low, domain$high)]
    if (length(domain$values) > 0) {
      values <- translate_cells(domain$values, domain$class, state$classes[[position]])
    }
    # Every row takes the same value, so that its fill does not depend on the other rows.
    value <- values[ceiling(length(values) * draw_uniform(1, branch_seed(keeper$run, position)))]
    rows <- which(state$gaps[[position]])
    state <- move_cells(keeper, state, position, rows, rep(value, length(rows)))
  }
  state
}

# NA leaves a row as it is.
move_cells <- function(keeper, state, position, rows, cells) {
  rows <- rows[!is.na(cells)]
  if (length(rows) == 0) {
    return(state)
  }
  part <- write_cells(state_rows(state, rows), position, seq_along(rows), cells[!is.na(cells)])
  part <- follow_relations(keeper_around(keeper, position), part, position)
  replace_rows(state, rows, derive_gaps(keeper$constraints$rules, part, keeper$call))
}

related_positions <- function(keeper) {
  keeper$schema$modelled[keeper$system$columns]
}

# A keeper with only the relations that a change at `position` can reach, which is much faster.
keeper_around <- function(keeper, position) {
  is_related <- position %in% related_positions(keeper)
  around <- if (is_related) system_around(keeper$system, match(position, keeper$schema$modelled))
  replace(keeper, "system", list(around))
}

# A rule that reads both ends of a duration may ask for one that was never observed. The other end
# must then stay where it is.
with_ruled_durations <- function(system, schema, rules) {
  for (number in seq_along(system$durations)) {
    ends <- schema$modelled[system$columns[unlist(system$durations[[number]][c("early", "late")])]]
    if (!any(vapply(rules, function(rule) all(ends %in% rule$ancestors), NA))) next
    place <- length(system$columns) + number
    system$domains[[place]][c("low", "high", "codes")] <- list(0, Inf, double())
  }
  system
}

# Moves the related gaps of each row to agree with its cell at `position`. The result's `is_broken`
# marks the rows where they cannot.
follow_relations <- function(keeper, state, position) {
  related <- related_positions(keeper)
  state$is_broken <- FALSE
  if (!position %in% related) {
    return(state)
  }
  codecs <- keeper$schema$codecs[keeper$system$columns]
  fitted <- lapply(codecs, missing_column, 0)
  numbers <- Map(function(codec, cells, from, to) {
    encode_cells(codec, translate_cells(cells, from, to))
  }, codecs, state$cells[related], state$classes[related], fitted)
  open <- Map(`&`, state$gaps[related], related != position)
  kept <- settle_numbers(keeper$system, numbers, open)
  for (place in seq_along(related)) {
    rows <- which(open[[place]])
    values <- kept$numbers[[place]][rows]
    index <- keeper$system$columns[place]
    if (codecs[[place]]$levels == 0) values <- tidy_numbers(keeper$schema, index, values)
    cells <- decode_cells(codecs[[place]], values)
    cells <- translate_cells(cells, fitted[[place]], state$classes[[related[place]]])
    state <- write_cells(state, related[place], rows, cells)
  }
  state$is_broken <- kept$broken
  state
}

mend_in_passes <- function(keeper, state, rules) {
  passes <- mending_passes + max(lengths(lapply(rules, .subset2, "ancestors")), 0)
  for (pass in seq_len(passes)) {
    before <- state$cells
    for (number in seq_along(rules)) {
      rows <- broken_rows(keeper, state, rules[number])
      if (length(rows) == 0) next
      own <- branch_keeper(branch_keeper(keeper, pass), number)
      state <- replace_rows(state, rows, mend_rule(own, rules[[number]], state_rows(state, rows)))
    }
    if (identical(before, state$cells)) break
  }
  state
}

# In each row of `state`, makes the cheapest change of one cell that keeps `rule`.
mend_rule <- function(keeper, rule, state) {
  positions <- open_positions(keeper, list(rule))
  moves <- lapply(positions, function(position) {
    rows <- which(state$gaps[[position]])
    if (length(rows) > 0) {
      c(propose_move(keeper, rule, state_rows(state, rows), position), list(rows = rows))
    }
  })
  costs <- matrix(Inf, state$rows, length(positions) + 1)
  for (place in which(lengths(moves) > 0)) costs[moves[[place]]$rows, place] <- moves[[place]]$costs
  cheapest <- row_minima(costs)
  for (place in which(lengths(moves) > 0)) {
    move <- moves[[place]]
    taken <- (cheapest$cells[, 2] == place & is.finite(cheapest$values))[move$rows]
    state <- move_cells(keeper, state, positions[place], move$rows[taken], move$cells[taken])
  }
  state
}
