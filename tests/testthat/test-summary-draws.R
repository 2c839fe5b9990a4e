# The plain method, with chains of three sweeps whose means are `chain(noise, run)`.
method_traced <- function(chain) {
  function() {
    method <- method_plain()
    fit <- method$fit
    method$fit <- function(table, settings, run) {
      width <- ncol(table$values)
      means <- chain(matrix(draw_normal(3 * width, run), width), branch_run(run, 99L))
      means[colSums(is.na(table$values)) == 0, ] <- NA
      c(fit(table, settings, run), list(trace = chained_trace(means)))
    }
    method$draws_label <- "observed values at random"
    method
  }
}

local_methods(
  plain = method_plain,
  mixing = method_traced(function(noise, run) noise),
  stuck = method_traced(function(noise, run) noise + c(0, 50 * draw_normal(1, run), 0, 0, 0, 0)),
  frame = environment()
)

test_that("the summary of draws reads well at 80 characters, in every class of column", {
  data <- random_table(1, 200, c("double", "integer", "factor", "logical", "date", "time"))
  names(data)[1] <- "a_long_name_that_does_not_fit_beside_the_figures"
  data$whole <- 1:200
  fit <- infill(data, "mixing", m = 3, seed = 1)
  expect_snapshot(summary(fit))
  expect_lte(max(nchar(capture.output(summary(fit)))), 80)
})

test_that("the summary sets all draws beside the observed values, without a refit", {
  data <- transform(airquality, Month = factor(replace(Month, 1:5 * 20, NA)))
  fit <- infill(data, "chained", m = 4, numeric = "norm", seed = 1)
  result <- summary(fit)
  expect_null(result$refits)
  columns <- result$columns
  drawn <- function(name) unlist(lapply(1:4, \(i) completed(fit, i)[[name]][is.na(data[[name]])]))
  seen <- stats::na.omit(data$Solar.R)
  expect_equal(
    unlist(columns[2, c("observed_mean", "observed_sd", "drawn_mean", "drawn_sd", "beyond")]),
    c(
      mean(seen), sd(seen), mean(drawn("Solar.R")), sd(drawn("Solar.R")),
      mean(drawn("Solar.R") < min(seen) | drawn("Solar.R") > max(seen))
    ),
    ignore_attr = TRUE
  )
  expect_gt(columns$beyond[2], 0)
  expect_equal(columns$drawn_mean[5], mean(drawn("Month") == columns$level[5]))
  expect_equal(columns$observed_mean[5], max(proportions(table(data$Month))))
  models <- c("linear regression, normal noise", "multinomial regression")
  expect_identical(columns$model[4:5], models)
  expect_identical(is.na(columns$rhat), columns$filled == 0)
})

test_that("the baseline of a draw is a random observed value", {
  data <- random_table(1, rows = 1000, kinds = c("time", "factor"))
  columns <- summary(fit_plain(data, m = 2, seed = 1), estimate = TRUE)$columns
  expect_equal(columns$baseline / columns$error, c(1, 1), tolerance = 0.06)
})

test_that("R-hat is Gelman and Rubin's, after the warm-up, and needs several chains", {
  chains <- list(c(90, 1, 2, 6), c(-50, 4, 8, 9), c(0, 2, 2, 5))
  imputations <- lapply(chains, \(x) list(trace = chained_trace(rbind(NA, x), warm_up = 1L)))
  kept <- sapply(chains, `[`, -1)
  expected <- sqrt(2 / 3 + var(colMeans(kept)) / mean(apply(kept, 2, var)))
  expect_equal(chain_convergence(imputations, c(0, 9))$rhat, c(NA, expected))
  unknown <- function(...) all(is.na(summary(infill(airquality, ..., seed = 1))$columns$rhat))
  expect_true(unknown("chained", draws = TRUE))
  expect_true(unknown("forest", m = 2))
})

test_that("print() flags chains that disagree, and not the noise of short ones", {
  stuck <- infill(airquality, "stuck", m = 5, seed = 1)
  expect_output(print(stuck), "1.1 for Solar.R \\([0-9.]+\\)\\.")
  noisy <- infill(make_missing(mtcars, 0.3, seed = 1), "mixing", m = 3, seed = 1)
  expect_gt(max(summary(noisy)$columns$rhat), 1.1)
  expect_no_match(capture_output(print(noisy)), "R-hat")
})

test_that("every column with gaps is traced, and the plot shows the first 12 or those asked for", {
  data <- make_missing(as.data.frame(matrix(sin((1:750)^2), 50)), 0.2, seed = 1)
  fit <- infill(data, "mixing", m = 2, seed = 1)
  shown <- function(...) sub("\n.*", "", levels(plot(fit, "convergence", ...)$data$series))
  expect_identical(shown(), names(data)[1:12])
  expect_identical(shown("V15"), "V15")
})

test_that("with() warns if the analyses used different numbers of rows", {
  skip_if_not_installed("mice")
  skip_if_not_installed("survival")
  free <- list(Ozone = c(-Inf, Inf))
  fit <- infill(airquality, "chained", m = 5, numeric = "norm", bounds = free, seed = 1)
  quiet_log <- function(x) suppressWarnings(log(x - 0.5))
  expect_warning(with(fit, lm(quiet_log(Ozone) ~ Wind)), "different numbers of rows")
  expect_warning(with(fit, survival::coxph(survival::Surv(Day) ~ quiet_log(Ozone))), "rows")
  # The events differ, and the rows do not.
  expect_silent(with(fit, survival::coxph(survival::Surv(Day, Ozone > 40) ~ Wind)))
  expect_silent(with(fit, lm(Ozone ~ Wind)))
  expect_silent(with(fit, Ozone[Ozone > 40]))
  expect_silent(with(fit, t.test(Ozone)))
})

test_that("a few cells that stay in one of two modes raise no alarm", {
  flagged <- vapply(1:15, function(seed) {
    fit <- infill(make_missing(faithful, 0.2, seed = seed), m = 5, seed = seed, threads = 1)
    grepl("disagree", capture_output(print(fit)))
  }, NA)
  expect_false(any(flagged))
})
