# Intervals from the sampler's draws cover. Each count has a chance under 1 in 500 of failing if
# the true coverage is 93%.

# Skewed, positive columns. A bill is nearly in proportion to the days and the daily rate.
hospital_stays <- function(rows) {
  age <- round(runif(rows, 20, 90))
  surgery <- runif(rows) < 0.3
  days <- exp(0.015 * age + 0.6 * surgery + rnorm(rows, 0, 0.8))
  rate <- exp(6 + 0.5 * surgery + rnorm(rows, 0, 0.5))
  data.frame(age, surgery, days, rate, bill = days * rate * exp(rnorm(rows, 0, 0.1)))
}

test_that("intervals cover on a skewed table with a tight relation, and are not needlessly wide", {
  withr::local_seed(1)
  results <- vapply(1:60, function(seed) {
    data <- hospital_stays(300)
    data$days <- hide(data$days, plogis(-1 + (data$age - 55) / 30))
    data$rate <- hide(data$rate, 0.15)
    data$bill <- hide(data$bill, 0.15 + 0.2 * data$surgery)
    fit <- fit_draws(data, m = 10, seed = seed)
    tight <- pool_coefficient(fit, log(bill) ~ log(days) + log(rate), "log(days)")
    loose <- pool_coefficient(fit, log(days) ~ age + surgery, "age")
    complete <- confint(lm(log(bill) ~ log(days) + log(rate), data))["log(days)", ]
    c(tight = covers(tight, 1), loose = covers(loose, 0.015), 2 * tight$margin / diff(complete))
  }, numeric(3))
  expect_gte(sum(results["tight", ]), 49)
  expect_gte(sum(results["loose", ]), 49)
  expect_lt(median(results[3, ]), 1.5)
})

test_that("a column observed in 100 of 10,000 rows keeps its slope, and its intervals cover", {
  pooled <- lapply(1:40, function(seed) {
    withr::local_seed(seed)
    a <- rnorm(10000)
    y <- replace(10 + 3 * a + rnorm(10000, 0, 0.3), -(1:100), NA)
    pool_coefficient(allow_thin(fit_draws(data.frame(a, y), m = 10, seed = seed)), y ~ a, "a")
  })
  # One estimate has a standard error of 0.03.
  errors <- vapply(pooled, `[[`, 0, "estimate") - 3
  expect_lt(abs(mean(errors)), 0.03)
  expect_lt(max(abs(errors)), 0.2)
  expect_gte(sum(vapply(pooled, covers, NA, 3)), 31)
})

test_that("draws have the conditional spread, and carry the uncertainty of the parameters", {
  data <- correlated_rows(2040, 2, 0.6)
  data$V1[-(1:1000)] <- NA
  expect_equal(sigma(lm(V1 ~ V2, drawn_rows(fit_draws(data), "V1"))), 0.8, tolerance = 0.1)

  data$V1[-(1:40)] <- NA
  fit <- allow_thin(fit_draws(data, m = 40))
  means <- vapply(each_completed(fit), function(one) mean(one$V1), 0)
  # Forty rows leave the mean unsure by 0.13; noise in the draws alone would give 0.02.
  expect_gt(sd(means), 0.07)
  expect_lt(sd(means), 0.25)
})

test_that("draws are unbiased and unsure where a column is seen on one side of another only", {
  data <- correlated_rows(2000, 3, 0.7)
  truth <- mean(data$V1)
  data$V1[data$V2 < 0.4] <- NA
  fit <- allow_thin(fit_draws(data, m = 20))
  means <- vapply(each_completed(fit), function(one) mean(one$V1), 0)
  # The observed cells have a mean of about 0.75, and a regression leaves an error of about 0.06.
  expect_lt(abs(mean(means) - truth), 0.2)
  expect_gt(sd(means), 0.025)
})
