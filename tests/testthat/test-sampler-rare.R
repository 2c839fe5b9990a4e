# The sampler's draws where a few rows differ from all the others.

test_that("a small and distant group is drawn where it lies, and as often as it occurs", {
  withr::local_seed(1)
  far <- seq_len(1000) <= 40
  y <- hide(rnorm(1000, ifelse(far, 100, 10)), 0.3)
  drawn <- drawn_rows(fit_draws(data.frame(far, y)), "y")
  expect_lt(max(abs(drawn$y - ifelse(drawn$far, 100, 10))), 6)
  unexplained <- drawn_values(fit_draws(data.frame(z = rnorm(1000), y), m = 20), "y")
  expect_equal(mean(unexplained > 50) / mean(y > 50, na.rm = TRUE), 1, tolerance = 0.3)
  zeros <- data.frame(far, z = rnorm(1000), y = hide(ifelse(far, 0, rnorm(1000, 36.8, 0.4)), 0.3))
  drawn <- drawn_rows(fit_draws(zeros), "y")
  expect_identical(drawn$y == 0, drawn$far)
})

test_that("a long table keeps a rare level, a rare amount and the far end of a predictor", {
  for (seed in 1:3) {
    withr::local_seed(seed)
    rare <- seq_len(20000) <= 16
    x <- rlnorm(20000, 0, 1.5)
    y <- hide(2 * x + 8 * rare + rnorm(20000), 0.4)
    drawn <- drawn_rows(fit_draws(data.frame(g = factor(rare), x, y)), "y")
    left <- drawn$y - 2 * drawn$x
    expect_lt(abs(mean(left[drawn$g == "TRUE"]) - 8), 2)
    expect_lt(max(abs(left[drawn$x > 50 & drawn$x < max(x[!is.na(y)])])), 10)
    paid <- seq_len(20000) <= 60
    amount <- hide(ifelse(paid, rlnorm(20000, 8, 0.5), 0), 0.4)
    drawn <- drawn_rows(fit_draws(data.frame(paid, x, amount)), "amount")
    expect_identical(drawn$amount > 0, drawn$paid)
  }
})

test_that("a tight relation goes on beyond the observed end of a long tail", {
  withr::local_seed(1)
  x <- stats::qlnorm(stats::ppoints(500), sdlog = 1.5)
  y <- replace(hide(5 + 2 * x + rnorm(500), 0.3), 499:500, NA)
  expect_lt(abs(mean_coefficient(fit_draws(data.frame(x, y)), y ~ x, "x") - 2), 0.05)
})

test_that("a column with two modes is not drawn far beyond either", {
  withr::local_seed(1)
  data <- transform(quakes, long = hide(long, 0.2))
  drawn <- drawn_values(fit_draws(data), "long")
  expect_gt(min(drawn), min(quakes$long) - 2)
  expect_lt(max(drawn), max(quakes$long) + 2)
})

test_that("one distinct level among many keeps its effect", {
  withr::local_seed(1)
  g <- gl(60, 20)
  data <- data.frame(g, y = hide(2 * (g == "20") + rnorm(1200), 0.5))
  drawn <- drawn_rows(fit_draws(data, m = 20), "y")
  expect_lt(abs(mean(drawn$y[drawn$g == "20"]) - mean(data$y[g == "20"], na.rm = TRUE)), 0.35)
})

test_that("counts keep their mean where it is low", {
  withr::local_seed(1)
  x <- rnorm(3000)
  drawn <- drawn_rows(fit_draws(data.frame(x, y = hide(rpois(3000, exp(x)), 0.4))), "y")
  low <- drawn[drawn$x < -0.5, ]
  expect_equal(sum(low$y) / sum(exp(low$x)), 1, tolerance = 0.2)
  expect_lt(abs(coef(glm(y ~ x, poisson, drawn))[["x"]] - 1), 0.08)
})

test_that("a wide table keeps a predictor that matters only beside another", {
  withr::local_seed(1)
  a <- rnorm(300)
  b <- a + rnorm(300, 0, 0.3)
  y <- hide(3 * (a - b) + rnorm(300, 0, 0.5), 0.3)
  data <- data.frame(a, b, y, matrix(rnorm(300 * 110), 300))
  expect_lt(abs(mean_coefficient(fit_draws(data, m = 3), y ~ a + b, "a") - 3), 0.35)
})
