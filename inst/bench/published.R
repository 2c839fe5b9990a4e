# The protocol of Table 1 in the CACTI paper (Gorla et al., 2025, arXiv:2506.02306).
#   Rscript inst/bench/published.R tables=FOLDER [store=FOLDER] [replicates=3] [first=1]
# FOLDER has one numeric matrix in each .rds file, with categories as integer codes. `unrounded` is
# the RMSE of the same fills before they are moved to their column's grid and out of its holes.

here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))

options <- bench_options(
  ours = "auto", mechanisms = c("MCAR", "MAR", "MNAR"), replicates = 3, first = 1
)
files <- list.files(options$tables, "\\.rds$", full.names = TRUE)
names(files) <- sub("\\.rds$", "", basename(files))
if (length(options$only) > 0) files <- files[options$only]
if (length(files) == 0) stop("No table found. Give `tables=FOLDER`.", call. = FALSE)

# MAR keeps half the columns whole, and hides cells of the others by a logistic model of them. MNAR
# then hides cells of those inputs too.
choose_gaps <- function(truth, mechanism, prop = 0.3) {
  chances <- matrix(prop, nrow(truth), ncol(truth))
  if (mechanism != "MCAR") {
    inputs <- sample(ncol(truth), ncol(truth) %/% 2)
    for (column in seq_len(ncol(truth))[-inputs]) {
      score <- drop(truth[, inputs] %*% stats::rnorm(length(inputs)))
      score <- drop(scale(score))
      excess <- function(shift) mean(stats::plogis(score + shift)) - prop
      chances[, column] <- stats::plogis(score + stats::uniroot(excess, c(-50, 50))$root)
    }
    if (mechanism == "MAR") chances[, inputs] <- 0
  }
  stats::runif(length(chances)) < chances
}

# The mean of a score over the columns that have hidden cells.
by_column <- function(filled, truth, gaps, score) {
  mean(vapply(which(colSums(gaps) > 0), function(column) {
    score(filled[gaps[, column], column], truth[gaps[, column], column])
  }, 0))
}

rmse <- function(fills, truth) sqrt(mean((fills - truth)^2))

r_squared <- function(fills, truth) {
  if (stats::sd(fills) > 0 && stats::sd(truth) > 0) stats::cor(fills, truth)^2 else 0
}

unrounded_fills <- function(fit, incomplete) {
  infill <- asNamespace("infill")
  schema <- fit$schema
  table <- infill$encode_table(schema, infill$table_columns(incomplete))
  run <- infill$new_run(1, options$threads, FALSE)
  fills <- infill$predict_fills(fit, fit$imputations[[1]], table, run)
  schema$support <- NULL
  columns <- infill$table_columns(incomplete)
  do.call(cbind, infill$fill_columns(schema, columns, infill$decode_fills(schema, fills)))
}

measure <- function(table, mechanism, replicate) {
  stored(options, c(options$ours, "published", table, mechanism, replicate, options$rows), {
    set.seed(replicate)
    truth <- readRDS(files[[table]])
    truth <- truth[sample(nrow(truth), min(round(0.8 * nrow(truth)), options$rows)), ]
    gaps <- choose_gaps(truth, mechanism)
    incomplete <- replace(truth, gaps, NA)
    fit <- timed(suppressWarnings(
      infill::infill(incomplete, options$ours, threads = options$threads)
    ))
    filled <- infill::completed(fit$value)
    data.frame(
      r_squared = by_column(filled, truth, gaps, r_squared),
      rmse = by_column(filled, truth, gaps, rmse),
      unrounded = by_column(unrounded_fills(fit$value, incomplete), truth, gaps, rmse),
      seconds = fit$seconds
    )
  })
}

results <- over_grid(
  measure,
  table = names(files), mechanism = options$mechanisms,
  replicate = options$first - 1 + seq_len(options$replicates)
)
scores <- results[c("r_squared", "rmse", "unrounded", "seconds")]
print_results(stats::aggregate(scores, results[c("table", "mechanism")], mean), options)
print(stats::aggregate(scores, results["mechanism"], mean), digits = 3, row.names = FALSE)
