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
    predict = predict_mixture
  ))
}

mixture_rows <- 50000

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
  search <- start_search(table, settings, run)
  model <- finish_mixture(search$grouping, search$sample, settings, run)
  list(model = model, fills = predict_mixture(model, table, settings, run))
}

# The `sample` of rows to learn from, its `held`-out cells, and the `grouping` that was chosen on them.
start_search <- function(table, settings, run) {
  sample <- training_sample(table, mixture_rows, derive_seeds(run$seed, 1L))
  held <- hold_out_for_stacking(sample, derive_seeds(run$seed, 2L))
  list(sample = sample, held = held, grouping = search_mixture(held, settings, run))
}

# The groups of the table, with a search for each.
search_mixture <- function(held, settings, run) {
  run <- with_progress(branch_run(run, 3L), "Choosing mixtures")
  grouping <- group_columns(held$table, run$seed)
  tables <- group_tables(held$table, grouping)
  grouping$searches <- lapply(seq_along(grouping$groups), function(group) {
    own <- group_held(held, grouping$groups[[group]], tables(group))
    search_ensemble(own, settings$components, length(grouping$groups), branch_run(run, group))
  })
  grouping
}

# What the searched mixtures, stacked, give for the held-out cells.
searched_fills <- function(grouping) {
  fills <- lapply(grouping$searches, function(own) stack_fills(own$fills, own$weights))
  join_groups(fills, grouping)
}

finish_mixture <- function(grouping, table, settings, run) {
  run <- with_progress(branch_run(run, 4L), "Fitting mixtures")
  tables <- group_tables(table, grouping)
  effort <- settings$effort / length(grouping$groups)
  grouping$ensembles <- lapply(seq_along(grouping$groups), function(group) {
    finish_ensemble(grouping$searches[[group]], tables(group), effort, branch_run(run, group))
  })
  grouping$searches <- NULL
  grouping
}

predict_mixture <- function(model, table, settings, run) {
  run <- with_progress(branch_run(run, 5L), "Filling")
  tables <- group_tables(table, model)
  fills <- lapply(seq_along(model$groups), function(group) {
    own <- model$ensembles[[group]]
    core_predict_ensemble(own$mixtures, own$weights, tables(group), run)
  })
  join_groups(fills, model)
}
