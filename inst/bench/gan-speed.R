# The time of a training step at the papers' settings, and of encoding a table for CTGAN.
#   Rscript inst/bench/gan-speed.R tables=FOLDER [only=german_credit,adult] [tgan=FALSE]

here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))
library(infill)

options <- bench_options(only = c("german_credit", "adult"), tgan = TRUE)
tables <- read_tables(options, target = TRUE, whole = TRUE)

# Two runs differ only in their steps, so the encoding and the checks of quality cancel.
step_milliseconds <- function(gan, data, steps) {
  seconds <- vapply(c(250, 250 + steps), function(count) {
    fit <- function() gan(data, "paper", steps = count, seed = 1, threads = options$threads)
    timed(suppressWarnings(fit()))$seconds
  }, 0)
  1000 * diff(seconds) / steps
}

# From the data frame to the encoded rows.
encode <- function(data) {
  inside <- asNamespace("infill")
  run <- inside$new_run(1, options$threads)
  coding <- inside$number_codings[["variational_modes"]]
  inside$core_recode(inside$read_input(data)$table, coding, 1, run)
}

measure <- function(table) {
  data <- tables[[table]]
  data.frame(
    rows = nrow(data),
    features = ncol(encode(data)$features),
    encode_seconds = timed(encode(data))$seconds,
    ctgan_step_ms = step_milliseconds(ctgan, data, 400),
    tgan_step_ms = if (options$tgan) step_milliseconds(tgan, data, 100) else NA
  )
}

print_results(over_grid(measure, table = names(tables)), options)
