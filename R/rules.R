#' Relations and rules: every filled row is a possible row
#'
#' [infill()] and [tdm()] find exact relations between columns and keep them in best guesses, in
#' draws and in [predict()][predict.infill]. `rules` declares what cannot be found.
#'
#' @section Relations that are found:
#' * **Linear identities**: a total and its items, a copy in other units, indicators that sum to 1.
#'   Their members may have been rounded, as percentages are.
#' * **Order** between two dates, or two numbers of one kind: no stay ends before it starts.
#' * **Nesting**: a city has one country, a school one size, and an age group is cut from age.
#' * **Structural zeros and levels**: `hours` is 0 wherever `job` is `"no"`.
#'
#' A relation must hold in every real row that shows it, and in too many for chance, given how many
#' were tried. A single row that contradicts it is taken to show that it is no relation. In a table
#' of more than 100 columns, each column is searched with the 12 beside it and the 12 that correlate
#' most with it.
#'
#' `print()` numbers the relations. `relations = -2` turns off the second, and `relations = FALSE`
#' all of them. A cell that an identity determines is computed, even where that takes a best guess
#' beyond the observed range or below zero. In new rows, a date stays close to the other end of its
#' stay, also in years that the fit has not seen. A new row whose own cells contradict a relation
#' goes without it.
#'
#' @section Rules:
#' `y ~ expression` **derives** the column `y`, which must be in the table, if only as `NA`. Its
#' inputs are filled without it, it is computed from them, and it then helps to predict the other
#' columns. Where `y` is observed and an input is not, the input is filled to agree with it.
#' Observed values of `y` may differ from the formula by their rounding. `bounds` on `y` limit the
#' fills of its inputs. Where the formula is undefined, as a rate is without hours, keep `y` missing
#' through `applies`.
#'
#' `~ condition` must be true in every row, unless it reads a cell that stays missing:
#'
#' | Purpose | Rule |
#' |---|---|
#' | A limit for each row | `~ dose <= 15 * weight` |
#' | Allowed categories | `~ age >= 16 \| status == "single"` |
#' | A fixed zero | `~ job == "yes" \| hours == 0` |
#' | A detection limit, with a flag | `~ below == (reading < 0.6)` |
#'
#' A draw that breaks a rule is made again, so that draws follow the model given the rules and do
#' not pile up at an edge. Gaps that lie where the column is seldom or never observed, as under a
#' detection limit, come from a censored regression. It assumes normal noise on a power scale, which
#' the table cannot confirm there. A rule outranks the observed range, the column's sign and any
#' relation, but not `bounds`.
#'
#' A rule may call any function, and must treat each row on its own. The fit keeps copies of the
#' objects and functions that its rules and `applies` name, and of the variables that those
#' functions use. Observed cells that break a rule, rules that form a circle, and a row for which no
#' values are found each give an error.
#'
#' @name infill-rules
#' @examples
#' cars <- transform(mtcars[c("mpg", "hp", "wt")], power = hp / wt, kg = 453.6 * wt)
#' gappy <- make_missing(cars, 0.2, seed = 1)
#' fit <- infill(gappy, rules = list(power ~ hp / wt, ~ mpg < 40), seed = 1)
#' fit
#' head(completed(fit))
NULL

# The `rules` of infill(): derived columns and conditions, parsed and checked.
#
# A rule has its `text`, a scope (see new_scope()) and the `ancestors` that it reads through derived
# columns too. It is either a `condition`, or an equation between a `left` and a `right` side. The
# left side of a derived column's equation is that `target` column. An equation between numbers has:
#   step       the recorded precision of its target, if that was rounded; otherwise 0
#   is_smooth  whether it pins a number to a point, where a step function leaves it a stretch
# A condition that `is_bound` stands for the `bounds` of a derived column, and judges only fills.

# Derived columns come first, each after those that it reads.
parse_rules <- function(formulas, columns, carried, call) {
  if (rlang::is_formula(formulas)) formulas <- list(formulas)
  if (!is.list(formulas) || !all(vapply(formulas, rlang::is_formula, NA))) {
    example <- "a list of formulas, as in `list(bmi ~ weight / height^2, ~ leave >= arrive)`"
    abort_argument("rules", example, formulas, call)
  }
  order_derivations(lapply(unname(formulas), parse_rule, columns, carried, call), call)
}

