# The fitted values of one tree that sees every row and tries every predictor.
one_tree <- function(x, y, levels = 0, ...) {
  table <- new_table(cbind(x, y) + 0, levels)
  forest_predictions(
    table, new_run(1, threads = 1),
    trees = 1, mtry = NCOL(x), replace = FALSE, out_of_bag = FALSE, ...
  )
}

as_channels <- function(y, classes) {
  if (classes > 0) outer(y, seq_len(classes) - 1, "==") + 0 else cbind(y)
}

# The least weighted sum of squares over all the given ways to pick a left side.
least_impurity <- function(sides, channels, weights, min_leaf) {
  impurity <- function(rows) {
    sums <- colSums(channels[rows, , drop = FALSE] * weights[rows])
    sum(channels[rows, ]^2 * weights[rows]) - sum(sums^2) / sum(weights[rows])
  }
  allowed <- Filter(\(left) min(sum(weights[left]), sum(weights[!left])) >= min_leaf, sides)
  min(impurity(TRUE), vapply(allowed, \(left) impurity(left) + impurity(!left), numeric(1)))
}

test_that("a split is the brute-force best, at every node size and instruction set", {
  withr::local_seed(1)
  grid <- expand.grid(
    rows = c(3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 200), classes = c(0, 2, 5), values = c(3, 16, 250)
  )
  cases <- lapply(seq_len(nrow(grid)), function(index) {
    rows <- grid$rows[index]
    classes <- grid$classes[index]
    list(
      x = matrix(sample(grid$values[index], rows * 3, TRUE), rows),
      y = if (classes > 0) sample(classes, rows, TRUE) - 1 else rexp(rows),
      levels = c(0, 0, 0, classes), row_weights = sample(3, rows, TRUE), min_leaf = sample(4, 1)
    )
  })
  best <- vapply(cases, function(case) {
    sides <- lapply(1:3, \(j) lapply(unique(case$x[, j]), \(cut) case$x[, j] <= cut))
    channels <- as_channels(case$y, case$levels[4])
    least_impurity(unlist(sides, FALSE), channels, case$row_weights, case$min_leaf)
  }, numeric(1))
  environment(one_tree) <- asNamespace("infill")
  stumps <- under_each_instruction_set(function(grow, cases) {
    lapply(cases, \(case) do.call(grow, c(case, max_leaves = 2)))
  }, one_tree, cases)
  for (fitted in stumps) {
    found <- mapply(function(case, fit) {
      sum((as_channels(case$y, case$levels[4]) - t(fit))^2 * case$row_weights)
    }, cases, fitted)
    expect_lt(max(abs(found - best) / (best + 1)), 1e-5)
  }
})

test_that("a split on an unordered factor is the best of all subsets of its levels", {
  withr::local_seed(2)
  for (classes in rep(c(0, 2), 5)) {
    x <- sample(6, 60, TRUE) - 1
    y <- if (classes > 0) rbinom(60, 1, 0.5) else rnorm(60)
    sides <- lapply(1:31, \(subset) bitwAnd(subset, 2^x) > 0)
    channels <- as_channels(y, classes)
    fitted <- one_tree(x, y, c(6, classes), max_leaves = 2)
    best <- least_impurity(sides, channels, rep(1, 60), 1)
    expect_equal(sum((channels - t(fitted))^2), best, tolerance = 1e-5)
  }
})

test_that("leaf size, leaf cap and complexity each limit a tree", {
  withr::local_seed(3)
  x <- runif(200)
  y <- (x > 0.5) * 10 + rnorm(200)
  expect_equal(one_tree(x, y)[1, ], y, tolerance = 1e-5)
  expect_gte(min(table(one_tree(x, y, min_leaf = 15))), 15)
  expect_length(unique(one_tree(x, y, max_leaves = 7)[1, ]), 7)
  expect_equal(one_tree(x, y, cp = 0.05)[1, ], ave(y, x > 0.5), tolerance = 1e-5)
})

test_that("weights act as repeated rows", {
  withr::local_seed(4)
  x <- runif(80)
  y <- rnorm(80)
  times <- sample(3, 80, TRUE)
  rows <- rep(1:80, times)
  weighted <- one_tree(x, y, row_weights = times, min_leaf = 6)
  expect_equal(weighted[rows], one_tree(x[rows], y[rows], min_leaf = 6)[1, ], tolerance = 1e-5)
  probabilities <- one_tree(rep(0, 6), rep(0:2, 2), c(0, 3), class_weights = c(0.1, 0.2, 0.7))
  expect_equal(probabilities[, 1], c(0.1, 0.2, 0.7), tolerance = 1e-6)
})

test_that("an outlier costs the other rows no precision, whatever the units", {
  x <- 1:100
  for (unit in c(1e-200, 1, 1e200)) {
    y <- c(sin(1:99), 1e12) * unit
    expect_equal(one_tree(x, y)[1:99] / unit, sin(1:99), tolerance = 1e-5)
  }
})

test_that("an unseen row in a tail is not sent along with an outlier", {
  for (sign in c(-1, 1)) {
    fitted <- one_tree(sign * c(1:100, 1e6), c(rep(0, 80), rep(NA, 20), 1e6))
    expect_identical(fitted[81:100], rep(0, 20))
  }
})

test_that("factors of 600 levels work as predictor and as target", {
  withr::local_seed(5)
  x <- rep(0:599, 4)
  effect <- rnorm(600)[x + 1]
  expect_gt(cor(one_tree(x, effect, c(600, 0))[1, ], effect), 0.999)
  probabilities <- one_tree(cbind(x %/% 30, x %% 30), x, c(0, 30, 600))
  expect_equal(max.col(t(probabilities)) - 1, x)
})

test_that("out-of-bag predictions are honest, and the same on one thread as on two", {
  withr::local_seed(6)
  x <- matrix(rnorm(1800), 600)
  noise <- new_table(cbind(x, rbinom(600, 1, 0.5)), c(0, 0, 0, 2))
  probabilities <- forest_predictions(noise, new_run(1, threads = 1))
  expect_equal(colSums(probabilities), rep(1, 600), tolerance = 1e-6)
  expect_lt(abs(cor(probabilities[2, ], noise$values[, 4])), 0.15)
  expect_identical(forest_predictions(noise, new_run(1, threads = 2)), probabilities)
  signal <- x[, 1] * x[, 2]
  fitted <- forest_predictions(new_table(cbind(x, signal)), new_run(1), mtry = 2)
  expect_gt(cor(fitted[1, ], signal), 0.85)
})
