#' Method `auto`: the default
#'
#' `infill(data)` chooses for itself. For best guesses it hides a tenth of the observed cells, lets
#' [mixtures][infill-mixture] and [forests][infill-forest] fill them, and stacks the two in each
#' column by the weights that did best. A method that earns too little weight is dropped. On a small
#' table the weights stay near their usual values, since a few cells cannot tell methods apart.
#' [summary()][summary.infill] shows the weights.
#'
#' Real tables often repeat records. Where the hidden cells show that it helps, a row that agrees
#' with another in every cell that both have takes that row's values.
#'
#' @section Draws:
#' A stack would have too little spread, so draws come from chained equations, with one chain for
#' each imputation. Methods [mixture][infill-mixture] and [tdm()] draw from the same sampler. Each
#' column's model is chosen once, on a pilot chain, and [summary()][summary.infill] names it.
#'
#' * **Regression.** A number has a Bayesian linear regression, on its own scale or a log,
#'   square-root, logit or asinh scale. Its predictors get such scales too. A category has a
#'   logistic, proportional-odds or multinomial regression. The effects of a factor's levels are
#'   shrunk, and a wild value of a predictor is read as a less extreme one.
#' * **Non-linear terms.** Squares, products and hinges enter where they predict, so an analysis may
#'   hold them without declaring them here. A column that bends another is drawn in proportion to
#'   the likelihood of that column's regression.
#' * **Noise.** A number is its prediction plus normal noise, or plus the residual of a donor: an
#'   observed row with a similar prediction, in the same leaf of a tree, or close in its other
#'   cells. A point mass, such as the zeros of an amount, is taken from the donor as it is, and so
#'   may be a code or a category. Held-out cells choose among these by a proper score.
#' * **Uncertainty.** Each sweep draws the coefficients afresh, from their posterior or by a
#'   Bayesian bootstrap. The pilot sets the number of sweeps by how fast its chain mixes.
#'
#' Draws keep each column's support (see [infill()]), and a factor that is nested in another stays
#' so.
#'
#' @section Settings:
#' Give this to [infill()] by name.
#' \describe{
#'   \item{`effort`}{Multiplies the number of mixtures and trees behind a best guess. The default is
#'     1. More is slower and a little more accurate. It does not affect draws.}
#' }
#' @name infill-auto
#' @examples
#' fit <- infill(airquality, seed = 1)
#' summary(fit, estimate = FALSE)
#'
#' summary(infill(airquality, m = 5, seed = 1))
NULL

method_auto <- function() {
  with_sampler(list(
    label = "a blend of methods",
    settings = function(effort = 1, call) mixture_settings(effort = effort, call = call),
    check = function(table, settings, draws, call) {
      if (!draws) {
        check_forest_size(table, auto_forest(table, settings$effort), call, "Lower `effort`.")
      }
    },
    fit = fit_stack,
    predict = predict_stack,
    report = function(model, settings) {
      # The model of a draw is a raw vector.
      if (is.list(model)) data.frame(mixture = model$weights[1, ], forest = model$weights[2, ])
    }
  ))
}

# Many sweeps of few trees do better for the time than the reverse. A wide table gets fewer, since
# it stores trees for every column. `share` of the sweeps is enough to judge the forests.
auto_forest <- function(table, effort, share = 1) {
  sweeps <- round(share * min(max(4800 / ncol(table$values), 6), 24))
  method_forest()$settings(trees = max(round(4 * effort), 1), sweeps = sweeps, call = NULL)
}

fit_stack <- function(table, settings, run) {
  run$probabilities <- TRUE
  search <- start_search(table, settings, run)
  sample <- search$sample
  held <- search$held
  pilot <- fit_forest(held$table, auto_forest(table, 0.5, share = 2 / 3), branch_run(run, 6L))
  learners <- list(searched_fills(search$grouping), held_out_fills(held, pilot$fills))
  weights <- weigh_learners(learners, held)
  forest <- if (any(weights[2, ] > 0)) {
    fit_forest(sample, auto_forest(table, settings$effort), branch_run(run, 7L))
  }
  model <- list(
    weights = weights,
    mixture = finish_mixture(search$grouping, sample, settings, run),
    forest = forest$model,
    duplicates = fit_duplicates(sample, held, stack_fills(learners, weights), run)
  )
  fills <- if (nrow(sample$values) == nrow(table$values)) {
    stack_learners(model, table, run, forest$fills)
  } else {
    predict_stack(model, table, settings, run)
  }
  list(model = model, fills = fills, trace = (forest %||% pilot)$trace)
}

weigh_learners <- function(learners, held) {
  # Before the held-out cells have spoken, forests are likelier to help where there are categories.
  forest <- if (any(held$table$levels > 0)) 0.5 else 0.2
  prune_weights(stacking_weights(learners, held, c(1 - forest, forest), caution = 30), 0.1)
}

predict_stack <- function(model, table, settings, run) {
  run$probabilities <- FALSE
  fill_in_blocks(table, run, function(block, run) stack_learners(model, block, run))
}

stack_learners <- function(model, table, run, forest_fills = NULL) {
  run$probabilities <- TRUE
  fills <- predict_mixture(model$mixture, table, NULL, run)
  if (!is.null(model$forest)) {
    forest_fills <- forest_fills %||% predict_forest(model$forest, table, NULL, run)
    fills <- stack_fills(list(fills, forest_fills), model$weights)
  }
  without_probabilities(apply_duplicates(model$duplicates, table, fills, run))
}
