# fast_mice() beside mice::mice(), both at their defaults, with 20% of the cells hidden.
#
#   Rscript inst/bench/mice.R tables=FOLDER
#   Rscript inst/bench/mice.R tables=FOLDER method=cart rows=2000
#
# Options, besides those in common.R:
#   method=NAME   one method for every column
#   m=N           chains, on both sides
#   whole=TRUE    fast_mice() alone on every row of the tables, with their own gaps and with 20%
#                 hidden, and the peak memory of the process (Linux)
# `mice::boys` is always among the tables unless `only` leaves it out. The errors are those of the
# mean or the mode of the imputations.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "common.R"))
source(file.path(dirname(script), "imputers.R"))
options <- bench_options(method = character(), m = 5, whole = FALSE)
method <- if (length(options$method) > 0) options$method

impute <- function(engine, data, ...) {
  suppressWarnings(engine(data, m = options$m, method = method, printFlag = FALSE, seed = 1, ...))
}

time_engine <- function(engine, data, ...) timed_repeatedly(\() impute(engine, data, ...))

consensus_errors <- function(imp, truth) {
  if (is.null(imp) || is.null(truth)) {
    return(data.frame(rmse = NA, pfc = NA))
  }
  fill_errors(consensus(mice::complete(imp, "all")), imp$data, truth)[c("rmse", "pfc")]
}

compare <- function(table) {
  truth <- tables[[table]]
  data <- if (is.null(truth)) mice::boys else hide_cells(truth, prop = 0.2)
  stored(options, c("mice", table, method, options$m, options$rows), {
    peer <- time_engine(mice::mice, data)
    one <- time_engine(infill::fast_mice, data, threads = 1)
    all <- time_engine(infill::fast_mice, data, threads = options$threads)
    data.frame(
      rows = nrow(data), mice = peer$seconds, ours = all$seconds,
      ratio = peer$seconds / all$seconds, ratio_one_thread = peer$seconds / one$seconds,
      mice = consensus_errors(peer$value, truth), ours = consensus_errors(all$value, truth)
    )
  })
}

run_whole <- function(table, hidden) {
  pattern <- paste0("^", table, "\\.csv")
  file <- list.files(options$tables, pattern, recursive = TRUE, full.names = TRUE)
  data <- hide_cells(utils::read.csv(file, stringsAsFactors = TRUE), prop = hidden)
  run <- timed(impute(infill::fast_mice, data, threads = options$threads))
  data.frame(
    rows = nrow(data), seconds = run$seconds, unfilled = sum(is.na(unlist(run$value$imp))),
    peak_mb = peak_gb() * 1e9 / 2^20
  )
}

if (options$whole) {
  print_results(over_grid(run_whole, hidden = c(0, 0.2), table = options$only), options)
} else {
  tables <- if (!identical(options$only, "boys")) read_tables(options)
  names <- c(names(tables), if (length(options$only) == 0 || "boys" %in% options$only) "boys")
  # Loads what either side loads on first use.
  for (engine in c(mice::mice, infill::fast_mice)) impute(engine, mice::boys[400:500, ], maxit = 1)
  results <- over_grid(compare, table = names)
  print_results(results, options)
  cat("mice", format(utils::packageVersion("mice")), "\n")
  print(vapply(results[c("ratio", "ratio_one_thread")], geometric_mean, 0), digits = 3)
}
