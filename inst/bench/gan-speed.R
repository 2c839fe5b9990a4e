# The time of a training step at the papers' settings, and of all else that CTGAN does in a fit.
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

# A fit of one step reads and encodes the table, builds the networks and checks their quality once.
set_up_seconds <- function(data) {
  fit <- function() ctgan(data, "paper", steps = 1, seed = 1, threads = options$threads)
  timed(suppressWarnings(fit()))$seconds
}

measure <- function(table) {
  data <- tables[[table]]
  data.frame(
    rows = nrow(data),
    set_up_seconds = set_up_seconds(data),
    ctgan_step_ms = step_milliseconds(ctgan, data, 400),
    tgan_step_ms = if (options$tgan) step_milliseconds(tgan, data, 100) else NA
  )
}

print_results(over_grid(measure, table = names(tables)), options)
