#' Look at a fit
#'
#' Each plot is a ggplot object, so layers, titles and themes can be added to it.
#'
#' * `"fills"`: histograms of the observed and the filled values of up to 100 `columns`, over all
#'   imputations. By default the columns with fills or, of more than 12, those that differ most.
#' * `"scatter"`: two `columns` against each other, with the filled rows marked. By default the
#'   column with the most fills, against the one that is most correlated with it.
#' * `"gaps"`: which cells were missing, as [plot_gaps()] shows them.
#' * `"convergence"`: the course of training, with a line for each of up to 8 imputations. For
#'   `"chained"`, and for draws of `"auto"` and `"mixture"`, it is the mean fill by sweep of
#'   `columns`; by default the first 12 with gaps.
#' * `"latent"`: the principal components of the filled rows, before and after the flow of [tdm()].
#'   `columns` may name one column to colour the rows by.
#'
#' Best guesses spread less than observed values, by design. Draws should look like observed values,
#' unless the rows with gaps differ from the others.
#'
#' Best guesses of `"mixture"` and draws of `"forest"` keep no record of training, so they
#' have no `"convergence"` plot. Best guesses of `"auto"` show the sweeps of its forests. Plots of
#' points use at most 2,000 rows, of which those with gaps get at least 500. Synthetic rows are left
#' out.
#'
#' @param x A fit from [infill()] or [tdm()].
#' @param type One of the types above. By default `"fills"`, or `"gaps"` if nothing was filled.
#' @param columns Names or positions of columns.
#' @param ... Must be empty.
#' @param i The imputation to show. By default `"scatter"` and `"latent"` show the first, and the
#'   others show all.
#' @return A ggplot object.
#' @export
#' @examples
#' fit <- tdm(airquality, seed = 1)
#' plot(fit)
#' plot(fit, "scatter", columns = c("Temp", "Ozone"))
#' plot(fit, "latent")
plot.infill <- function(x, type = NULL, columns = NULL, ..., i = NULL) {
  rlang::check_dots_empty()
  call <- environment()
  fit <- check_fit(x)
  type <- type %||% if (any(count_fills(fit)$filled > 0)) "fills" else "gaps"
  check_choice(type, c("fills", "scatter", "gaps", "convergence", "latent"))
  if (type == "gaps") {
    return(draw_gaps(fit$data, columns, call))
  }
  indices <- modelled_indices(columns, fit$schema, call)
  imputations <- lapply(if (is.null(i)) seq_len(fit$m) else list(i), function(i) {
    pick_imputation(fit, i, call)
  })
  switch(type,
    fills = plot_fills(fit, imputations, indices, call),
    scatter = plot_filled_pair(fit, imputations[[1]], indices, call),
    convergence = plot_fit_trace(fit, imputations, indices, call),
    latent = plot_latent(fit, imputations[[1]], i %||% 1L, indices, call)
  )
}

#' Look at a synthesizer
#'
#' Draws as many synthetic rows as `real` has, from 1,000 to 20,000, and sets them beside the real
#' ones. The synthesizer's seed fixes the rows. Each plot is a ggplot object.
#'
#' * `"columns"`: histograms of the real and the synthetic values of up to 100 `columns`. By default
#'   all or, of more than 12, those that differ most.
#' * `"scatter"`: two `columns` against each other. By default the most correlated in `real`.
#' * `"correlations"`: the real against the synthetic rank correlation of each pair of up to 100
#'   `columns`. An unordered category counts as its most common level against the rest.
#' * `"convergence"`: the checks of quality during training, and the step that was kept.
#'
#' @inheritParams plot.infill
#' @param x A synthesizer from [ctgan()] or [tgan()].
#' @param real The table to compare with: the one that was fitted, or other rows like it. A
#'   synthesizer does not hold its rows, so every type but `"convergence"` needs this.
#' @param type One of the types above. By default `"columns"`, or `"convergence"` without `real`.
#' @return A ggplot object.
#' @seealso [score_synthesis()]
#' @export
#' @examples
#' synthesizer <- ctgan(iris, steps = 500, seed = 1)
#' plot(synthesizer, iris)
#' plot(synthesizer, iris, "scatter")
plot.infill_synthesizer <- function(x, real = NULL, type = NULL, columns = NULL, ...) {
  rlang::check_dots_empty()
  call <- environment()
  check_synthesizer(x)
  type <- type %||% if (is.null(real)) "convergence" else "columns"
  check_choice(type, c("columns", "scatter", "correlations", "convergence"))
  indices <- modelled_indices(columns, x$schema, call)
  if (type == "convergence") {
    check_column_count(indices, 0, 0, type, call)
    return(plot_synthesizer_trace(x))
  }
  if (is.null(real)) {
    cli::cli_abort(c(
      "{.arg real} must be given for a plot of type {.val {type}}.",
      i = "A synthesizer does not hold its rows: pass the table that it was fitted to."
    ))
  }
  numbers <- real_and_synthetic(x, real, call)
  switch(type,
    columns = plot_synthetic_columns(x$schema, numbers, indices, call),
    scatter = plot_synthetic_pair(x$schema, numbers, indices, call),
    correlations = plot_correlations(x$schema, numbers, indices, call)
  )
}
