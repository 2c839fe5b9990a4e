# A fit is a plain list. A new part or field with a default needs no new format. Raise the format
# whenever one changes meaning, and say in R/migrate.R how to read the one before.
fit_format <- 2L

# A fit has these parts, and once it is trained its tuned `settings`, its `data` and `imputations`:
#   rules        those of `applies`; see R/applies.R
#   constraints  those of `rules`; see R/rules.R
#   relations    all that were found; `system` has those that are kept (R/relations-system.R)
# An imputation has a `model`, a `trace`, a `gate` (see fit_gated()), the `regressions` of the
# constraints, and `cells`: for each modelled column, the decoded fills of its gaps.
new_fit <- function(method, given_settings, m, draws, seed, schema, rules, constraints, relations,
                    system, augmentation) {
  c(list(format = fit_format), mget(names(formals(new_fit))))
}

check_fit <- function(fit, uses_data = TRUE, arg = caller_arg(fit), call = caller_env()) {
  if (!inherits(fit, "infill")) abort_argument(arg, "a fit from `infill()` or `tdm()`", fit, call)
  parts <- check_saved(fit, fit_format, call)
  intact <- c(
    rlang::is_string(parts$method), rlang::is_bool(parts$draws), is_number(parts$seed),
    is.list(parts$imputations), identical(parts$m, length(parts$imputations))
  )
  if (!all(intact)) abort_damaged(call)
  if (uses_data) check_stored_table(parts, call)
  invisible(fit)
}

check_stored_table <- function(fit, call) {
  data <- fit[["data"]]
  if (length(dim(data)) != 2 || ncol(data) != length(fit$schema$labels)) abort_damaged(call)
  if (is.data.frame(data) && any(vapply(data, NROW, 0) != nrow(data))) abort_damaged(call)
}

# A fit whose table and settings may go to training again. Training trusts its input, so they pass
# the checks that a user's do. Settings that an earlier version lacked get their defaults.
check_refit <- function(fit, call) {
  values <- training_table(fit, call)$values
  if (any(is.infinite(values)) || any(colSums(!is.na(values)) == 0)) abort_damaged(call)
  method <- find_method(fit$method, call)
  given <- fit$given_settings[names(fit$given_settings) %in% names(formals(method$settings))]
  fit$given_settings <- method_settings(method, fit$method, as.list(given), call)
  new_augmentation(fit$augmentation$kind, fit$augmentation$ratio, fit$draws, call)
  fit
}

# A run that continues from a fit's seed.
fit_run <- function(fit, threads, progress, call = caller_env()) {
  run <- new_run(0, threads, progress, fit$draws, call)
  run$seed <- fit$seed
  run
}

pick_imputation <- function(fit, i, call = caller_env()) {
  if (is.null(i) && fit$m > 1) {
    cli::cli_abort(c(
      "{.arg i} must say which of the {fit$m} imputations to use.",
      i = "To analyse them all and pool the results, use {.fn as_mids}."
    ), call = call)
  }
  i <- check_count(i %||% 1, max = fit$m, arg = "i", call = call)
  imputation <- fit$imputations[[i]]
  if (!is.list(imputation) || !is.list(imputation$cells)) abort_damaged(call)
  imputation
}

#' The filled table
#'
#' `complete(fit)`, through the generic of tidyr and mice, does the same.
#'
#' @param fit A fit from [infill()] or [tdm()].
#' @param i Which imputation. Required when the fit has more than one.
#' @return The table that was fitted, with its class and attributes, and with its gaps filled.
#' @export
#' @examples
#' head(completed(infill(airquality, seed = 1)))
completed <- function(fit, i = NULL) {
  check_fit(fit)
  cells <- pick_imputation(fit, i)$cells
  restore_table(fill_columns(fit$schema, table_columns(fit$data), cells), fit$data)
}

#' @exportS3Method tidyr::complete
complete.infill <- function(data, i = NULL, ...) { # nolint: object_name_linter.
  rlang::check_dots_empty()
  completed(data, i)
}

#' Analyse each imputation of a fit
#'
#' `with(fit, expr)` is `with(as_mids(fit), expr)`, so a fit takes the place of a `mids` in a pooled
#' analysis. It warns if the analyses used different numbers of rows, as when `log()` meets a draw
#' below zero.
#'
#' @param data A fit with random draws, as from `infill(data, m = 20)`.
#' @param expr The analysis, in terms of the table's columns.
#' @param ... Passed to mice's method.
#' @return A `mira`, for `mice::pool()`.
#' @export
#' @examplesIf rlang::is_installed("mice")
#' fit <- infill(airquality, m = 5, seed = 1)
#' mice::pool(with(fit, lm(Ozone ~ Wind + Temp)))
with.infill <- function(data, expr, ...) {
  rlang::check_installed("mice", "to analyse the imputations of a fit.")
  # mice looks up the analysis's other variables in its caller, which must lead to the user's.
  caller <- rlang::env(parent.frame(), .imputed = as_mids(data))
  result <- eval(rlang::call2("with", quote(.imputed), substitute(expr), ...), caller)
  warn_if_rows_differ(result$analyses, environment())
  result
}

warn_if_rows_differ <- function(analyses, call) {
  rows <- unlist(lapply(analyses, rows_analysed))
  if (length(unique(rows)) < 2) {
    return()
  }
  cli::cli_warn(c(
    "The analyses used different numbers of rows, from {format_count(min(rows))} to
     {format_count(max(rows))}, so the pooled result may be biased.",
    i = "Look for a subset that depends on filled cells, or for a function such as {.fn log} that is
         undefined for some draws. {.arg bounds} can rule those out."
  ), class = "infill_warning", call = call)
}

# NULL for a result that does not say.
rows_analysed <- function(analysis) {
  # nobs() of a Cox model counts its events.
  if (inherits(analysis, c("coxph", "survfit", "survdiff"))) {
    return(sum(analysis[["n"]]))
  }
  rows <- tryCatch(suppressWarnings(stats::nobs(analysis)), error = function(error) NULL)
  if (is_number(rows)) rows
}
