# How one call runs. Bindings read `seed`, `threads` and `report`; methods also read `draws` (random
# draws, not best guesses) and `probabilities` (give the probabilities of categories too).
new_run <- function(seed = NULL, threads = NULL, progress = NULL, draws = FALSE,
                    call = caller_env()) {
  threads <- check_count(threads %||% default_threads(), max = 1024, arg = "threads", call = call)
  progress <- check_flag(progress %||% default_progress(), arg = "progress", call = call)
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

default_threads <- function() {
  getOption("infill.threads", 2L)
}

default_progress <- function() {
  getOption("infill.progress", rlang::is_interactive())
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

# A run for a binding that draws no random numbers.
one_thread <- function() {
  list(threads = 1L, report = NULL)
}
