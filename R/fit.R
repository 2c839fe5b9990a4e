# A fit is a plain list. Raise the format whenever its parts, or a stored model, change meaning,
# and say in R/migrate.R how to read the one before.
fit_format <- 2L

# `settings` are the method's after tuning, `given_settings` before. Each of `imputations` has a
# `model`, a `trace`, a `gate` (see fit_gated()) and `cells`: for each modelled column, the decoded
# fills of its gaps.
new_fit <- function(method, settings, given_settings, draws, seed, data, schema, rules,
                    augmentation, imputations) {
  # The large parts have their own checksums, so that a call reads only those that it uses.
  fit <- seal(list(
    format = fit_format, method = method, settings = settings, given_settings = given_settings,
    m = length(imputations), draws = draws, seed = seed, schema = schema, rules = rules,
    augmentation = augmentation, data_checksum = core_checksum(data),
    imputation_checksums = vapply(imputations, core_checksum, "")
  ))
  structure(c(fit, list(data = data, imputations = imputations)), class = "infill")
}

# Imputations are checked as they are picked.
check_fit <- function(fit, uses_data = TRUE, arg = caller_arg(fit), call = caller_env()) {
  if (!inherits(fit, "infill")) abort_argument(arg, "a fit from `infill()` or `tdm()`", fit, call)
  check_format(fit, oldest_fit_format:fit_format, call)
  check_seal(fit, call)
  if (uses_data) check_checksum(fit[["data"]], fit$data_checksum, call)
  invisible(fit)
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
  imputations <- fit[["imputations"]]
  if (!is.list(imputations) || length(imputations) != fit$m) abort_damaged(call)
  check_checksum(imputations[[i]], fit$imputation_checksums[i], call)
  imputations[[i]]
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
