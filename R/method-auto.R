#' Method `auto`: the default
#'
#' `infill(data)` chooses for itself. For best guesses it hides a tenth of the observed cells, lets
#' [mixtures][infill-mixture] and [forests][infill-forest] fill them, and stacks the two in each
#' column by the weights that did best. A method that earns too little weight is dropped. On a small
#' table the weights stay near their usual values, since a few cells cannot tell methods apart.
#' [summary()][summary.infill] shows the weights.
#'
#' In a table of up to 64 columns, boosted trees learn from the mixtures' errors in each column with
#' over about 550 observed cells. Their corrected fill joins the stack as `boosted`. They also learn
#' what gaps in other columns say about a value, so the gaps of new rows should arise as in the fit.
#'
#' Real tables often repeat records. Where the hidden cells show that it helps, a row that agrees
#' with another in every cell that both have takes that row's categories, and its numbers move
#' towards that row's.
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
#'   Bayesian bootstrap. The pilot sets the number of sweeps by the share of filled cells.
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

auto_tuning <- list(
  # The forests' weight before the held-out cells have spoken. They help more with categories.
  forest_prior = c(numeric = 0.15, mixed = 0.5),
  boosted_prior = 0.6, # as a share of the rest
  caution = 30, # for each free weight; more keeps the weights nearer to their prior
  least_weight = 0.07 # more drops weak learners sooner, which saves time
)

method_auto <- function() {
  with_sampler(list(
    label = "stacked mixtures and forests",
    settings = function(effort = 1, call) method_mixture()$settings(effort = effort, call = call),
    check = function(table, settings, draws, call) {
      if (!draws) method_forest()$check_effort(table, settings$effort, call)
    },
    fit = fit_stack,
    predict = predict_stack,
    report = function(model, settings) {
      # The model of a draw is a raw vector.
      if (is.list(model)) stats::setNames(data.frame(t(model$weights)), stacked_parts(model))
    }
  ))
}

auto_learners <- function() {
  list(mixture = method_mixture(), forest = method_forest())
}

# What the rows of a stack's `weights` stand for. The model has a part for each that it needs.
# "boosted" is the mixture's guess, corrected; a table that is not boosted has no row for it.
stacked_parts <- function(model) {
  c("mixture", "forest", "boosted")[seq_len(nrow(model$weights))]
}

fit_stack <- function(table, settings, run) {
  asked <- run
  run$probabilities <- TRUE
  held <- hold_out_for_stacking(table, run)
  learners <- auto_learners()
  pilots <- lapply(learners, function(learner) learner$pilot(held, settings$effort, run))
  if (can_boost(held$table)) {
    pilots$boosted <- fit_boosting(learners$mixture, pilots$mixture, held, run)
  }
  guesses <- lapply(pilots, `[[`, "fills")
  weights <- weigh_learners(guesses, held)
  used <- names(pilots)[rowSums(weights) > 0]
  needed <- intersect(names(learners), c(used, if ("boosted" %in% used) "mixture"))
  trained <- Map(function(learner, pilot) {
    learner$train(held$sample, settings$effort, run, pilot)
  }, learners[needed], pilots[needed])
  duplicates <- fit_duplicates(held, stack_fills(guesses, weights), run)
  model <- c(list(weights = weights, duplicates = duplicates), lapply(trained, `[[`, "model"))
  if ("boosted" %in% used) model$boosted <- pilots$boosted$model
  fills <- if (nrow(held$sample$values) == nrow(table$values)) {
    stack_learners(model, table, asked, lapply(trained, `[[`, "fills"))
  } else {
    predict_stack(model, table, settings, asked)
  }
  list(model = model, fills = fills, trace = (trained$forest %||% pilots$forest)$trace)
}

weigh_learners <- function(guesses, held) {
  forest <- auto_tuning$forest_prior[[if (any(held$table$levels > 0)) "mixed" else "numeric"]]
  boosted <- if (!is.null(guesses$boosted)) (1 - forest) * auto_tuning$boosted_prior
  prior <- c(1 - sum(forest, boosted), forest, boosted)
  weights <- stacking_weights(guesses, held, prior, auto_tuning$caution * (length(prior) - 1))
  prune_weights(without_outclassed(weights, guesses, held), auto_tuning$least_weight)
}

predict_stack <- function(model, table, settings, run) {
  fill_in_blocks(table, run, function(block, run) stack_learners(model, block, run))
}

# `known` has the fills that learners have already given for this table.
stack_learners <- function(model, table, run, known = list()) {
  present <- if (run$probabilities) identity else without_probabilities
  run$probabilities <- TRUE
  learners <- auto_learners()
  learners <- learners[lengths(model[names(learners)]) > 0]
  fills <- Map(function(learner, name) {
    known[[name]] %||% learner$predict(model[[name]], table, NULL, run)
  }, learners, names(learners))
  if (!is.null(model$boosted)) {
    fills$boosted <- predict_boosting(model$boosted, table, fills$mixture, run)
  }
  weights <- model$weights[match(names(fills), stacked_parts(model)), , drop = FALSE]
  present(apply_duplicates(model$duplicates, table, stack_fills(fills, weights), run))
}
