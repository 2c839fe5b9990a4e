# How one call runs. Bindings read `seed`, `threads` and `report`; methods also read `draws` (random
# draws, not best guesses) and `probabilities` (give the probabilities of categories too).
new_run <- function(seed = NULL, threads = NULL, progress = NULL, draws = FALSE,
                    call = caller_env()) {
  threads <- threads %||% getOption("infill.threads", 2L)
  progress <- progress %||% getOption("infill.progress", rlang::is_interactive())
  threads <- check_count(threads, max = 1024, arg = "threads", call = call)
  progress <- check_flag(progress, arg = "progress", call = call)
  seed <- seed %||% sample.int(.Machine$integer.max, 1)
  list(
    seed = as.double(check_count(seed, min = -.Machine$integer.max, call = call)),
    threads = threads,
    progress = progress,
    report = NULL,
    draws = draws,
    probabilities = FALSE
  )
}

# The same run on an independent random stream, for one part of the work.
branch_run <- function(run, key) {
  run$seed <- derive_seeds(run$seed, key)
  run
}

branch_seed <- function(run, key) {
  derive_seeds(run$seed, key)
}

# The run, with a progress bar that shows after two seconds and closes with the calling function.
with_progress <- function(run, label, frame = caller_env()) {
  if (!run$progress || isTRUE(getOption("knitr.in.progress"))) {
    return(run)
  }
  steps <- 1000
  bar <- cli::cli_progress_bar(label, total = steps, current = FALSE, .envir = frame)
  run$report <- function(done) {
    # Reaching the total would close the bar while the core may still report.
    cli::cli_progress_update(id = bar, set = min(floor(done * steps), steps - 1), .envir = frame)
  }
  run
}

# The joined lists of `fit(batch)` for batches of `seeds`. Each seed's chain holds `cells` in the
# core, and a batch about `most_cells`, but at least a chain for each thread.
in_batches <- function(seeds, cells, run, fit, most_cells = 1e7) {
  at_once <- min(run$threads * max(most_cells %/% (run$threads * cells), 1), length(seeds))
  do.call(c, lapply(unname(split(seeds, (seq_along(seeds) - 1) %/% at_once)), fit))
}

# A run for a binding that draws no random numbers.
one_thread <- function() {
  list(threads = 1L, report = NULL)
}
