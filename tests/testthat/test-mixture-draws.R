curved_example <- function(curve, rows = 1500) {
  data <- stats::setNames(correlated_rows(rows, 2, 0.5), c("a", "b"))
  withr::local_seed(2)
  data$y <- 0.6 * data$a + 0.6 * curve(data) + rnorm(rows)
  # Gaps in `a` depend on the outcome, so the complete rows are a biased sample.
  lacks_y <- runif(rows) < 0.3
  data$a[!lacks_y & runif(rows) < plogis(-1 + scale(data$y))] <- NA
  data$y[lacks_y] <- NA
  data
}

test_that("draws keep a square and an interaction that nobody declared", {
  square <- infill(curved_example(function(data) data$a^2), m = 8, seed = 1)
  expect_equal(mean_coefficient(square, y ~ a + b + I(a^2), "I(a^2)"), 0.6, tolerance = 0.12)
  product <- infill(curved_example(function(data) data$a * data$b), m = 8, seed = 1)
  expect_equal(mean_coefficient(product, y ~ a * b, "a:b"), 0.6, tolerance = 0.12)
})

test_that("products are seldom found in linear data", {
  found <- vapply(1:20, function(seed) {
    values <- as.matrix(correlated_rows(300, 6, 0.4, seed))
    nrow(find_products(new_table(values), values))
  }, 0)
  expect_lte(sum(found > 0), 2)
})

test_that("draws have the conditional spread, and carry parameter uncertainty", {
  data <- correlated_rows(2040, 2, 0.6)
  data$V1[-(1:1000)] <- NA
  drawn <- completed(infill(data, "mixture", draws = TRUE, seed = 1))[-(1:1000), ]
  expect_equal(sigma(lm(V1 ~ V2, drawn)), 0.8, tolerance = 0.1)

  data$V1[-(1:40)] <- NA
  fit <- infill(data, "mixture", m = 30, seed = 1)
  means <- vapply(1:30, function(i) mean(completed(fit, i)$V1), 0)
  # Forty rows leave the mean unsure by 0.13; noise in the draws alone would give 0.02.
  expect_gt(sd(means), 0.07)
  expect_lt(sd(means), 0.25)
})

test_that("draws are unbiased and unsure where a column is seen on one side of another only", {
  data <- correlated_rows(2000, 3, 0.7)
  truth <- mean(data$V1)
  data$V1[data$V2 < 0.4] <- NA
  fit <- infill(data, m = 10, seed = 1)
  means <- vapply(1:10, function(i) mean(completed(fit, i)$V1), 0)
  # The observed cells have a mean of about 0.75, and a regression leaves an error of about 0.06.
  expect_lt(abs(mean(means) - truth), 0.15)
  expect_gt(sd(means), 0.025)
})

test_that("a category that is never seen in one part of a table is taken from the nearest part", {
  withr::local_seed(1)
  data <- data.frame(age = c(runif(300, 0, 2), runif(400, 8, 20)))
  data$height <- 60 * data$age^0.35 + rnorm(700, sd = 3)
  data$stage <- cut(data$age + rnorm(700, sd = 0.7), c(-Inf, 11, 13, 15, Inf), letters[1:4])
  data$stage[1:300] <- NA
  fit <- allow_thin(infill(data, m = 5, seed = 1))
  stages <- unlist(lapply(1:5, function(i) completed(fit, i)$stage[1:300]))
  expect_gt(mean(stages == "a"), 0.9)
})

test_that("draws land on a point mass as often as observed values do", {
  data <- with_random_gaps(known_joint(1500), 0.3, columns = "amount")
  data$amount <- data$amount * 1.37
  drawn <- completed(infill(data, draws = TRUE, seed = 1))$amount[is.na(data$amount)]
  expect_equal(mean(drawn == 0), mean(data$amount == 0, na.rm = TRUE), tolerance = 0.1)
})

test_that("draws of a column that is mostly zero keep its shape, its side and its effect", {
  truth <- correlated_rows(3000, 2, 0.6)
  truth$V1 <- pmax(truth$V1 - 1.2, 0)^2
  data <- with_random_gaps(truth, 0.4, columns = "V1")
  fit <- infill(data, m = 5, seed = 1)
  drawn <- unlist(lapply(1:5, function(i) completed(fit, i)$V1[is.na(data$V1)]))
  expect_equal(mean(drawn > 0), mean(truth$V1 > 0), tolerance = 0.2)
  expect_lt(mean(drawn < 0), 0.002)
  expect_equal(mean_coefficient(fit, V1 ~ V2, "V2"), coef(lm(V1 ~ V2, truth))[[2]], tolerance = 0.2)
})

test_that("a factor of a product does not stick to its point mass", {
  withr::local_seed(1)
  data <- data.frame(x = rexp(2000) * (runif(2000) < 0.5), z = rnorm(2000))
  data$y <- data$x + data$z + data$x * data$z + rnorm(2000)
  data$x[1:600] <- NA
  fit <- infill(data, m = 3, seed = 1)
  zeros <- vapply(1:3, function(i) mean(completed(fit, i)$x[1:600] == 0), 0)
  expect_equal(mean(zeros), 0.5, tolerance = 0.2)
})

test_that("bounds truncate draws without piling them up, in a curved column too", {
  data <- curved_example(function(data) data$a^2, 600)
  data$y[which(data$y < 0)] <- NA
  fit <- infill(data, draws = TRUE, bounds = list(y = c(0, Inf)), seed = 1)
  new_rows <- data.frame(a = rep(0, 500), b = 0, y = NA)
  for (drawn in list(completed(fit)$y[is.na(data$y)], predict(fit, new_rows)$y)) {
    expect_gt(min(drawn), 0)
    expect_identical(anyDuplicated(drawn), 0L)
  }
})
