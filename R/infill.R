#' Fill in the missing values of a table
#'
#' `infill()` fits a model to a table and fills its gaps. [completed()] gives the filled table,
#' [predict()][predict.infill] fills new rows, and [summary()][summary.infill] estimates the error.
#'
#' Observed cells come back unchanged, in a table of the class that came in. Fills are values that
#' the column could hold: one of its categories, or a number in its support. Best guesses also stay
#' inside the observed range.
#'
#' Best guesses ignore a few wild values, such as a typing error or a code of -999. Those lie beyond
#' an empty stretch wider than the rest of their column, in rows that no other column singles out.
#'
#' @section Support:
#' The observed values of a numeric column set what its fills may be.
#' * **Sign.** A column above zero stays above it, and one of at least zero stays so; likewise below
#'   zero, and within the unit interval. Dates and times have no sign.
#' * **Reach.** Draws pass the observed range by at most half its width, plus one width for each gap
#'   per observed cell, and by at most three widths. A long tail reaches up to three times as far.
#' * **Grid.** Whole numbers, recorded decimals and steps such as 0.5 or 250 are kept, also after a
#'   change of units.
#' * **Few codes.** A column of at most 20 values gets only those, if at least 10 cells are observed
#'   and at most a tenth of them hold a value that is seen once. Counts that thin out at the top are
#'   not so held.
#' * **Holes.** No best guess falls in a wide stretch without an observed value, as in an amount
#'   that is 0 or at least 500.
#'
#' A side given in `bounds` replaces the sign, the unit interval and the reach on that side, so
#' `c(-Inf, Inf)` lifts all limits. A bound of 0 on a column above zero still gives draws above
#' zero. A bound beyond a column's few codes allows other values on its grid.
#'
#' One warning names the columns about which the table says too little: those with fewer than 10
#' observed cells, and those with a quarter of their gaps outside the region where they are
#' observed. Their draws are possible values, but rest on the model's assumptions.
#'
#' @section Columns:
#' Numbers, dates, times, durations, logical values, text, factors and labelled vectors are filled.
#' A numeric column with two values, and a labelled one whose values all have labels, are
#' categorical. Blank text, and the codes that an SPSS file declares missing, count as missing.
#'
#' Columns with no observed value, lists, matrices such as a `Surv`, identifiers and free text (over
#' 90% distinct, among more than 20 observed values) are carried through; if they have gaps, a
#' warning names them. A logical column `.synthetic` marks synthetic rows and is never a predictor.
#'
#' @param data A data frame, tibble, data.table or matrix.
#' @param method `"auto"`, `"tdm"`, `"ot"`, `"mixture"`, `"forest"`, `"chained"` or `"dae"`.
#' @param m The number of imputations. They follow the current `future::plan()`, with the same
#'   result as in one process.
#' @param draws `FALSE` gives the best guess for each cell; standard errors computed from such a
#'   table are too small. `TRUE` gives random draws, for Rubin's rules.
#' @param ... Named settings of the method, listed in its help topic, such as `?"infill-forest"`.
#' @param types Overrides the kind of some columns with `"numeric"`, `"categorical"` or `"ordinal"`,
#'   as in `c(grade = "ordinal")`.
#' @param carry Names or positions of columns to pass through, neither filled nor used.
#' @param bounds The lower and upper limit of the fills of some columns, as in
#'   `list(age = c(0, 120), income = c(0, Inf))`. `NA` keeps the limit that is inferred. Draws
#'   are truncated, not clipped.
#' @param applies Skip patterns, as in `list(hours = ~ works == "yes")`. The cell stays missing
#'   where its rule is not true. Rules are judged on the filled values, and must treat each row on
#'   its own.
#' @param rules Formulas that every row must keep. `bmi ~ weight / height^2` derives a column, and
#'   `~ leave >= arrive` is a condition. See [relations and rules][infill-rules].
#' @param relations Whether to find and keep exact relations between columns, such as a total and
#'   its items. [print()][summary.infill] numbers them, and `relations = -2` turns off the second.
#' @param augment `"ctgan"` or `"tgan"` trains the method on synthetic rows as well as the real
#'   ones, for best guesses only. Only the real rows come back. See [ctgan_augment()].
#' @param ratio With `augment`, the number of synthetic rows for each real one; by default 1.
#' @param seed A whole number that fixes the result and leaves R's random stream alone. By default
#'   it is drawn from that stream, so [set.seed()] fixes the result too.
#' @param threads The number of threads; by default the option `infill.threads`, or 2. The result
#'   does not depend on it.
#' @param progress Whether to show a progress bar; by default the option `infill.progress`, or
#'   whether R is interactive.
#' @return A fit of class `infill`: a plain list that survives [saveRDS()]. Like an `lm`, it holds
#'   the training rows, so share it only with those who may see them.
#' @export
#' @examples
#' fit <- infill(airquality, seed = 1)
#' fit
#' head(completed(fit))
#'
#' draws <- infill(airquality, m = 3, bounds = list(Ozone = c(NA, 200)), seed = 1)
#' head(completed(draws, 2))
infill <- function(data, method = "auto", m = 1, draws = m > 1, ..., types = NULL, carry = NULL,
                   bounds = NULL, applies = NULL, rules = NULL, relations = TRUE, augment = NULL,
                   ratio = NULL, seed = NULL, threads = NULL, progress = NULL) {
  fit_infill(
    data, method, m, draws, rlang::list2(...),
    types = types, carry = carry, bounds = bounds, applies = applies, rules = rules,
    relations = relations, augment = augment, ratio = ratio, seed = seed, threads = threads,
    progress = progress, call = environment()
  )
}

