# One run of compare_imputers().

# The random streams of a run.
case_keys <- list(gaps = 1L, imputer = 2L, folds = 3L)

# The scores of one method on one set of hidden cells. Its seeds depend on neither the method nor
# the rest of the grid, so a comparison can be extended by another call with the same seed.
run_case <- function(case, run, study) {
  run <- branch_run(branch_run(run, case$repetition), match(case$mechanism, missing_mechanisms))
  truth <- study$truth
  gappy <- suppressWarnings(
    make_missing(truth, case$prop, case$mechanism, seed = whole_seed(run, case_keys$gaps))
  )
  scores <- list()
  problems <- catch_problems(with_r_seed(whole_seed(run, case_keys$imputer), {
    loadNamespace(case$imputer$package)
    fill <- function(data) fill_with(case$imputer, data, run$threads)
    start <- Sys.time()
    filled <- fill(gappy)
    seconds <- as.double(Sys.time() - start, units = "secs")
    errors <- score_imputation(filled, gappy, truth, max_rows = study$max_rows)
    scores <- c(errors, seconds = seconds)
    if (!is.null(study$downstream)) {
      folds <- assign_folds(study$downstream, whole_seed(run, case_keys$folds))
      scores[[study$downstream$score]] <- cross_validate(study, folds, gappy, filled, fill)
    }
  }))
  c(scores, problems)
}

# A branch's seed, in the range that set.seed() and the exported functions take.
whole_seed <- function(run, key) {
  branch_run(run, key)$seed %% .Machine$integer.max
}

# Peers draw from R's stream. Its kind is fixed because a worker's may differ from the caller's.
with_r_seed <- function(seed, code) {
  withr::with_seed(
    seed, code,
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion", .rng_sample_kind = "Rejection"
  )
}

# Runs `code` in silence. Gives the `message` of its error and its first `warning`, if any.
catch_problems <- function(code) {
  problems <- list()
  note <- function(kind, condition) {
    text <- cli::ansi_strip(paste(conditionMessage(condition), collapse = " "))
    problems[[kind]] <<- problems[[kind]] %||% trimws(gsub("\\s+", " ", text))
  }
  withr::local_output_sink(nullfile())
  tryCatch(
    withCallingHandlers(suppressMessages(code), warning = function(condition) {
      note("warning", condition)
      tryInvokeRestart("muffleWarning")
    }),
    error = function(condition) note("message", condition)
  )
  problems
}
