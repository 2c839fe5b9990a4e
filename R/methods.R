# The methods of infill(), each made by a function in its own file R/method-<name>.R.
#
# A method is a list:
#   label     what print() calls it
#   can_draw  whether `run$draws` may be TRUE
#   settings  function(<named settings with defaults>, call): checks them and gives them as a list
#   fit       function(table, settings, run): one imputation, as list(model, fills, trace)
#   predict   function(model, table, settings, run): fills for new rows
# and optionally:
#   check     function(table, settings, draws, call): refuses sizes past the method's limits
#   honours   the row attributes that its `best_guesses` and its `draws` take into account. Every
#             method honours `synthetic`, and a table with any other attribute is refused
#   is_chain  TRUE if its best guesses too come from visiting the columns in turn
#   tune      function(table, settings, run): settings, with choices made once for all imputations
#   fit_each  function(table, settings, run, seeds): what fit() gives for each seed, in one call
# for summaries and plots:
#   report    function(model, settings): a data frame with a row for each column
#   describe  function(settings, kinds): a short text for each column, on what makes its draws.
#             `settings` are tuned, and `kinds` has each column's `levels`, `ordered` and `labels`
#   draws_label, step_label  what to call its draws, if not `label`, and a step of its trace
#   latent    function(model, table): complete rows as points in the method's latent space
# and for another method to build on its best guesses, at some `effort`:
#   pilot     function(held, effort, run): a quick fit without the held-out cells, as a list with
#             their `fills` and whatever train() can reuse
#   train     function(table, effort, run, pilot): list(model), with `fills` and `trace` if they
#             come free
#   guess_observed  function(table, pilot, run): like fills, but for the observed cells of the table
#             that the pilot learned from, each as if it had been missing
#   check_effort  function(table, effort, call): check(), for train()
infill_methods <- function() {
  rlang::list2(
    auto = method_auto,
    chained = method_chained,
    dae = method_dae,
    forest = method_forest,
    mixture = method_mixture,
    ot = method_ot,
    tdm = method_tdm,
  )
}

find_method <- function(method, call = caller_env()) {
  methods <- infill_methods()
  without_wild_values(methods[[check_choice(method, names(methods), call = call)]]())
}

method_settings <- function(method, name, given, call) {
  known <- setdiff(names(formals(method$settings)), "call")
  names <- rlang::names2(given)
  if (any(names == "")) {
    abort_argument("...", "named settings", given[[which(names == "")[1]]], call)
  }
  if (anyDuplicated(names) > 0) {
    cli::cli_abort("{.arg {names[anyDuplicated(names)]}} must be given only once.", call = call)
  }
  unknown <- setdiff(names, known)
  if (length(unknown) > 0) {
    cli::cli_abort(c(
      "{.arg {unknown[1]}} is not an argument, nor a setting of method {.val {name}}.",
      i = if (length(known) > 0) "Its settings are {.arg {known}}."
    ), call = call)
  }
  do.call(method$settings, c(given, list(call = call)), quote = TRUE)
}

check_can_draw <- function(method, name, call) {
  if (method$can_draw) {
    return()
  }
  able <- methods_that(function(method) method$can_draw)
  cli::cli_abort(c(
    "Method {.val {name}} gives best guesses only, so {.arg draws} must be FALSE, not TRUE.",
    i = if (length(able) > 0) "Methods that draw: {.val {able}}."
  ), call = call)
}

check_honoured <- function(method, table, draws, call) {
  honoured <- function(method) method$honours[[if (draws) "draws" else "best_guesses"]]
  ignored <- setdiff(intersect(names(table), row_attributes), c("synthetic", honoured(method)))
  if (length(ignored) > 0) {
    able <- methods_that(function(method) ignored[1] %in% honoured(method))
    cli::cli_abort(c(
      "This method cannot take {.arg {ignored[1]}} into account.",
      i = if (length(able) > 0) "Methods that can: {.val {able}}."
    ), call = call)
  }
}

methods_that <- function(test) {
  names(Filter(function(make) test(make()), infill_methods()))
}