# infill(), with the method's settings as a list and errors that blame `call`.
fit_infill <- function(data, method, m = 1, draws = m > 1, settings = list(), types = NULL,
                       carry = NULL, bounds = NULL, applies = NULL, rules = NULL, relations = TRUE,
                       augment = NULL, ratio = NULL, seed = NULL, threads = NULL, progress = NULL,
                       call = caller_env()) {
  name <- method
  m <- check_count(m, max = 10000, call = call)
  check_flag(draws, call = call)
  check_relations(relations, call)
  augmentation <- new_augmentation(augment, ratio, draws, call)
  method <- find_method(name, call)
  if (draws) check_can_draw(method, name, call)
  settings <- method_settings(method, name, settings, call)
  run <- new_run(seed, threads, progress, draws, call)
  input <- read_ruled_input(data, types, carry, bounds, applies, rules, draws, call)
  schema <- input$schema
  derived <- derived_positions(input$constraints)
  relations <- find_relations(schema, input$columns, relations, derived, run, call)
  fit <- new_fit(
    method = name, given_settings = settings, m = m, draws = draws, seed = run$seed,
    schema = schema, rules = new_skips(applies, schema, input$columns, call),
    constraints = input$constraints, relations = relations,
    system = new_system(relations, schema, input$table, draws, draws || isTRUE(method$is_chain)),
    augmentation = augmentation
  )
  job <- new_job(fit_method(fit, call), input$table, settings, new_gate(fit), run, m, call)
  if (draws) warn_about_thin_columns(job$table, schema, ruled_positions(fit), call)
  fit$settings <- job$settings
  results <- fit_imputations(job, run, m)
  for (result in results) check_fills(result$fills, job$table, name, call)
  fit$imputations <- finish_imputations(fit, results, input, run, call)
  if (!is.null(input$given)) data <- restore_table(input$given, data, new_rows = FALSE)
  fit$data <- detach_table(data)
  structure(fit, class = "infill")
}

# read_input() of the table with the cells that `rules` determine, with its `constraints` and the
# columns as they were `given`.
read_ruled_input <- function(data, types, carry, bounds, applies, rules, draws, call) {
  if (length(rules) == 0) {
    return(read_input(data, types, carry, bounds, call = call, draws = draws))
  }
  given <- checked_columns(data, call)
  carried <- select_columns(carry, given, "carry", call)
  rules <- parse_rules(rules, given, carried, call)
  given <- with_derived_classes(given, rules, call)
  constraints <- new_constraints(rules, given, carried, call)
  skipped <- which(column_labels(given) %in% names(applies))
  known <- restore_table(deduce_columns(constraints, given, skipped, call), data, new_rows = FALSE)
  input <- read_input(known, types, carry, bounds, call = call, draws = draws)
  c(input, list(constraints = with_bounds(constraints, input$schema), given = given))
}

# The columns whose gaps the user has explained.
ruled_positions <- function(fit) {
  c(unlist(lapply(fit$rules, .subset2, "target")), read_positions(fit$constraints$rules))
}

finish_imputations <- function(fit, results, input, run, call) {
  schema <- fit$schema
  decoded <- decode_imputations(schema, lapply(results, .subset2, "fills"), fit$draws)
  lapply(seq_along(results), function(i) {
    result <- results[[i]]
    cells <- with_exact_cells(decoded[[i]], result$fills, schema)
    finished <- finish_cells(fit, result, input$columns, cells, branch_run(run, -i), call)
    if (!is.null(input$given)) {
      filled <- lapply(fill_columns(schema, input$columns, finished$cells), function(x) {
        if (is_supported_column(x)) column_cells(x)
      })
      finished$cells <- gap_cells(schema, input$given, filled)
    }
    c(list(model = result$model, gate = result$gate, trace = result$trace), finished)
  })
}

check_fills <- function(fills, table, name, call) {
  for (column in which(lengths(fills$values) > 0)) {
    values <- fills$values[[column]]
    levels <- table$levels[column]
    if (!all(if (levels > 0) values %in% 0:(levels - 1) else is.finite(values))) {
      cli::cli_abort(c(
        "Method {.val {name}} gave fills that are not finite, or not among a column's categories.",
        i = "Look for extreme values in the table, or try another method."
      ), call = call)
    }
  }
}
