# How real the default generators' rows look, and whether they copy. Needs ranger and arf.
#   Rscript inst/bench/synthesis.R tables=FOLDER [makers=ctgan,tgan,arf,shuffled] [repeats=1,2,3]
#
# auc        out of bag, of a 200-tree forest that tells the table from as many synthetic rows
# shares     the mean total variation of the level frequencies, on 20,000 synthetic rows
# euclidean  fitted on 80% of the rows: the median distance from a synthetic row to its nearest
#            training row, over that from a held-back row; with one-hot categories
# gower      the same by Gower's distance

here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))
library(infill)

options <- bench_options(
  only = c("heart_cleveland", "australian_credit", "german_credit", "adult"),
  makers = c("ctgan", "tgan", "arf", "shuffled"), repeats = c(1, 2, 3)
)
# Columns keep their units, since a generator may use the fact that a number is whole.
tables <- read_tables(options, target = TRUE, own_units = TRUE)

# Each fits a table and gives a function that draws `n` rows.
own_maker <- function(gan) {
  function(data) {
    synthesizer <- gan(data, threads = options$threads)
    function(n) synthesize(synthesizer, n, threads = options$threads)
  }
}

makers <- list(
  ctgan = own_maker(ctgan),
  tgan = own_maker(tgan),
  arf = function(data) {
    forest <- arf::adversarial_rf(data, verbose = FALSE, parallel = FALSE)
    density <- arf::forde(forest, data, parallel = FALSE)
    function(n) as.data.frame(arf::forge(density, n, parallel = FALSE))
  },
  shuffled = function(data) {
    function(n) as.data.frame(lapply(data, function(x) rep_len(x, n)[sample.int(n)]))
  }
)

forest_auc <- function(synthetic, real) {
  is_synthetic <- rep(c(TRUE, FALSE), each = nrow(real))
  forest <- ranger::ranger(
    x = rbind(synthetic, real), y = factor(is_synthetic),
    num.trees = 200, probability = TRUE, num.threads = options$threads
  )
  (mean(rank(forest$predictions[, "TRUE"])[is_synthetic]) - (nrow(real) + 1) / 2) / nrow(real)
}

share_error <- function(synthetic, real) {
  errors <- Map(function(x, y) {
    if (is.factor(y)) sum(abs(table(factor(x, levels(y))) / length(x) - table(y) / length(y))) / 2
  }, synthetic, real)
  mean(unlist(errors))
}

median_distances <- function(rows, training) {
  euclidean <- gower <- 0
  for (name in names(training)) {
    x <- rows[[name]]
    y <- training[[name]]
    if (is.factor(y)) {
      differs <- outer(match(x, levels(y), 0), as.integer(y), "!=")
      euclidean <- euclidean + 2 * differs
      gower <- gower + differs
    } else {
      gaps <- abs(outer(x, y, "-"))
      euclidean <- euclidean + gaps^2 / stats::var(y)
      gower <- gower + gaps / diff(range(y))
    }
  }
  nearest <- function(distances) stats::median(apply(distances, 1, min))
  c(euclidean = sqrt(nearest(euclidean)), gower = nearest(gower))
}

measure <- function(maker, table, run) {
  stored(options, c("synthesis", maker, table, run), {
    real <- tables[[table]]
    set.seed(run)
    held <- sample.int(nrow(real), nrow(real) %/% 5)
    fit <- timed(makers[[maker]](real))
    training <- real[-held, ]
    synthetic <- makers[[maker]](training)(1000)
    ratios <- median_distances(synthetic, training) / median_distances(real[held, ], training)
    data.frame(
      auc = forest_auc(fit$value(nrow(real)), real), shares = share_error(fit$value(20000), real),
      as.list(ratios), seconds = fit$seconds
    )
  })
}

results <- over_grid(measure, maker = options$makers, table = names(tables), run = options$repeats)
measures <- results[-(1:3)]
print_results(stats::aggregate(measures, results[c("table", "maker")], mean), options)
print_results(stats::aggregate(measures, results["maker"], mean), options)
