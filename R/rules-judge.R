# What rules say of some rows (see row_state()): derived cells, and whether each rule holds.

rule_noise <- 1e-9 # what arithmetic may add to the sides of an equation, relative to their size

# The cells that a rule derives for its target.
derived_cells <- function(rule, state, call) {
  values <- evaluate_rows(rule$right, rule, state, subject_of(rule), call)
  if (!is_supported_column(values) || length(values) != state$rows) {
    abort_rule_value(values, "a value", state, subject_of(rule), call)
  }
  to <- state$classes[[rule$target]]
  if (inherits(values, "difftime")) units(values) <- rule$units
  cells <- translate_cells(as.vector(unclass(values)), values, to)
  if (is.character(to)) {
    return(as.character(cells))
  }
  if (is.numeric(cells) && !is.factor(to)) cells[!is.finite(cells)] <- NA
  if (is.character(cells) && !is.logical(to)) {
    abort_rule_value(values, "a number", state, subject_of(rule), call)
  }
  cells
}

# Recomputes the gaps of derived columns. An integer column stays one.
derive_gaps <- function(rules, state, call) {
  for (rule in Filter(is_derived, rules)) {
    gaps <- state$gaps[[rule$target]]
    if (!any(gaps)) next
    cells <- derived_cells(rule, state, call)[gaps]
    if (is.integer(state$cells[[rule$target]])) cells <- as_integer_if_fits(round(cells))
    state$cells[[rule$target]][gaps] <- cells
  }
  state
}

rule_sides <- function(rule, state, call) {
  if (is_derived(rule)) {
    return(list(left = state$cells[[rule$target]], right = derived_cells(rule, state, call)))
  }
  lapply(rule[c("left", "right")], function(side) {
    rep_len(evaluate_rows(side, rule, state, subject_of(rule), call), state$rows)
  })
}

side_difference <- function(rule, state, call) {
  sides <- rule_sides(rule, state, call)
  sides$left - sides$right
}

# How much the difference of the sides moves when a column does by `nudge`.
side_change <- function(rule, state, position, nudge, call) {
  if (is.na(nudge)) {
    return(numeric(state$rows))
  }
  nudged <- state
  nudged$cells[[position]] <- state$cells[[position]] + nudge
  right <- function(state) {
    if (is_derived(rule)) derived_cells(rule, state, call) else side_difference(rule, state, call)
  }
  abs(right(nudged) - right(state))
}

# A missing cell excuses a rule. Any other NA, such as the logarithm of a negative fill, breaks it.
rule_holds <- function(rule, state, domains, call) {
  holds <- if (isTRUE(rule$is_numeric)) {
    equation_holds(rule, state, domains, call)
  } else if (is_derived(rule)) {
    do.call(`==`, unname(rule_sides(rule, state, call)))
  } else {
    test_rows(rule$condition, rule, state, subject_of(rule), call)
  }
  unknown <- which(is.na(holds))
  holds[unknown] <- Reduce(`|`, lapply(state$cells[rule$parents], function(x) is.na(x[unknown])))
  if (is_derived(rule)) {
    is_skipped <- is.na(state$cells[[rule$target]][unknown]) & !state$gaps[[rule$target]][unknown]
    holds[unknown[is_skipped]] <- TRUE
  }
  if (isTRUE(rule$is_bound)) holds | !state$gaps[[rule$parents]] else holds
}

# A target that was rounded may also have been computed before its inputs were.
equation_holds <- function(rule, state, domains, call) {
  sides <- rule_sides(rule, state, call)
  excess <- abs(sides$left - sides$right) - rule$step -
    rule_noise * pmax(abs(sides$left), abs(sides$right), 1e-3)
  if (rule$step > 0 && any(excess > 0, na.rm = TRUE)) {
    for (position in rule$parents) {
      grid <- domains[[position]]$grid %||% no_grid
      nudge <- if (grid$step > 0) grid$step / grid$divisor / 2 else NA
      excess <- excess - side_change(rule, state, position, nudge, call)
    }
  }
  excess <= 0
}

# A rows-by-rules matrix.
broken_rules <- function(rules, state, domains, call) {
  holds <- vapply(rules, rule_holds, logical(state$rows), state, domains, call)
  matrix(!holds, state$rows, length(rules))
}

# Refuses a row whose own cells break a rule. Where they were not all `given`, some were deduced.
check_observed_rows <- function(constraints, state, call, given = NULL) {
  for (rule in constraints$rules) {
    is_known <- !Reduce(`|`, lapply(state$cells[read_positions(list(rule))], is.na))
    rows <- which(is_known & !rule_holds(rule, state, constraints$domains, call))
    if (length(rows) == 0) next
    if (!is.null(given)) abort_unmet(constraints, rule, state_rows(given, rows[1]), call)
    shown <- vapply(read_positions(list(rule)), function(position) {
      format(state_column(state_rows(state, rows[1]), position))
    }, "")
    shown <- paste(encodeString(c(rule$label, rule$parent_labels)), "is", shown, collapse = ", ")
    cli::cli_abort(c(
      "{subject_of(rule)} does not hold in row {state$numbers[rows[1]]}, where {shown}.",
      i = "{length(rows)} row{?s} break{?s/} it. Correct the rule or the values, or set wrong cells
           to {.code NA} to have them filled."
    ), call = call)
  }
}

# For a row of which no fill keeps `rule`. Other rules on its gaps may be what stands in the way.
abort_unmet <- function(constraints, rule, row, call) {
  gaps_read <- function(rule) {
    Filter(function(position) isTRUE(row$gaps[[position]]), c(rule$target, rule$ancestors))
  }
  rivals <- Filter(function(other) any(gaps_read(other) %in% gaps_read(rule)), constraints$rules)
  texts <- vapply(rivals, .subset2, "", "text")
  cli::cli_abort(c(
    "No values were found for the gaps of row {row$numbers} that keep the rule
     {.code {rule$text}}.",
    i = if (length(texts) > 1) "These rules may contradict each other there: {.code {texts}}.",
    i = "Correct the rules, the {.arg bounds} or the row."
  ), call = call)
}