# A derived column that is only NA has no class yet, and takes that of its formula.
with_derived_classes <- function(columns, rules, call) {
  computed <- columns
  for (rule in Filter(is_derived, rules)) {
    x <- columns[[rule$target]]
    if (!is.logical(x) || is.object(x) || !all(is.na(x))) next
    state <- row_state(computed, rule$parents)
    values <- evaluate_rows(rule$right, rule, state, subject_of(rule), call)
    if (!is_supported_column(values) || length(values) != length(x)) next
    computed[[rule$target]] <- values
    columns[[rule$target]] <- unname(values[rep(NA_integer_, length(x))])
  }
  columns
}

# A fit's `constraints`: its `rules`, and the `domains` (see rule_domain()) of the columns that they
# read, by position.
new_constraints <- function(rules, columns, carried, call) {
  state <- row_state(columns, read_positions(rules))
  domains <- vector("list", length(columns))
  for (position in setdiff(read_positions(rules), carried)) {
    domains[position] <- list(rule_domain(columns[[position]]))
  }
  rules <- lapply(rules, study_rule, state, domains, call)
  list(rules = rules, domains = domains)
}

# The domains learn the user's bounds, which may also lift a column's sign.
with_bounds <- function(constraints, schema) {
  for (index in which(schema$modelled %in% read_positions(constraints$rules))) {
    domain <- constraints$domains[[schema$modelled[index]]]
    if (is.null(domain$points) || schema$codecs[[index]]$levels > 0) next
    domain[c("lower", "upper")] <- c(schema$lower[index], schema$upper[index])
    if (schema$support$lower[index] < 0) domain$least <- -Inf
    if (schema$support$upper[index] > 0) domain$most <- Inf
    constraints$domains[[schema$modelled[index]]] <- domain
  }
  bounds <- lapply(Filter(is_derived, constraints$rules), bound_as_rule, schema)
  constraints$rules <- c(constraints$rules, Filter(Negate(is.null), bounds))
  constraints
}

# A derived column stays within its bounds only if its inputs are moved. NULL if it has none.
bound_as_rule <- function(derivation, schema) {
  index <- match(derivation$target, schema$modelled)
  limits <- c(schema$lower[index], schema$upper[index])
  if (!any(is.finite(limits))) {
    return(NULL)
  }
  column <- as.symbol(derivation$label)
  condition <- bquote(.(column) >= .(limits[1]) & .(column) <= .(limits[2]))
  list(
    text = deparse1(call("~", condition)), condition = condition, is_bound = TRUE,
    parents = derivation$target, parent_labels = derivation$label,
    ancestors = c(derivation$target, derivation$ancestors), objects = list(), functions = list()
  )
}

parse_rule <- function(formula, columns, carried, call) {
  labels <- column_labels(columns)
  rule <- list(text = deparse1(formula))
  right <- rlang::f_rhs(formula)
  left <- rlang::f_lhs(formula)
  rule <- c(rule, new_scope(right, rlang::f_env(formula), labels, columns, subject_of(rule), call))
  if (is.null(left)) {
    while (rlang::is_call(right, "(")) right <- right[[2]]
    return(c(rule, list(condition = right, ancestors = rule$parents)))
  }
  target <- if (is.symbol(left)) match(as.character(left), labels) else NA
  if (is.na(target) || target %in% carried) {
    cli::cli_abort(c(
      "{subject_of(rule)} must have a column on its left that is not carried.",
      i = "A derived column must be in the table, if only as {.code NA}."
    ), call = call)
  }
  check_readable(target, labels, columns, subject_of(rule), call)
  # Inside I(), as in a model formula, the expression means the same.
  if (rlang::is_call(right, "I", 1)) right <- right[[2]]
  c(rule, list(target = target, label = labels[target], right = right))
}

subject_of <- function(rule) {
  paste0("The rule `", rule$text, "`")
}

