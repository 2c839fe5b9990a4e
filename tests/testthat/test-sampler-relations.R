# The sampler's draws keep the relations between columns.

test_that("a log-linear relation keeps its slope", {
  withr::local_seed(1)
  a <- rnorm(500)
  data <- data.frame(a, y = hide(exp(2 * a + rnorm(500, 0, 0.5)), 0.3))
  for (bounds in list(NULL, list(y = c(0, Inf)))) {
    fit <- fit_draws(data, bounds = bounds)
    expect_lt(abs(mean_coefficient(fit, log(y) ~ a, "a") - 2), 0.1)
    expect_equal(sigma(lm(log(y) ~ a, drawn_rows(fit, "y"))), 0.5, tolerance = 0.25)
  }
})

test_that("a factor of 70 levels keeps its effect, beside other columns too", {
  withr::local_seed(1)
  g <- gl(70, 10)
  data <- data.frame(g, y = hide(rnorm(70)[g] + rnorm(700, 0, 0.5), 0.3))
  for (table in list(data, cbind(data, correlated_rows(700, 8, 0.3, seed = 2)))) {
    within <- vapply(each_completed(fit_draws(table)), function(one) sigma(lm(y ~ g, one)), 0)
    expect_lt(abs(mean(within) - 0.5), 0.07)
  }
})

test_that("a tight linear relation stays tight, also where several of its columns are missing", {
  parts <- correlated_rows(1000, 3, 0.3)
  parts$total <- rowSums(parts) + 0.01 * correlated_rows(1000, 1, 0, seed = 2)$V1
  for (table in each_completed(fit_draws(with_random_gaps(parts, 0.2)))) {
    expect_lt(sd(table$total - table$V1 - table$V2 - table$V3), 0.02)
  }
})

test_that("a sharp boundary stays sharp, for a number and for a category", {
  withr::local_seed(1)
  x <- runif(1500)
  steps <- data.frame(x, z = rnorm(1500), y = hide(5 * (x > 0.4) + rnorm(1500, 0, 0.2), 0.3))
  drawn <- drawn_rows(fit_draws(steps), "y")
  expect_lt(mean(abs(drawn$y - 5 * (drawn$x > 0.4)) > 1), 0.05)
  bands <- data.frame(x, z = rnorm(1500), inside = hide(x > 0.3 & x < 0.6, 0.3))
  drawn <- drawn_rows(fit_draws(bands), "inside")
  expect_lt(mean(drawn$inside != (drawn$x > 0.3 & drawn$x < 0.6)), 0.04)
})

test_that("a square and a product that nobody declared keep their coefficients", {
  # Their standard errors are about 0.025. Linear draws would give about 0.3.
  square <- fit_draws(curved_example(function(data) data$a^2), m = 8)
  expect_lt(abs(mean_coefficient(square, y ~ a + b + I(a^2), "I(a^2)") - 0.6), 0.09)
  product <- fit_draws(curved_example(function(data) data$a * data$b), m = 8)
  expect_lt(abs(mean_coefficient(product, y ~ a * b, "a:b") - 0.6), 0.09)
})

test_that("curves are seldom found in linear data", {
  curved <- vapply(1:20, function(seed) {
    fit <- fit_draws(with_random_gaps(correlated_rows(300, 6, 0.4, seed)), m = 1)
    mean(fit$settings$sampler$conditionals$curves > 0)
  }, 0)
  expect_lt(mean(curved), 0.15)
})

test_that("new rows get draws with the relation and the spread of the fitted table", {
  withr::local_seed(1)
  make <- function(rows) {
    a <- rnorm(rows)
    data.frame(a, y = exp(a + rnorm(rows, 0, 0.5)), high = a + rlogis(rows, 0, 0.5) > 0)
  }
  # The fitted table has no gap in `y`, and the new rows are more than one block.
  fit <- fit_draws(transform(make(1500), a = hide(a, 0.1)), m = 2)
  truth <- make(5000)
  new_rows <- transform(truth, y = NA_real_, high = NA)
  drawn <- predict(fit, new_rows, 1)
  expect_identical(drawn$a, truth$a)
  model <- lm(log(drawn$y) ~ drawn$a)
  expect_lt(abs(coef(model)[[2]] - 1), 0.1)
  expect_lt(abs(sigma(model) - 0.5), 0.08)
  expect_lt(abs(cor(drawn$a, drawn$high) - cor(truth$a, truth$high)), 0.07)
  expect_identical(predict(fit, new_rows, 1), drawn)
  expect_lt(mean(predict(fit, new_rows, 2)$y == drawn$y), 0.05)
  expect_false(anyNA(predict(fit, transform(new_rows[1, ], a = NA_real_), 1)))
})

test_that("a skipped block of items keeps the spread of its sum", {
  withr::local_seed(1)
  trait <- rnorm(2000)
  cuts <- c(-2, -1.2, -0.4, 0.5)
  items <- data.frame(replicate(8, findInterval(trait + rnorm(2000, 0, 0.8), cuts)))
  data <- cbind(items, x = trait + rnorm(2000, 0, 0.7))
  data[1:800, 1:8] <- NA
  sums <- rowSums(drawn_rows(fit_draws(data), "X1")[1:8])
  expect_equal(sd(sums), sd(rowSums(items)), tolerance = 0.08)
})

test_that("groups that differ only in their spread keep it", {
  for (seed in 1:5) {
    withr::local_seed(seed)
    g <- gl(2, 1000)
    data <- data.frame(g, x = rnorm(2000), y = hide(rnorm(2000, 0, c(1, 3)[g]), 0.4))
    drawn <- drawn_rows(fit_draws(data), "y")
    expect_lt(max(abs(tapply(drawn$y, drawn$g, sd) / c(1, 3) - 1)), 0.2)
  }
})

test_that("a top code is drawn as often as it occurs, and never passed", {
  for (seed in 1:8) {
    withr::local_seed(seed)
    x <- rnorm(400)
    y <- pmin(exp(0.7 * x + rnorm(400, 0, 0.7)), 2.5)
    lacks <- runif(400) < plogis(x - 0.5)
    drawn <- drawn_values(fit_draws(data.frame(x, y = replace(y, lacks, NA))), "y")
    expect_identical(max(drawn), 2.5)
    expect_lt(abs(mean(drawn == 2.5) - mean(y[lacks] == 2.5)), 0.17)
  }
})
