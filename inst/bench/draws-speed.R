# The time of infill(m = 20) against mice(m = 20), both at their defaults, with 20% hidden.
#   Rscript inst/bench/draws-speed.R tables=FOLDER [m=20] [repeats=3] [threads=1]
# Both sides are timed in this one run, so nothing is stored. mice runs once, on its one thread;
# infill()'s time is the median of `repeats` runs.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "common.R"))
options <- bench_options(m = 20, repeats = 3, threads = 1)
tables <- read_tables(options)

quietly <- function(code) suppressMessages(suppressWarnings(code))
by_mice <- function(data) quietly(mice::mice(data, options$m, printFlag = FALSE, seed = 1))
by_infill <- function(data) {
  quietly(infill::infill(data, m = options$m, seed = 1, threads = options$threads))
}

compare <- function(table) {
  data <- hide_cells(tables[[table]], prop = 0.2)
  mice <- timed_repeatedly(\() by_mice(data), most = 1)$seconds
  ours <- stats::median(replicate(options$repeats, timed(by_infill(data))$seconds))
  message(table, ": ", toString(signif(c(mice, ours), 3)))
  data.frame(rows = nrow(data), columns = ncol(data), mice, ours, ratio = mice / ours)
}

# Loads what either side loads on first use.
for (impute in c(by_mice, by_infill)) impute(mice::nhanes2)
results <- over_grid(compare, table = names(tables))
print_results(results, options)
stopped <- is.na(results$mice)
if (any(stopped)) cat("Left out, since mice stopped:", toString(results$table[stopped]), "\n")
cat(
  "mice ", format(utils::packageVersion("mice")), ". Ratios: geometric mean ",
  signif(geometric_mean(results$ratio), 3), ", minimum ", signif(min(results$ratio[!stopped]), 3),
  "\n",
  sep = ""
)
