# The change of one cell that mends a rule, and its cost: about the log likelihood that it loses.

# Breaking another rule or a relation, or leaving the observed range, is the last resort.
last_resort_cost <- 100

# For each row of `state`: the new `cells` at `position` and their `costs`, which may be NA.
propose_move <- function(keeper, rule, state, position) {
  move <- best_move(keeper, rule, state, position)
  # Two rules that share a cell would otherwise push it back and forth.
  is_affected <- function(other) position %in% other$ancestors && !identical(other, rule)
  others <- Filter(is_affected, keeper$constraints$rules)
  if (length(others) > 0) {
    broken <- function(state) broken_rules(others, state, keeper$constraints$domains, keeper$call)
    moved <- new_cell(keeper, others, state, position)$trial(move$cells)
    move$costs <- move$costs + 2 * last_resort_cost * rowSums(broken(moved) & !broken(state))
  }
  move
}

best_move <- function(keeper, rule, state, position) {
  constraints <- keeper$constraints
  cell_under <- function(rules, ...) new_cell(keeper, rules, state, position, ...)
  if (isTRUE(rule$is_smooth) && !is.null(constraints$domains[[position]]$points)) {
    return(move_to_root(cell_under(list(rule)), rule, state))
  }
  rules <- unique(c(list(rule), limiting_rules(keeper, position)))
  move <- move_within(keeper, cell_under(rules), state)
  if (anyNA(move$costs)) {
    alone <- move_within(keeper, cell_under(list(rule), heeds = FALSE), state)
    failed <- is.na(move$costs)
    move$cells[failed] <- alone$cells[failed]
    move$costs[failed] <- alone$costs[failed] + last_resort_cost
  }
  move
}

number_cost <- function(cell, values) {
  ((values - cell$state$cells[[cell$position]]) / cell$domain$spread)^2 / 2
}

# A root beyond the observed range is approached as far as its end, so that the row's other gaps
# take the rest. Only a cell that is already there goes further.
move_to_root <- function(cell, rule, state) {
  domain <- cell$domain
  current <- state$cells[[cell$position]]
  roots <- root_on_grid(cell, rule, find_roots(cell, rule, current)$values)
  inside <- pmin(pmax(roots, domain$low), domain$high)
  is_stuck <- inside != roots & (inside - current) * (roots - current) <= 0
  cells <- ifelse(is_stuck, pmin(pmax(roots, domain$lower), domain$upper), inside)
  costs <- number_cost(cell, roots) + last_resort_cost * (is_stuck + (inside != roots) / 10)
  costs <- costs + 2 * last_resort_cost * cell$trial(cells)$is_broken
  list(cells = cells, costs = replace(costs, which(cells == current), NA))
}

move_within <- function(keeper, cell, state) {
  move <- if (length(cell$domain$values) > 0) move_to_listed(keeper, cell, state)
  if (is.null(cell$domain$points) || (!is.null(move) && !anyNA(move$costs))) {
    return(move)
  }
  values <- number_within(keeper, cell, state)
  costs <- number_cost(cell, values)
  if (is.null(move)) {
    return(list(cells = values, costs = costs))
  }
  failed <- is.na(move$costs)
  move$cells[failed] <- values[failed]
  move$costs[failed] <- costs[failed] + last_resort_cost
  move
}

# To the likeliest allowed category, or for draws to one in proportion to its probability.
move_to_listed <- function(keeper, cell, state) {
  values <- listed_values(cell)
  candidates <- for_every_row(values, cell)
  is_category <- keeper$schema$codecs[[match(cell$position, keeper$schema$modelled)]]$levels > 0
  losses <- if (is_category) {
    chances <- category_chances(keeper, cell, state, values)
    log(-row_minima(-chances)$values / chances)
  } else {
    number_cost(cell, candidates)
  }
  losses[!over_candidates(candidates, cell$test)] <- NA
  noise <- if (keeper$run$draws) log(-log(draw_uniform(length(losses), keeper$run$seed))) else 0
  cheapest <- row_minima(losses + noise)
  costs <- (1 + is_category) * losses[cheapest$cells]
  list(cells = replace(candidates[cheapest$cells], is.na(costs), NA), costs = costs)
}

# Rows by `values`. A best guess has the model's probabilities. Draws come here only once the
# model's own have failed, and have the observed frequencies.
category_chances <- function(keeper, cell, state, values) {
  counts <- c(cell$domain$counts, numeric(length(values) - length(cell$domain$counts)))
  chances <- for_every_row((counts + 0.01) / (sum(counts) + 1), cell)
  if (keeper$run$draws) {
    return(chances)
  }
  schema <- keeper$schema
  index <- match(cell$position, schema$modelled)
  given <- keeper$probabilities(state_columns(schema, without_fills(state)), keeper$run)[[index]]
  codec <- schema$codecs[[index]]
  own <- translate_cells(values, state$classes[[cell$position]], missing_column(codec, 0))
  levels <- match(own, codec$categories)
  chances <- chances / 1000
  if (!is.null(given)) {
    known <- !is.na(levels)
    chances[, known] <- chances[, known] + t(given[levels[known], , drop = FALSE])
  }
  chances
}
