# How often pooled 95% intervals cover the truth, with their bias and width.
#
#   Rscript inst/bench/coverage.R imputers=fast_mice,chained replicates=1000
#   Rscript inst/bench/coverage.R imputers=mice_pmm,mice_cart designs=square replicates=200
#
# Options, besides `threads` and `store` (see common.R):
#   imputers=a,b    names in multiple-imputers.R, or methods of infill()
#   designs=a,b     names in `designs` below; all by default
#   replicates=N    tables for each design, the same for every imputer
#   first=N         the number of the first one. Tune on other replicates than those you report
#   rows=N, m=N     the size of a table, and the number of imputations
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "common.R"))
source(file.path(dirname(script), "multiple-imputers.R"))
options <- bench_options(
  imputers = "fast_mice", designs = character(), replicates = 1000, first = 1, rows = 300, m = 5,
  threads = 1
)

# Designs: `simulate(rows)` gives an incomplete table; `truth` has the coefficients to judge. ----

# Two covariates that correlate by 0.5, and a factor `g` that depends on both.
covariates <- function(rows, kind) {
  x2 <- stats::rnorm(rows)
  x1 <- 0.5 * x2 + sqrt(0.75) * stats::rnorm(rows)
  lean <- 0.4 * x1 + 0.4 * x2
  level <- switch(kind,
    binary = 1 + (lean + stats::rlogis(rows) > 0),
    ordinal = 1 + findInterval(lean + stats::rlogis(rows), c(-1.2, 0, 1.2)),
    max.col(cbind(0, 0.5 * x1, -0.5 * x2) - log(matrix(stats::rexp(3 * rows), rows)), "first")
  )
  levels <- letters[seq_len(switch(kind, binary = 2, ordinal = 4, 3))]
  data.frame(x1, x2, g = factor(levels[level], levels, ordered = kind == "ordinal"))
}

# About 30% of the outcome goes missing, by `x2`. So does 30% of one covariate: by the outcome where
# that is observed, which biases an analysis of the complete cases, and by `x2` where it is not.
hide_at_random <- function(data, covariate) {
  hide <- function(cause) stats::runif(nrow(data)) < stats::plogis(-1 + cause)
  outcome <- as.vector(scale(as.numeric(data$y)))
  lacks_outcome <- hide(data$x2)
  data[[covariate]][hide(ifelse(lacks_outcome, data$x2, outcome))] <- NA
  data$y[lacks_outcome] <- NA
  data
}

# `kind` is that of the covariate with gaps. `extra` is one more term, with the coefficient 0.6.
new_design <- function(analysis, kind, extra = NULL) {
  predictors <- stats::reformulate(c("x1", "x2", "g", extra))
  model_matrix <- function(data) {
    stats::model.matrix(predictors, data, contrasts.arg = list(g = "contr.treatment"))
  }
  levels <- switch(kind,
    binary = c(gb = 0.6),
    ordinal = c(gb = 0.2, gc = 0.4, gd = 0.6),
    c(gb = -0.3, gc = 0.6)
  )
  effects <- c(x1 = 0.6, x2 = 0.4, levels, stats::setNames(rep(0.6, length(extra)), extra))
  simulate <- function(rows) {
    data <- covariates(rows, kind)
    signal <- drop(model_matrix(data)[, names(effects)] %*% effects)
    data$y <- if (analysis == "linear") {
      signal + stats::rnorm(rows)
    } else {
      factor(signal + stats::rlogis(rows) > 0, c(FALSE, TRUE), c("no", "yes"))
    }
    hide_at_random(data, if (kind == "numeric") "x1" else "g")
  }
  list(
    simulate = simulate,
    analyse = function(data) regress(model_matrix(data), data$y),
    truth = effects[c(extra %||% "x1", names(levels)[length(levels)])]
  )
}

designs <- list()
for (analysis in c("linear", "logistic")) {
  for (kind in c("numeric", "binary", "nominal", "ordinal")) {
    designs[[paste0(analysis, "_", kind)]] <- do.call(new_design, list(analysis, kind))
  }
}
designs$square <- new_design("linear", "numeric", "I(x1^2)")
designs$interaction <- new_design("linear", "numeric", "x1:x2")

# Analysis and pooling --------------------------------------------------------------------------

regress <- function(x, y) {
  logistic <- is.factor(y)
  fit <- if (logistic) {
    stats::glm.fit(x, as.numeric(y) - 1, family = binomial_family)
  } else {
    stats::lm.fit(x, y)
  }
  dispersion <- if (logistic) 1 else sum(fit$residuals^2) / fit$df.residual
  variance <- stats::setNames(dispersion * diag(chol2inv(qr.R(fit$qr))), colnames(x))
  list(estimate = fit$coefficients, variance = variance, degrees = fit$df.residual)
}
binomial_family <- stats::binomial()

# Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999).
pool_term <- function(fits, term) {
  m <- length(fits)
  estimates <- vapply(fits, function(fit) fit$estimate[[term]], 0)
  total <- mean(vapply(fits, function(fit) fit$variance[[term]], 0))
  degrees <- fits[[1]]$degrees
  if (m > 1) {
    between <- (1 + 1 / m) * stats::var(estimates)
    total <- total + between
    share <- between / total
    observed <- (degrees + 1) / (degrees + 3) * degrees * (1 - share)
    degrees <- 1 / (share^2 / (m - 1) + 1 / observed)
  }
  c(estimate = mean(estimates), margin = stats::qt(0.975, degrees) * sqrt(total))
}

# An array of estimate and margin, by term, by replicate.
run_replicates <- function(design, impute, replicates) {
  vapply(replicates, function(replicate) {
    set.seed(replicate)
    data <- design$simulate(options$rows)
    fits <- lapply(impute(data, options$m), design$analyse)
    vapply(names(design$truth), pool_term, numeric(2), fits = fits)
  }, matrix(0, 2, length(design$truth)))
}

measure <- function(imputer, design) {
  impute <- find_imputer(imputer)
  truth <- designs[[design]]$truth
  batches <- lapply(replicate_batches(options), function(batch) {
    key <- c("coverage", imputer, design, options$rows, options$m, range(batch))
    stored(options, key, run_replicates(designs[[design]], impute, batch))
  })
  results <- array(unlist(batches), c(2, length(truth), options$replicates))
  errors <- matrix(results[1, , ], length(truth)) - truth
  margins <- matrix(results[2, , ], length(truth))
  data.frame(
    term = names(truth), coverage = 100 * rowMeans(abs(errors) <= margins),
    bias = round(rowMeans(errors), 3), width = 2 * rowMeans(margins)
  )
}

chosen <- if (length(options$designs) > 0) options$designs else names(designs)
if (!all(chosen %in% names(designs))) {
  stop("Unknown design. Known: ", toString(names(designs)), call. = FALSE)
}
print_results(over_grid(measure, imputer = options$imputers, design = chosen), options)
