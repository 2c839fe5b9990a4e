# Coverage on real populations. A large table is the population, and its own coefficients are the
# truth. Each replicate samples rows, hides cells more often where a complete column is high,
# imputes and pools.
#
#   Rscript inst/bench/resampled.R tables=FOLDER imputers=auto,mice_pmm store=FOLDER
#   Rscript inst/bench/resampled.R studies=held_out imputers=auto
#
# Options, besides `tables` and `threads` (see common.R):
#   studies=a,b     studies in studies.R, or its groups: `tuning`, the default, and `held_out`
#   imputers=a,b    names in multiple-imputers.R, or methods of infill(). `nothing_hidden` always
#                   runs, and so does pmm: `mice_pmm` if it is named, or else `fast_mice`
#   replicates=N    samples for each study, the same for every imputer
#   first=N         the number of the first one. Tune on other replicates than those you report
#   rows=N, m=N     the size of a sample, and the number of imputations
#   store=FOLDER    keeps the results of all but the methods of infill()
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "common.R"))
source(file.path(dirname(script), "multiple-imputers.R"))
source(file.path(dirname(script), "studies.R"))
options <- bench_options(
  studies = "tuning", imputers = "auto", replicates = 300, first = 1, rows = 600, m = 5, threads = 1
)
complete <- "nothing_hidden"
pmm <- if ("mice_pmm" %in% options$imputers) "mice_pmm" else "fast_mice"

# One replicate ---------------------------------------------------------------------------------

# About a quarter of each column with gaps goes missing.
hide_by_driver <- function(data, study) {
  pull <- as.vector(scale(rank(as.numeric(data[[study$driver]]))))
  for (column in study$gaps) {
    data[[column]][stats::runif(nrow(data)) < stats::plogis(-1.2 + 0.7 * pull)] <- NA
  }
  data
}

# Variances are sandwich ones, since no model is right on real data.
analyse <- function(data, study, terms) {
  fit <- study$analyse(data)
  list(
    estimate = stats::coef(fit)[terms], variance = diag(sandwich::sandwich(fit))[terms],
    rows = fit[["n"]] %||% NROW(stats::residuals(fit))
  )
}

# Rubin's rules, with his degrees of freedom for a large sample.
pool <- function(fits) {
  m <- length(fits)
  gather <- function(part) do.call(cbind, lapply(fits, `[[`, part))
  within <- rowMeans(gather("variance"))
  between <- if (m > 1) (1 + 1 / m) * apply(gather("estimate"), 1, stats::var) else 0
  degrees <- if (m > 1) (m - 1) * (1 + within / between)^2 else Inf
  data.frame(
    estimate = rowMeans(gather("estimate")),
    margin = stats::qt(0.975, degrees) * sqrt(within + between),
    lost = any(gather("rows") < options$rows)
  )
}

# A row for each slope. An analysis that stops has no interval.
run_replicate <- function(replicate, study, imputer, truth) {
  set.seed(replicate)
  data <- study$population[sample(nrow(study$population), options$rows, replace = TRUE), ]
  tables <- if (imputer == complete) {
    list(data)
  } else {
    incomplete <- hide_by_driver(data, study)
    find_imputer(imputer)(incomplete, options$m)
  }
  pooled <- tryCatch(
    pool(suppressWarnings(lapply(tables, analyse, study, names(truth)))),
    error = function(error) list(estimate = NA, margin = NA, lost = TRUE)
  )
  data.frame(
    term = names(truth), error = pooled$estimate - unname(truth), margin = pooled$margin,
    lost = pooled$lost | anyNA(pooled$margin)
  )
}

# Summaries -------------------------------------------------------------------------------------

summarise_slope <- function(runs) {
  data.frame(
    term = runs$term[1],
    coverage = 100 * sum(abs(runs$error) < runs$margin, na.rm = TRUE) / nrow(runs),
    bias_in_se = round(mean(runs$error, na.rm = TRUE) / stats::sd(runs$error, na.rm = TRUE), 2),
    half_width = mean(runs$margin, na.rm = TRUE), lost = 100 * mean(runs$lost)
  )
}

measure_slopes <- function(imputer, study) {
  chosen <- studies[[study]]()
  truth <- stats::coef(chosen$analyse(chosen$population))
  truth <- truth[names(truth) != "(Intercept)"]
  if (!imputer %in% c(complete, names(imputers))) options$store <- ""
  runs <- do.call(rbind, lapply(replicate_batches(options), function(batch) {
    key <- c("resampled", imputer, study, options$rows, options$m, range(batch))
    stored(options, key, do.call(rbind, lapply(batch, run_replicate, chosen, imputer, truth)))
  }))
  do.call(rbind, lapply(split(runs, factor(runs$term, names(truth))), summarise_slope))
}

summarise_study <- function(imputer, study) {
  slopes_of <- function(name) slopes[slopes$study == study & slopes$imputer == name, ]
  own <- slopes_of(imputer)
  distances <- own$coverage - slopes_of(complete)$coverage
  data.frame(
    lost = own$lost[1], coverage = mean(own$coverage), distance = round(mean(distances), 1),
    worst = round(min(distances), 1),
    width_ratio = geometric_mean(own$half_width / slopes_of(pmm)$half_width)
  )
}

cases <- list(imputer = union(c(complete, pmm), options$imputers))
cases$study <- study_names(options$studies)
slopes <- do.call(over_grid, c(measure_slopes, cases))
base::options(width = 120)
shown <- slopes[names(slopes) != "lost"]
shown$half_width <- formatC(shown$half_width, digits = 3, format = "g")
print_results(shown, options)
cat(
  "\nlost: percent of runs that stop or lose rows",
  "\ndistance, worst: points of coverage above that with nothing hidden, mean and least of slopes",
  "\nwidth_ratio: to the widths of ", pmm, ", geometric mean of slopes\n",
  sep = ""
)
print(do.call(over_grid, c(summarise_study, cases)), digits = 3, row.names = FALSE)