is_derived <- function(rule) {
  !is.null(rule$target)
}

derived_positions <- function(constraints) {
  unlist(lapply(constraints$rules, .subset2, "target"))
}

read_positions <- function(rules) {
  unique(unlist(lapply(rules, `[`, c("target", "parents")), use.names = FALSE))
}

order_derivations <- function(rules, call) {
  derivations <- Filter(is_derived, rules)
  targets <- vapply(derivations, .subset2, 0L, "target")
  twice <- derivations[targets %in% targets[anyDuplicated(targets)]]
  if (length(twice) > 0) {
    cli::cli_abort(c(
      "{.arg rules} must derive column {.val {twice[[1]]$label}} only once, not by
       {.code {vapply(twice, .subset2, '', 'text')}}.",
      i = "Write the others as conditions, as in {.code ~ y == a + b}."
    ), call = call)
  }
  derivations <- order_rules(derivations, "rules", call)
  c(derivations, lapply(Filter(Negate(is_derived), rules), function(rule) {
    above <- Filter(function(other) other$target %in% rule$parents, derivations)
    rule$ancestors <- union(rule$parents, unlist(lapply(above, .subset2, "ancestors")))
    rule
  }))
}

# Learns from the observed rows what kind of rule this is.
study_rule <- function(rule, state, domains, call) {
  rule <- split_equation(rule, state, call)
  if (is_derived(rule)) {
    values <- evaluate_rows(rule$right, rule, state, subject_of(rule), call)
    # R picks the units of a difference of times by its size, which varies from call to call.
    if (inherits(values, "difftime")) rule$units <- units(values)
    rule$is_numeric <- !is_text(values) && !is.logical(values)
  }
  check_row_wise(rule, state, call)
  if (!isTRUE(rule$is_numeric)) {
    return(rule)
  }
  sides <- rule_sides(rule, state, call)
  rule$step <- if (is_derived(rule)) rounding_step(sides$right, domains[[rule$target]]) else 0
  rule$is_smooth <- any(vapply(rule$parents, function(position) {
    nudge <- 1e-6 * (domains[[position]]$spread %||% NA)
    isTRUE(mean(side_change(rule, state, position, nudge, call) > 0, na.rm = TRUE) > 0.5)
  }, NA))
  rule
}

split_equation <- function(rule, state, call) {
  if (!rlang::is_call(rule$condition, "==", 2)) {
    return(rule)
  }
  sides <- as.list(rule$condition)[-1]
  values <- lapply(sides, evaluate_rows, rule, state, subject_of(rule), call)
  is_plain <- function(x) is.numeric(x) && !is.object(x) && length(x) %in% c(1, state$rows)
  if (all(vapply(values, is_plain, NA))) {
    rule[c("left", "right", "is_numeric")] <- c(sides, TRUE)
  }
  rule
}

# 0 if the formula gives values that the column can hold as they are.
rounding_step <- function(values, domain) {
  step <- domain$grid$step / domain$grid$divisor
  off_grid <- abs(values - snap_to_grid(values, domain$grid)) > 1e-6 * step
  if (any(off_grid, na.rm = TRUE)) step else 0
}

# Rules are tried on some rows at a time, and on new rows.
check_row_wise <- function(rule, state, call) {
  values_in <- function(rows) {
    part <- state_rows(state, rows)
    if (isTRUE(rule$is_numeric) || is_derived(rule)) {
      return(do.call(cbind, rule_sides(rule, part, call)))
    }
    cbind(test_rows(rule$condition, rule, part, subject_of(rule), call))
  }
  whole <- values_in(seq_len(state$rows))
  known <- which(stats::complete.cases(whole))
  for (rows in list(rev(utils::head(known, 3)), utils::tail(known, 1), known[c(FALSE, TRUE)])) {
    if (length(rows) > 0 && !isTRUE(all.equal(values_in(rows), whole[rows, , drop = FALSE]))) {
      cli::cli_abort(c(
        "{subject_of(rule)} must treat each row on its own, but its value depends on other rows.",
        i = "Compute a summary such as a mean beforehand, and name it in the rule."
      ), call = call)
    }
  }
}
