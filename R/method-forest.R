#' Method `forest`: chained random forests
#'
#' `infill(data, method = "forest")` fills each column from the others with random forests. It
#' follows curved relations, interactions and factors with many levels, and needs no assumption
#' about distributions.
#'
#' Each sweep grows a few new trees for every column. The fills that later trees learn from carry
#' some noise, so that they are not trusted like observed cells, and the best guess is the mean
#' prediction over the sweeps. The size of the leaves follows each column's out-of-bag error. In a
#' table of more than 65 columns, each is predicted from the 64 most correlated with it.
#'
#' Where rows have few observed cells, fills mostly echo the cell that a forest is to predict. The
#' sparser the table, the more of the sweeps therefore learn from the observed cells alone.
#'
#' The fit keeps the trees, also for complete columns, and [predict()][predict.infill] takes new
#' rows through the same sweeps.
#'
#' A draw is the state of the chain after its last sweep, with the rows weighed by a Bayesian
#' bootstrap. A category is drawn from the forest's probabilities. A number is a linear regression's
#' prediction plus the residual of a donor that keeps it within the column's support; the donor
#' comes from the row's leaf in one tree grown on the residuals.
#'
#' @section Settings:
#' Give these to [infill()] by name.
#' \describe{
#'   \item{`trees`}{Trees for each column in each sweep. The default is 6, or 20 for best
#'     guesses from donors. Draws of numbers always use one.}
#'   \item{`sweeps`}{Passes over the columns. The default is 16, or 8 with donors or draws. Time
#'     and the size of the fit grow with `trees * sweeps`.}
#'   \item{`donors`}{Above 0, a best guess of a number is an observed value, taken from one of this
#'     many rows whose out-of-bag predictions are nearest. Such fills keep a column's spread, and
#'     have a higher error. The default is 0. For draws it is the fewest donors in a leaf, and 0
#'     means 3.}
#'   \item{`max_rows`}{A longer table is learned from a sample of this many rows, and filled in
#'     blocks. The default is 50,000.}
#' }
#' @seealso [fast_missforest()] for the missForest algorithm and its arguments.
#' @examples
#' fit <- infill(airquality, method = "forest", seed = 1)
#' head(completed(fit))
#' predict(fit, data.frame(Ozone = 30, Solar.R = NA, Wind = 8, Temp = NA, Month = 7, Day = 1))
#'
#' head(completed(infill(airquality, method = "forest", donors = 5, seed = 1)))
#' @name infill-forest
NULL

# For a forest that another method builds on. Raising any of these is slower and more accurate.
forest_tuning <- list(
  trees = 4, # in a sweep, at an effort of 1. Many sweeps of few trees do better than the reverse
  sweeps = c(fewest = 6, most = 24),
  visits = 4800, # sweeps times columns, since a wide table stores trees for every column
  pilot_effort = 0.5,
  pilot_sweeps = 2 / 3 # as a share of the usual number
)

method_forest <- function() {
  list(
    label = "random forests",
    can_draw = TRUE,
    is_chain = TRUE,
    settings = function(trees = NULL, sweeps = NULL, donors = 0, max_rows = 50000, call) {
      list(
        trees = if (!is.null(trees)) check_count(trees, max = 10000, call = call),
        sweeps = if (!is.null(sweeps)) check_count(sweeps, max = 1000, call = call),
        donors = check_count(donors, min = 0, max = 1000, call = call),
        max_rows = check_count(max_rows, min = 10, call = call)
      )
    },
    check = function(table, settings, draws, call) check_forest_size(table, settings, call),
    fit = fit_forest,
    predict = predict_forest,
    step_label = "Sweep",
    pilot = function(held, effort, run) {
      settings <- forest_at(held$table, forest_tuning$pilot_effort, forest_tuning$pilot_sweeps)
      fit <- fit_forest(held$table, settings, branch_run(run, seed_keys$forest_pilot))
      list(fills = held_out_fills(held, fit$fills), trace = fit$trace)
    },
    train = function(table, effort, run, pilot) {
      fit_forest(table, forest_at(table, effort), branch_run(run, seed_keys$forest_training))
    },
    check_effort = function(table, effort, call) {
      check_forest_size(table, forest_at(table, effort), call, "Lower `effort`.")
    },
    describe = function(settings, kinds) {
      ifelse(kinds$levels > 0, "random forest", "linear regression, residuals of donors in leaves")
    }
  )
}

forest_at <- function(table, effort, share_of_sweeps = 1) {
  limits <- forest_tuning$sweeps
  sweeps <- min(max(forest_tuning$visits / ncol(table$values), limits["fewest"]), limits["most"])
  trees <- max(round(forest_tuning$trees * effort), 1)
  method_forest()$settings(trees = trees, sweeps = round(share_of_sweeps * sweeps), call = NULL)
}

# The user's settings with their defaults, and the constants that src/core/forest/fit.h explains.
forest_options <- function(settings, draws) {
  donors <- if (draws && settings$donors == 0) 3L else settings$donors
  sweeps <- settings$sweeps %||% if (donors > 0) 8L else 16L
  list(
    trees = settings$trees %||% if (donors > 0 && !draws) 20L else 6L,
    sweeps = sweeps,
    burn_in = (sweeps + 4L) %/% 8L,
    donors = donors,
    max_donors = if (donors > 0 && !draws) 4096L else 256L,
    max_predictors = 64L,
    noise = 0.3,
    mtry_fraction = if (draws) 1 / 2 else 1 / 3,
    sharp_leaf = 1,
    blunt_leaf = if (draws) 5 else 15
  )
}

# The share of the best guess to take from forests that never see a fill. Fills help a forest only
# where they rest on several observed cells besides its own target.
unchained_share <- function(table) {
  observed <- rowSums(!is.na(table$values))
  # Beside an average observed cell: the other observed cells of its row, and the share of gaps.
  others <- sum(observed * (observed - 1)) / sum(observed)
  gaps <- 1 - others / max(ncol(table$values) - 1, 1)
  1 / (1 + (others / gaps)^2 / 9)
}

fit_forest <- function(table, settings, run) {
  sample <- training_sample(table, settings$max_rows, branch_seed(run, seed_keys$sample))
  options <- forest_options(settings, run$draws)
  # With donors or draws the result is the chain's last state, and not a mean over sweeps.
  averaged <- if (options$donors == 0) options$sweeps - options$burn_in else 0
  options$unchained <- floor(averaged * unchained_share(sample))
  fit <- core_forest_fit(sample, options, with_progress(run, "Growing forests"))
  if (nrow(sample$values) < nrow(table$values)) {
    fit$fills <- predict_forest(fit$model, table, settings, branch_run(run, seed_keys$forest_fills))
  }
  # Draws of numbers have no out-of-bag error.
  trace <- if (!run$draws) {
    vctrs::data_frame(
      step = seq_along(fit$unexplained), series = "unexplained variance", value = fit$unexplained
    )
  }
  list(model = fit$model, fills = fit$fills, trace = trace)
}

predict_forest <- function(model, table, settings, run) {
  core_forest_fill(model, table, with_progress(run, "Filling rows"))
}

check_forest_size <- function(table, settings, call,
                              way_out = "Lower `max_rows`, `trees` or `sweeps`.") {
  options <- forest_options(settings, draws = FALSE)
  cells <- as.double(min(nrow(table$values), settings$max_rows)) * ncol(table$values)
  # A stored tree takes about a byte for each cell that it learns from, and is held twice at peak.
  check_memory(2 * cells * options$trees * options$sweeps, "Storing these forests", way_out, call)
}
