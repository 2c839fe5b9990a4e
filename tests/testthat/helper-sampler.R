hide <- function(x, share) {
  replace(x, stats::runif(length(x)) < share, NA)
}

fit_draws <- function(data, ..., m = 5, seed = 1) {
  infill(data, ..., m = m, draws = TRUE, seed = seed, threads = 1)
}

each_completed <- function(fit) {
  lapply(seq_len(fit$m), function(i) completed(fit, i))
}

# The rows that lacked `name`, from one imputation after another.
drawn_rows <- function(fit, name) {
  gaps <- is.na(fit$data[[name]])
  do.call(rbind, lapply(each_completed(fit), function(table) table[gaps, , drop = FALSE]))
}

drawn_values <- function(fit, name) {
  drawn_rows(fit, name)[[name]]
}

# Rubin's rules for one coefficient of a linear model: its `estimate`, and the `margin` of its 95%
# interval.
pool_coefficient <- function(fit, formula, term) {
  models <- lapply(each_completed(fit), function(table) {
    stats::lm(formula, table, na.action = stats::na.fail)
  })
  estimates <- vapply(models, function(model) stats::coef(model)[[term]], 0)
  within <- mean(vapply(models, function(model) stats::vcov(model)[term, term], 0))
  between <- (1 + 1 / fit$m) * stats::var(estimates)
  degrees <- (fit$m - 1) * (1 + within / between)^2
  list(estimate = mean(estimates), margin = stats::qt(0.975, degrees) * sqrt(within + between))
}

covers <- function(pooled, truth) {
  abs(pooled$estimate - truth) < pooled$margin
}

# `y` follows `curve(data)`. Gaps in `a` depend on `y`, so the complete rows are a biased sample.
curved_example <- function(curve, rows = 3000) {
  data <- stats::setNames(correlated_rows(rows, 2, 0.5), c("a", "b"))
  withr::local_seed(2)
  data$y <- 0.6 * data$a + 0.6 * curve(data) + stats::rnorm(rows)
  lacks_y <- stats::runif(rows) < 0.3
  data$a[!lacks_y & stats::runif(rows) < stats::plogis(-1 + scale(data$y))] <- NA
  data$y[lacks_y] <- NA
  data
}
