#' Chained regressions
#'
#' `infill(data, method = "chained")` predicts each column from all the others in turn: numbers by
#' linear regression, two categories by logistic regression, ordered categories by proportional
#' odds and other categories by multinomial regression. It runs on the engine of [fast_mice()], and
#' stores a regression for every column, so `predict()` fills new rows without a refit.
#'
#' Best guesses are the conditional means and the likeliest categories. Draws come from one chain
#' for each imputation, and carry the uncertainty about the coefficients. The regressions have no
#' squares or interactions, so draws suit an analysis that has none either.
#'
#' A column with few observed cells for the width of the table is predicted from the columns that
#' are most strongly associated with it. Best guesses for a long table are learnt from a sample of
#' its rows.
#'
#' @section Settings:
#' \describe{
#'   \item{`sweeps = 10`}{How often each column is visited. Raise it if `plot()` shows a trend.}
#'   \item{`numeric = "pmm"`}{How numbers are drawn. `"pmm"` takes the observed value of a row with
#'     a similar prediction, which keeps the shape of a column and stays within its observed range.
#'     `"norm"` adds normal noise to the prediction, truncated to the column's support.}
#'   \item{`donors = 5`}{The number of similar rows that `"pmm"` chooses from.}
#' }
#' @examples
#' fit <- infill(airquality, method = "chained")
#' head(completed(fit))
#' predict(fit, airquality[5:6, ])
#'
#' draws <- infill(airquality, method = "chained", m = 5, seed = 1)
#' head(completed(draws, 2))
#' @name infill-chained
NULL

chained_tuning <- list(
  rows = 20000, # that best guesses learn from; more is slower and hardly more accurate
  rare_rows = 2000, # that a rarely observed column adds to them; more helps that column
  # Shrinkage helps a best guess, and would bias draws. More `penalty` or less `prior` shrinks more.
  best_guess = list(draw = FALSE, matchtype = 0L, penalty = 1, prior = 0.5),
  # More of each lets a regression keep more predictors.
  system = list(crowded = 0.5, roomy = 0.25, most_predictors = 200L)
)

method_chained <- function() {
  list(
    label = "chained regressions",
    can_draw = TRUE,
    settings = function(sweeps = 10, numeric = "pmm", donors = 5, call) {
      list(
        sweeps = check_count(sweeps, max = 10000, call = call),
        numeric = check_choice(numeric, c("pmm", "norm"), call = call),
        donors = check_count(donors, call = call)
      )
    },
    fit = function(table, settings, run) fit_chained(table, settings, run, run$seed)[[1]],
    fit_each = fit_chained,
    predict = predict_chained,
    describe = describe_chained
  )
}

fit_chained <- function(table, settings, run, seeds) {
  if (run$draws) {
    # Each running chain holds a copy of the table.
    train <- function(batch) train_chained(table, settings, run, batch)
    return(in_batches(seeds, length(table$values), run, train))
  }
  lapply(seeds, function(seed) {
    run$seed <- seed
    training <- training_sample(
      table, chained_tuning$rows, branch_seed(run, seed_keys$sample), chained_tuning$rare_rows
    )
    result <- train_chained(training, settings, run, seed)[[1]]
    result$fills <- predict_chained(result$model, table, settings, run)
    result
  })
}

train_chained <- function(table, settings, run, seeds) {
  run <- with_progress(run, "Fitting chained regressions")
  system <- utils::modifyList(system_defaults, chained_tuning$system)
  fitted <- core_fit_chained(table, list(
    equations = chained_equations(table, settings, run$draws),
    system = system, sweeps = settings$sweeps, seeds = seeds
  ), run)
  width <- ncol(table$values)
  means <- array(fitted$means, c(width, settings$sweeps, length(seeds)))
  lapply(seq_along(seeds), function(index) {
    list(
      model = fitted$models[[index]], fills = fitted$fills[[index]],
      trace = chained_trace(matrix(means[, , index], width), warm_up = settings$sweeps %/% 2L)
    )
  })
}

chained_equations <- function(table, settings, draws) {
  options <- equation_defaults
  options$donors <- settings$donors
  if (!draws) options <- utils::modifyList(options, chained_tuning$best_guess)
  methods <- chained_methods(table, settings)
  lapply(seq_along(methods), function(column) new_equation(column, methods[column], NULL, options))
}

chained_methods <- function(kinds, settings) {
  methods <- ifelse(kinds$ordered | kinds$levels <= 2, "ordinal", "multinomial")
  replace(methods, kinds$levels == 0, settings$numeric)
}

describe_chained <- function(settings, kinds) {
  texts <- c(
    pmm = sprintf("linear regression, matched to %s", count_of(settings$donors, "donor")),
    norm = "linear regression, normal noise",
    ordinal = "proportional odds", multinomial = "multinomial regression"
  )
  replace(unname(texts[chained_methods(kinds, settings)]), kinds$levels == 2, "logistic regression")
}

predict_chained <- function(model, table, settings, run) {
  core_replay_chained(model, table, settings, with_progress(run, "Filling rows"))
}
