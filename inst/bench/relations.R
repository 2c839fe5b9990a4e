# The finder of relations, and draws under a detection limit.
#   Rscript inst/bench/relations.R part=chance [replicates=2000] [first=1]
#   Rscript inst/bench/relations.R part=packages [packages=datasets,MASS] [count=100]
#   Rscript inst/bench/relations.R part=cost
#   Rscript inst/bench/relations.R part=limit [replicates=100]

here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
source(file.path(here, "common.R"))

options <- bench_options(
  part = "chance", replicates = 2000, first = 1, count = 100,
  packages = c("datasets", "MASS", "survival")
)
inside <- asNamespace("infill")
replicates <- options$first - 1 + seq_len(options$replicates)

# A function that searches the table, which is read beforehand.
finder_of <- function(data) {
  input <- suppressMessages(suppressWarnings(inside$read_input(data)))
  run <- inside$new_run(1, options$threads)
  function() {
    found <- inside$find_relations(input$schema, input$columns, TRUE, NULL, run, NULL)
    inside$new_system(found, input$schema, input$table, FALSE)
    inside$describe_relations(found, input$schema)
  }
}

# Columns of many kinds that share one or two factors, up to a correlation of 0.81. Every
# combination of their values is possible.
unrelated_table <- function(seed) {
  set.seed(seed)
  rows <- round(exp(stats::runif(1, log(20), log(3000))))
  factors <- matrix(stats::rnorm(2 * rows), rows)
  strength <- stats::runif(1, 0, 0.9)
  columns <- lapply(seq_len(sample(3:25, 1)), function(column) {
    z <- strength * factors[, sample(2, 1)] + sqrt(1 - strength^2) * stats::rnorm(rows)
    shift <- stats::rnorm(1)
    switch(sample(9, 1),
      z + 2 * shift,
      round(50 + 10 * (z + shift)),
      exp(z * stats::runif(1, 0.2, 1.5) + 2 * shift),
      stats::rpois(rows, exp(z / 2 + shift)),
      pmin(pmax(round(3 + z + shift / 2), 1), 5),
      z > shift,
      cut(z, c(-Inf, sort(stats::rnorm(sample(2:6, 1))), Inf)),
      ifelse(z > shift / 2, round(exp(3 + stats::rnorm(rows)), 2), 0),
      as.Date("2020-01-01") + round(200 * (z + shift / 2))
    )
  })
  data <- list2DF(stats::setNames(columns, paste0("x", seq_along(columns))))
  hide_cells(data, seed, stats::runif(1, 0, 0.4))
}

chance <- function() {
  found <- lapply(replicates, function(seed) finder_of(unrelated_table(seed))())
  for (place in which(lengths(found) > 0)) cat("Table", replicates[place], found[[place]], "\n")
  cat(sum(lengths(found) > 0), "of", length(found), "tables have a false relation.\n")
}

# A package's data frames with at least 30 rows and 3 columns.
tables_of <- function(package) {
  items <- utils::data(package = package)$results[, "Item"]
  names <- sub(" .*", "", items)
  home <- new.env()
  utils::data(list = unique(sub(".*\\((.*)\\)", "\\1", items)), package = package, envir = home)
  tables <- stats::setNames(mget(names, home, ifnotfound = NA), paste0(package, "::", names))
  Filter(function(data) is.data.frame(data) && nrow(data) >= 30 && ncol(data) >= 3, tables)
}

packages <- function() {
  tables <- utils::head(do.call(c, lapply(options$packages, tables_of)), options$count)
  for (name in names(tables)) {
    cat(sprintf("%s, %d x %d\n", name, nrow(tables[[name]]), ncol(tables[[name]])))
    cat(sprintf("    %s\n", finder_of(as.data.frame(tables[[name]]))()), sep = "")
  }
  cat(length(tables), "data sets.\n")
}

cost <- function() {
  shapes <- list(c(150, 6), c(1000, 20), c(1000, 100), c(100000, 20), c(1000, 1000), c(100, 5000))
  results <- over_grid(shape = seq_along(shapes), function(shape) {
    set.seed(1)
    data <- hide_cells(related(shapes[[shape]][1], shapes[[shape]][2]), prop = 0.2)
    search <- finder_of(data)
    finder <- timed_repeatedly(search, 21)$seconds
    fit <- timed_repeatedly(function() infill::infill(data, threads = options$threads), 21)$seconds
    data.frame(rows = nrow(data), columns = ncol(data), finder, fit, share = finder / fit)
  })
  print_results(results[-1], options)
}

# A sixth of 500 readings are under a limit. Gives the mean of their draws over their true mean.
limit <- function() {
  readings <- list(
    lognormal = function(a) exp(0.3 + 0.6 * a + stats::rnorm(500, 0, 0.6)),
    gamma = function(a) stats::rgamma(500, 3, 3 / exp(0.4 * a)),
    normal = function(a) 10 + 1.5 * a + stats::rnorm(500, 0, 2)
  )
  results <- over_grid(shape = names(readings), seed = replicates, function(shape, seed) {
    set.seed(seed)
    a <- stats::rnorm(500)
    truth <- readings[[shape]](a)
    least <- stats::quantile(truth, 1 / 6, names = FALSE)
    data <- data.frame(a, reading = replace(truth, truth < least, NA), below = truth < least)
    fit <- infill::infill(data, m = 5, rules = ~ below == (reading < least), seed = seed)
    draws <- vapply(1:5, function(i) mean(infill::completed(fit, i)$reading[data$below]), 0)
    data.frame(ratio = mean(draws) / mean(truth[data$below]))
  })
  describe <- function(x) c(mean = mean(x), range = range(x), within = mean(abs(x - 1) < 0.15))
  print_results(stats::aggregate(ratio ~ shape, results, describe), options)
}

list(chance = chance, packages = packages, cost = cost, limit = limit)[[options$part]]() |>
  invisible()
