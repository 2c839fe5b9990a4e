# Best guesses for columns that few rows observe.

# Columns `y1`, `y2`, ... follow `signal(data)`, and each is observed in its own `seen` rows.
rare_example <- function(rows, seen, signal = function(data) 10 + 3 * data$a, noise = 0.3,
                         rare = 1, unrelated = 0) {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(rows), matrix(rnorm(rows * unrelated), rows))
  truth <- data
  for (name in paste0("y", seq_len(rare))) {
    truth[[name]] <- signal(data) + rnorm(rows, sd = noise)
    data[[name]] <- replace(truth[[name]], -sample(rows, seen), NA)
  }
  list(data = data, truth = truth)
}

# Chained regressions are the yardstick: they learn from the observed rows alone.
expect_near_regression <- function(example, ratio) {
  error <- function(method) method_error(example$data, example$truth, method)
  yardstick <- error("chained")
  expect_lt(error("mixture"), ratio * yardstick)
  expect_lt(error("auto"), ratio * yardstick)
}

test_that("a column observed in 100 of 20,000 rows is guessed as well as by its regression", {
  expect_near_regression(rare_example(20000, 100), 1.2)
})

test_that("so are several rare columns beside unrelated ones", {
  expect_near_regression(rare_example(4000, 80, rare = 3, unrelated = 4), 1.25)
})

test_that("a rare column that many others barely predict is not overfitted", {
  example <- rare_example(2000, 30, function(data) 0.3 * data$a, noise = 1, unrelated = 20)
  # Least squares on 21 predictors would have an error of about 1.9.
  expect_lt(method_error(example$data, example$truth, "mixture"), 1.3)
})

test_that("a rare column is guessed from another that shares its rows", {
  truth <- correlated_rows(4000, 3, 0.5)
  truth$V4 <- truth$V3 + 0.1 * correlated_rows(4000, 1, 0, seed = 2)$V1
  data <- truth
  data$V3[-(1:200)] <- NA
  data$V4[-(1:100)] <- NA
  filled <- completed(infill(data, "mixture", seed = 1))
  expect_lt(sqrt(mean((filled$V4 - truth$V4)[101:200]^2)), 0.25)
})

test_that("rare columns of every kind are filled, down to a single observed cell", {
  truth <- cbind(chained_example(600), constant = 2.5)
  truth$copy <- truth$x
  for (seen in c(1, 2, 60)) {
    data <- truth
    data[-seq_len(seen), c("y", "binary", "nominal", "ordinal", "constant", "copy")] <- NA
    filled <- completed(suppressMessages(infill(data, "mixture", seed = 1)))
    expect_false(anyNA(filled))
  }
  expect_gt(cor(filled$copy, truth$x), 0.98)
  expect_gt(mean(filled$binary == truth$binary), 0.7)
})
