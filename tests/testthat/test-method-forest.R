curved_table <- function(rows, seed = 1) {
  withr::local_seed(seed)
  x <- runif(rows, -2, 2)
  group <- sample(letters[1:4], rows, replace = TRUE)
  y <- x^2 + 2 * (group %in% c("a", "c")) + rnorm(rows, sd = 0.2)
  data.frame(x, y, twice = 2 * x + rnorm(rows, sd = 0.2), group = factor(group), high = y > 2)
}

truth <- curved_table(400)
gappy <- make_missing(truth, 0.15, seed = 1)
forest <- function(data = gappy, ..., seed = 1) infill(data, method = "forest", ..., seed = seed)
fit <- forest()
rmse <- function(filled, truth) sqrt(mean((filled - truth)^2))

test_that("fills follow curves and factors, and are the same on one thread as on two", {
  gaps <- is.na(gappy$y)
  expect_lt(rmse(completed(fit)$y[gaps], truth$y[gaps]), sd(truth$y) / 2)
  expect_identical(forest(threads = 1)$imputations, forest(threads = 2)$imputations)
  expect_identical(forest(m = 2, threads = 1)$imputations, forest(m = 2, threads = 2)$imputations)
})

test_that("the stored forests give the fit's own fills, for any subset of its rows", {
  for (fit in list(fit, forest(donors = 3))) {
    saved <- unserialize(serialize(fit, NULL))
    expect_identical(predict(saved, gappy), completed(fit))
    for (rows in list(400:380, which(is.na(gappy$x))[1])) {
      expect_identical(predict(saved, gappy[rows, ]), completed(fit)[rows, ])
    }
  }
})

test_that("predict() fills columns that were complete, and rows with nothing observed", {
  new <- curved_table(100, seed = 2)
  complete_fit <- forest(truth)
  expect_lt(rmse(predict(complete_fit, replace(new, "y", NA))$y, new$y), sd(new$y) / 3)
  expect_gt(mean(predict(complete_fit, replace(new, "high", NA))$high == new$high), 0.9)
  expect_false(anyNA(predict(complete_fit, new[NA_integer_, ])))
})

test_that("`trees` and `sweeps` set the size of the model, and `donors` gives observed values", {
  size <- function(...) sum(lengths(forest(...)$imputations[[1]]$model))
  expect_gt(size(trees = 40, sweeps = 2), 2 * size(trees = 4, sweeps = 2))
  expect_gt(size(trees = 4, sweeps = 8), 2 * size(trees = 4, sweeps = 2))
  expect_true(all(completed(forest(donors = 5))$y %in% gappy$y))
  expect_false(all(completed(fit)$y %in% gappy$y))
  expect_error(forest(trees = 0), "`trees` must be a whole number")
  expect_error(forest(donors = -1), "`donors` must be a whole number")
})

test_that("category probabilities are probabilities whose largest is the fill", {
  run <- new_run(1)
  run$probabilities <- TRUE
  fills <- fit_forest(read_input(gappy)$table, method_forest()$settings(call = NULL), run)$fills
  expect_null(fills$probabilities[[1]])
  expect_equal(colSums(fills$probabilities[[4]]), rep(1, sum(is.na(gappy$group))), tolerance = 1e-5)
  expect_equal(max.col(t(fills$probabilities[[4]]), "first") - 1, fills$values[[4]])
})

test_that("a long table is learned from a sample and filled in blocks", {
  long <- curved_table(70000)
  incomplete <- long
  incomplete$y[c(TRUE, FALSE, FALSE)] <- NA
  sampled <- forest(incomplete, max_rows = 1000, sweeps = 3)
  filled <- completed(sampled)
  expect_lt(sum(lengths(sampled$imputations[[1]]$model)), 1e6)
  last <- 69000:70000
  expect_lt(rmse(filled$y[last], long$y[last]), 0.3)
  expect_identical(predict(sampled, incomplete[last, ]), filled[last, ])
})

test_that("in a wide table a column finds its copy among hundreds", {
  withr::local_seed(1)
  values <- matrix(rnorm(100 * 300), 100)
  values[, 1] <- replace(values[, 300], 1:20, NA)
  expect_gt(cor(completed(forest(values, sweeps = 3))[1:20, 1], values[1:20, 300]), 0.9)
})

test_that("degenerate tables are filled, with best guesses and with draws", {
  data <- data.frame(same = c(NA, 3, 3), once = c(7, NA, NA), level = factor(c("a", NA, "a")))
  for (draws in c(FALSE, TRUE)) {
    filled <- completed(allow_thin(forest(data, draws = draws, trees = 1, sweeps = 1)))
    expect_equal(unique(filled), data.frame(same = 3, once = 7, level = factor("a")))
    expect_false(anyNA(completed(forest(gappy["x"], draws = draws))))
  }
})

test_that("draws keep a slope and the spread around it", {
  withr::local_seed(1)
  x <- rnorm(2000)
  data <- data.frame(x, y = replace(0.6 * x + rnorm(2000), 1:1000, NA), noise = rnorm(2000))
  drawn <- forest(data, m = 4, sweeps = 2)
  observed <- lm(y ~ x, data)
  models <- lapply(1:4, \(i) lm(y ~ x, completed(drawn, i)[1:1000, ]))
  expect_equal(mean(sapply(models, coef)[2, ]), coef(observed)[[2]], tolerance = 0.1)
  expect_equal(mean(sapply(models, sigma)), sigma(observed), tolerance = 0.05)
})

test_that("draws near a bound are truncated, not clipped, and a spike keeps its share", {
  withr::local_seed(1)
  x <- runif(2000)
  data <- data.frame(x, small = rexp(2000) * x, cost = rbinom(2000, 1, 0.5) * (x + rexp(2000)))
  data[1:1000, -1] <- NA
  fit <- forest(data, m = 5, bounds = list(small = c(0, Inf)))
  drawn <- do.call(rbind, lapply(1:5, \(i) completed(fit, i)[1:1000, ]))
  expect_gt(min(drawn$small), 0)
  expect_equal(mean(drawn$cost == 0), mean(data$cost == 0, na.rm = TRUE), tolerance = 0.15)
})

test_that("rows with equal predictors draw from many donors, in the fit and in predict()", {
  withr::local_seed(1)
  data <- data.frame(x = c(TRUE, FALSE), y = replace(rnorm(1000), 1:400, NA))
  for (seed in 1:3) {
    drawn <- forest(data, draws = TRUE, sweeps = 2, seed = seed)
    expect_gt(length(unique(completed(drawn)$y[1:400])), 150)
    expect_gt(length(unique(predict(drawn, data[1:400, ])$y)), 150)
  }
})

test_that("in a very sparse table the fills beat the means, and predict() repeats them", {
  withr::local_seed(2)
  values <- matrix(rnorm(6000), 3000) %*% matrix(rnorm(20), 2) / sqrt(2) + rnorm(30000, sd = 0.5)
  hidden <- runif(30000) < 0.9
  sparse <- replace(values, hidden, NA)
  fit <- forest(sparse)
  means <- colMeans(sparse, na.rm = TRUE)[col(sparse)]
  expect_lt(rmse(completed(fit)[hidden], values[hidden]), rmse(means[hidden], values[hidden]))
  expect_identical(predict(fit, sparse[1:50, ]), completed(fit)[1:50, ])
})
