#' Fill the gaps of new rows
#'
#' Fills new rows from a fit, without fitting again. Any cell may be missing, and a row's best guess
#' does not depend on the other new rows.
#'
#' Columns are matched by name, or by position if either table has no names. Extra columns pass
#' through. A category that the fit has not seen is kept, and treated as unknown when the rest of
#' its row is filled. A column of only `NA` is filled in the class that it had in the fit, and one
#' that is absent is added, with a warning. Numbers that were constant in the fit do not affect the
#' fills.
#'
#' A name that differs from the fit's only in case, spaces or punctuation is an error, and such a
#' category gets a warning: both are signs that two files were read in different ways.
#'
#' The model of a fit that was saved in format 1 is converted in each call, which takes time in
#' proportion to its size. For draws of `"auto"`, `"mixture"` or `"tdm"` in that format, each call
#' fits the model of imputation `i` again from the stored table, and says so.
#'
#' @param object A fit from [infill()] or [tdm()].
#' @param newdata A data frame, tibble, data.table or matrix.
#' @param ... Must be empty.
#' @param seed A whole number that picks other draws from a fit with `draws = TRUE`. By default the
#'   fit, `i` and `newdata` fix them.
#' @inheritParams completed
#' @inheritParams infill
#' @return `newdata`, with its gaps filled.
#' @export
#' @examples
#' fit <- infill(airquality[1:120, ], seed = 1)
#' predict(fit, airquality[c(5, 150), ])
predict.infill <- function(object, newdata, i = NULL, ..., seed = NULL, threads = NULL,
                           progress = NULL) {
  call <- environment()
  if (...length() > 0) rlang::check_dots_empty()
  if (missing(newdata)) {
    cli::cli_abort(c(
      "{.arg newdata} must be given.",
      i = "For the table that was fitted, use {.fn completed}."
    ))
  }
  fit <- migrate_fit(unclass(check_fit(object, uses_data = FALSE)))
  imputation <- pick_imputation(fit, i)
  run <- fit_run(fit, threads, progress)
  if (!is.null(seed)) run$seed <- new_run(seed)$seed
  schema <- fit$schema
  new <- read_newdata(schema, newdata, call)
  columns <- with_deduced_cells(fit, new$columns[new$positions], call)
  table <- encode_newdata(schema, columns)
  if (anyNA(table$values)) {
    warn_about_unseen(schema, columns, table, call)
    if (nrow(table$values) > 1) note_blank_rows(table$values)
    stored <- with_stored_model(migrate_imputation(fit, imputation, i %||% 1L, run, call), call)
    fit$settings <- stored$settings
    if (fit$draws) run <- branch_run(branch_run(run, i %||% 1L), table_key(table))
    cells <- predict_cells(fit, stored$imputation, columns, table, run, call)
    cells <- finish_cells(fit, stored$imputation, columns, cells, run, call)$cells
    columns <- fill_columns(schema, columns, cells)
  }
  new$columns[new$positions[schema$modelled]] <- columns[schema$modelled]
  restore_table(new$columns, newdata, new_rows = FALSE)
}

# Rows that are filled one call at a time must not all get the same random numbers.
table_key <- function(table) {
  strtoi(substr(rlang::hash(table$values), 1, 7), 16L)
}
