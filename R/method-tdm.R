#' Fill a table by Transformed Distribution Matching
#'
#' Two random batches of one table should have the same distribution. TDM (Zhao, Sun, Dezfouli and
#' Bonilla, 2023) maps both through a learned invertible flow, and moves the missing cells to lower
#' the transport cost between them. `tdm(data)` is `infill(data, method = "tdm")`.
#'
#' The `"fast"` preset moves the fills of the [mixture ensemble][infill-mixture] by a short
#' matching. The `"paper"` preset follows the authors' code, and starts from the column means.
#'
#' With `draws = TRUE`, under either preset, each imputation is a draw of the sampler that
#' [method auto][infill-auto] describes, moved a little by a short matching.
#' `vignette("algorithms")` has the details, and says how categories, new rows and tables of more
#' than 25,000 rows are filled.
#'
#' @inheritParams infill
#' @param preset `"fast"` or `"paper"`. The arguments after `...` override it.
#' @param ... Must be empty.
#' @param iterations The number of matching steps. Fast: 400 to 1,200, fewer on wide tables, after
#'   a warm-up of up to 2,500 small steps. Paper: 10,000. Draws: 100.
#' @param batch_size The rows in each of the two batches: 512, and at most half the table.
#' @param blocks The number of coupling blocks in the flow. Fast: 2. Paper: 3.
#' @param width The units in each hidden layer of the flow. Fast: 24 to 32. Paper: twice the number
#'   of columns, counting each level of a factor. A flow may have at most 20 million parameters.
#' @param learning_rate The step size of RMSprop, 0.01 by default and at most 1. The fast preset
#'   uses fractions of it. Training that diverges is repeated at a lower rate, or refused.
#' @param cost The cost of a pair of rows. `"euclidean"`, the default, is what the authors' code
#'   uses. `"squared"` is what their paper writes, and is less accurate.
#' @param solver `"auto"` (the default) or `"assignment"` for the assignment solver, or `"simplex"`
#'   for the network simplex. Both are exact; see [ot_solve()].
#' @inherit infill return
#' @references Zhao, H., Sun, K., Dezfouli, A. and Bonilla, E. V. (2023). Transformed distribution
#'   matching for missing value imputation. *International Conference on Machine Learning*.
#' @aliases infill-tdm
#' @export
#' @examples
#' fit <- tdm(airquality, seed = 1)
#' head(completed(fit))
#'
#' tdm(airquality, preset = "paper", iterations = 2000, seed = 1)
tdm <- function(data, m = 1, draws = m > 1, preset = "fast", ..., iterations = NULL,
                batch_size = NULL, blocks = NULL, width = NULL, learning_rate = NULL, cost = NULL,
                solver = NULL, types = NULL, carry = NULL, bounds = NULL, applies = NULL,
                seed = NULL, threads = NULL, progress = NULL) {
  overrides <- list(
    iterations = iterations, batch_size = batch_size, blocks = blocks, width = width,
    learning_rate = learning_rate, cost = cost, solver = solver
  )
  settings <- c(list(preset = preset), Filter(Negate(is.null), overrides), rlang::list2(...))
  fit_infill(
    data, "tdm", m, draws, settings,
    types = types, carry = carry, bounds = bounds, applies = applies,
    seed = seed, threads = threads, progress = progress, call = rlang::current_env()
  )
}

method_tdm <- function() {
  list(
    label = "transformed distribution matching",
    can_draw = TRUE,
    draws_label = paste0(sampler_label, ", then a short matching"),
    describe = describe_sampler,
    latent = latent_rows,
    settings = tdm_settings,
    check = check_tdm_size,
    tune = tune_tdm,
    fit = function(table, settings, run) {
      if (run$draws) {
        return(fit_from_draw(table, settings, run))
      }
      if (settings$preset == "fast") {
        return(fit_from_mixture(table, settings, run))
      }
      fit_from_means(table, function(sample) paper_options(sample, settings), run)
    },
    predict = function(model, table, settings, run) {
      if (run$draws) {
        return(predict_from_draw(model, table, settings, run))
      }
      if (settings$preset == "fast") {
        start <- function(rows, run) mixture_start(model$mixture, rows, run)
        return(pull_from_start(model, start, table, run))
      }
      predict_from_anchors(model, table, run)
    }
  )
}

tdm_settings <- function(preset = "fast", iterations = NULL, batch_size = NULL, blocks = NULL,
                         width = NULL, learning_rate = 0.01, cost = "euclidean", solver = "auto",
                         call = caller_env()) {
  solvers <- c("auto", "assignment", "simplex")
  c(
    list(
      preset = check_choice(preset, c("fast", "paper"), call = call),
      blocks = if (!is.null(blocks)) check_count(blocks, max = 100, call = call),
      width = if (!is.null(width)) check_count(width, max = 2000, call = call)
    ),
    check_matching_settings(iterations, batch_size, learning_rate, cost, solver, solvers, call)
  )
}

paper_options <- function(table, settings) {
  batch_size <- fitted_batch_size(settings$batch_size %||% 512, table)
  matching_options(
    settings, settings$iterations %||% 10000, batch_size,
    blocks = settings$blocks %||% 3, hidden = settings$width %||% (2 * count_features(table))
  )
}

check_tdm_size <- function(table, settings, draws, call) {
  fast <- draws || settings$preset == "fast"
  options <- if (fast) fast_options(table, settings, draws) else paper_options(table, settings)
  features <- count_features(table)
  parameters <- count_parameters(features, options)
  if (parameters > 2e7) {
    cli::cli_abort(c(
      "The flow must have at most 20 million parameters, not {format_count(parameters)}.",
      i = "It has {options$blocks} block{?s} of width {options$hidden}, on {features} columns or
           levels.",
      i = "Lower {.arg width}, or use {.code preset = \"fast\"} at its defaults."
    ), call = call)
  }
  check_matching_memory(table, options, call)
}
