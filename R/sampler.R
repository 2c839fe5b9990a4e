# The draws of methods auto, mixture and tdm: a chain of conditional models for each imputation.
# The models are chosen once, on a pilot chain. src/core/draws holds all of the work.

sampler_label <- "a conditional model for each column"

# Adds `sampler` to the settings: the `stored` specification, its `sweeps` and its `conditionals`.
tune_sampler <- function(table, settings, run) {
  if (!run$draws) {
    return(settings)
  }
  pilot <- pilot_table(table, run$seed)
  settings$sampler <- core_specify_draws(table, pilot, with_progress(run, "Choosing models"))
  settings
}

draw_imputations <- function(table, settings, run, seeds) {
  run <- with_progress(run, "Drawing")
  chains <- in_batches(seeds, sum(is.na(table$values)), run, function(batch) {
    core_draw_imputations(settings$sampler$stored, table, batch, run)
  })
  lapply(chains, function(chain) {
    trace <- chained_trace(matrix(chain$means, ncol(table$values)))
    list(model = chain$model, fills = chain$fills, trace = trace)
  })
}

draw_new_rows <- function(model, table, settings, run) {
  core_draw_new_rows(settings$sampler$stored, model, table, with_progress(run, "Filling rows"))
}

# A method whose best guesses come from `fit` and `predict`, and whose draws from the sampler.
with_sampler <- function(method) {
  guess <- method$fit
  guess_new_rows <- method$predict
  method$fit <- function(table, settings, run) {
    if (!run$draws) {
      return(guess(table, settings, run))
    }
    draw_imputations(table, settings, run, run$seed)[[1]]
  }
  method$fit_each <- draw_imputations
  method$predict <- function(model, table, settings, run) {
    (if (run$draws) draw_new_rows else guess_new_rows)(model, table, settings, run)
  }
  c(method, list(
    can_draw = TRUE, draws_label = sampler_label, describe = describe_sampler, tune = tune_sampler,
    honours = list(draws = "weights")
  ))
}
