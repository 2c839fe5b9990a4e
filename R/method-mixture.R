#' Method `mixture`: an ensemble of Gaussian mixtures
#'
#' `infill(data, method = "mixture")` averages many small mixtures of heavy-tailed Gaussians, each
#' fitted to the incomplete table by EM. Their sizes, their shrinkage and whether skewed columns are
#' transformed are chosen on held-out cells.
#'
#' A table of more than 64 columns is modelled in groups of related columns, and one of more than
#' 50,000 rows is learned from a sample. A column with under a fifth as many observed cells as the
#' best observed one starts from a ridge regression on the others, since EM would barely move it.
#'
#' The mixtures give best guesses only. Draws come from the sampler that
#' [method auto][infill-auto] describes, and the settings below do not affect them.
#'
#' @section Settings:
#' Give these to [infill()] by name.
#' \describe{
#'   \item{`components`}{The numbers of components to choose among: powers of two up to 1024. By
#'     default they start at 2 and double while larger mixtures do better.}
#'   \item{`effort`}{Multiplies the number of mixtures that a best guess averages. The default is 1.
#'     More is slower and a little more accurate.}
#' }
#' @name infill-mixture
#' @examples
#' fit <- infill(airquality, method = "mixture", seed = 1)
#' head(completed(fit))
#' infill(airquality, method = "mixture", components = c(2, 4), effort = 2, seed = 1)
NULL

method_mixture <- function() {
  with_sampler(list(
    label = "an ensemble of mixtures",
    settings = mixture_settings,
    fit = fit_mixture,
    predict = predict_mixture,
    pilot = function(held, effort, run) search_mixture(held, NULL, run),
    train = train_mixture,
    guess_observed = guess_observed_cells
  ))
}

mixture_settings <- function(components = NULL, effort = 1, call = caller_env()) {
  if (!is.null(components)) {
    if (!is.numeric(components) || length(components) == 0 || !all(components %in% 2^(0:10))) {
      abort_argument("components", "powers of two from 1 to 1024", components, call)
    }
    components <- sort(unique(as.double(components)))
  }
  list(components = components, effort = check_number(effort, max = 100, call = call))
}

fit_mixture <- function(table, settings, run) {
  held <- hold_out_for_stacking(table, run)
  pilot <- search_mixture(held, settings$components, run)
  model <- train_mixture(held$sample, settings$effort, run, pilot)$model
  list(model = model, fills = predict_mixture(model, table, settings, run))
}

# The `grouping` of the columns, a search for each group, and the `fills` of what they found.
search_mixture <- function(held, components, run) {
  run <- with_progress(branch_run(run, seed_keys$mixture_search), "Choosing mixtures")
  grouping <- group_columns(held$table, run)
  tables <- group_tables(held$table, grouping, run)
  searches <- lapply(seq_along(grouping$groups), function(group) {
    own <- group_held(held, grouping$groups[[group]], tables(group))
    search_ensemble(own, components, length(grouping$groups), branch_run(run, group))
  })
  fills <- lapply(searches, function(own) stack_fills(own$fills, own$weights))
  list(grouping = grouping, searches = searches, fills = join_groups(fills, grouping))
}

# The model is the grouping, with one of the `ensembles` for each group.
train_mixture <- function(table, effort, run, pilot) {
  run <- with_progress(branch_run(run, seed_keys$mixture_training), "Fitting mixtures")
  tables <- group_tables(table, pilot$grouping, run)
  effort <- effort / length(pilot$searches)
  ensembles <- lapply(seq_along(pilot$searches), function(group) {
    finish_ensemble(pilot$searches[[group]], tables(group), effort, branch_run(run, group))
  })
  list(model = c(pilot$grouping, list(ensembles = ensembles)))
}

predict_mixture <- function(model, table, settings, run) {
  run <- with_progress(branch_run(run, seed_keys$mixture_fills), "Filling")
  tables <- group_tables(table, model, run)
  fills <- lapply(seq_along(model$groups), function(group) {
    own <- model$ensembles[[group]]
    core_predict_ensemble(own$mixtures, own$weights, tables(group), run)
  })
  join_groups(fills, model)
}

# For a table of one group.
guess_observed_cells <- function(table, pilot, run) {
  search <- pilot$searches[[1]]
  weights <- prune_weights(search$weights, search_tuning$least_weight[["left_out"]])
  used <- rowSums(weights) > 0
  core_guess_observed_cells(
    search$mixtures[used], t(weights[used, , drop = FALSE]), search$influences[used], table, run
  )
}
