#' Settings of method `"ot"`
#'
#' `infill(data, method = "ot")` is the optimal-transport imputer of Muzellec, Josse, Boyer and
#' Cuturi (2020). It moves the missing cells to lower the transport cost between random batches of
#' rows. It is [tdm()] without the flow, is usually less accurate, and gives best guesses only.
#'
#' `vignette("algorithms")` says how new rows and tables of more than 25,000 rows are filled.
#'
#' @param iterations The number of steps: by default 3,000, or enough to draw each row 200 times.
#' @param batch_size The rows in each of the two batches, 128 by default. If that is more than half
#'   the table, the largest power of two that is not.
#' @param learning_rate The step size of RMSprop, in standard deviations of a column.
#' @param cost The cost of a pair of rows: their `"euclidean"` distance, the default of the exact
#'   solvers, or its square, `"squared"`.
#' @param solver `"auto"` or `"assignment"` for the exact assignment solver, `"simplex"` for the
#'   network simplex, or `"sinkhorn"` for the Sinkhorn divergence, which needs the squared cost.
#' @param epsilon Sinkhorn's regularisation, as a share of the mean cost of two random rows.
#' @name infill-ot
#' @examples
#' fit <- infill(airquality, method = "ot", seed = 1)
#' head(completed(fit))
#' infill(airquality, method = "ot", solver = "sinkhorn", iterations = 500, seed = 1)
NULL

method_ot <- function() {
  list(
    label = "optimal transport",
    can_draw = FALSE,
    settings = ot_settings,
    check = function(table, settings, draws, call) {
      check_matching_memory(table, ot_options(table, settings), call)
    },
    fit = function(table, settings, run) {
      fit_from_means(table, function(sample) ot_options(sample, settings), run)
    },
    predict = function(model, table, settings, run) predict_from_anchors(model, table, run)
  )
}

ot_settings <- function(iterations = NULL, batch_size = NULL, learning_rate = 0.01,
                        cost = NULL, solver = "auto", epsilon = 0.02, call = caller_env()) {
  cost <- cost %||% if (identical(solver, "sinkhorn")) "squared" else "euclidean"
  solvers <- c("auto", "assignment", "simplex", "sinkhorn")
  settings <- check_matching_settings(
    iterations, batch_size, learning_rate, cost, solver, solvers, call
  )
  if (solver == "sinkhorn" && cost != "squared") {
    abort_argument("cost", "\"squared\" for the Sinkhorn solver", cost, call)
  }
  c(settings, epsilon = check_number(epsilon, min = 1e-4, max = 100, call = call))
}

ot_options <- function(table, settings) {
  batch_size <- fitted_batch_size(settings$batch_size %||% 128, table)
  enough <- max(3000, ceiling(100 * nrow(table$values) / batch_size))
  options <- matching_options(settings, settings$iterations %||% enough, batch_size)
  # Two random values of a standardised column have a mean squared difference of 2.
  options$epsilon <- settings$epsilon * 2 * ncol(table$values)
  options
}
