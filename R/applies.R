# Skip patterns: the rules of `applies`, parsed and checked.
#
# A rule is plain data: the position of its `target` column, those of the `parents` that it reads
# (with their own parents, `ancestors`; of these, `carried` are not modelled), its `condition`, the
# rest of that condition's scope (see new_scope()), and `donors`.

# The rules of the modelled columns, each after the rules of its parents.
new_skips <- function(applies, schema, columns, call) {
  if (is.null(applies)) {
    return(list())
  }
  formulas <- by_column(applies, columns, "applies", 'list(hours = ~ works == "yes")', call)
  rules <- lapply(which(!vapply(formulas, is.null, NA)), function(target) {
    parse_skip(formulas[[target]], target, schema$labels, columns, call)
  })
  rules <- order_rules(rules, "applies", call)
  state <- skip_state(rules, columns, call)
  rules <- lapply(rules, function(rule) {
    holds <- skip_holds(rule, state, seq_len(state$rows), call)
    check_observed(rule, state, holds, call)
    rule$carried <- setdiff(rule$ancestors, schema$modelled)
    rule$donors <- skip_donors(rule, state, which(holds))
    rule
  })
  Filter(function(rule) rule$target %in% schema$modelled, rules)
}

parse_skip <- function(formula, target, labels, columns, call) {
  label <- labels[target]
  if (!rlang::is_formula(formula, lhs = FALSE)) {
    abort_argument("applies", paste("a one-sided formula for", quote_text(label)), formula, call)
  }
  subject <- skip_subject(list(label = label))
  condition <- rlang::f_rhs(formula)
  check_readable(target, labels, columns, subject, call)
  scope <- new_scope(condition, rlang::f_env(formula), labels, columns, subject, call)
  c(list(target = target, label = label, condition = condition), scope)
}

# Refuses an observed target in a row whose observed parents say that it does not apply.
check_observed <- function(rule, state, holds, call) {
  rows <- which(!holds & !Reduce(`|`, state$gaps[c(rule$target, rule$parents)]))
  if (length(rows) == 0) {
    return()
  }
  cli::cli_abort(c(
    "Column {.val {rule$label}} must be missing where {.code {deparse1(rule$condition)}} is not
     true, but it has a value in row {rows[1]}.",
    i = "{length(rows)} row{?s} break{?s/} the rule. Correct the rule or the values."
  ), call = call)
}

# For rows that still break the rule once they are filled. New rows may have broken it as they came.
abort_unmet_skip <- function(rule, state, rows, call) {
  check_observed(rule, state, !seq_len(state$rows) %in% rows, call)
  cli::cli_abort(c(
    "Column {.val {rule$label}} has a value in row {rows[1]}, but no fills of that row were found
     that make {.code {deparse1(rule$condition)}} true.",
    i = "Rules are judged on filled values. Those tried come from rows where the rule holds.",
    i = "Correct the rule, or fill in {.val {rule$parent_labels}} in that row."
  ), call = call)
}

skip_state <- function(rules, columns, call) {
  for (rule in rules) check_scope(rule, columns, skip_subject(rule), call)
  row_state(columns, unlist(lapply(rules, `[`, c("target", "parents"))))
}

skip_subject <- function(rule) {
  paste("The rule for column", quote_text(rule$label))
}

# A rule that gives NA, as it does below a skipped question, does not hold.
skip_holds <- function(rule, state, rows, call) {
  holds <- test_rows(rule$condition, rule, state_rows(state, rows), skip_subject(rule), call)
  !is.na(holds) & holds
}

# Values of the rule's ancestors in up to 100 rows where it holds, the most complete rows if there
# is a choice. They stand in for fills that contradict an observed target.
skip_donors <- function(rule, state, rows) {
  gaps <- Reduce(`+`, state$gaps[rule$ancestors])[rows]
  rows <- rows[gaps == min(gaps, Inf)]
  if (length(rows) > 100) rows <- rows[round(seq(1, length(rows), length.out = 100))]
  lapply(rule$ancestors, function(position) {
    list(cells = state$cells[[position]][rows], class = state$classes[[position]])
  })
}
