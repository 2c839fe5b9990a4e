test_that("one Gaussian component gives the regression of a column on complete ones", {
  truth <- as.matrix(correlated_rows(500, 5, 0.6))
  table <- new_table(replace(truth, 1:150, NA))
  candidate <- new_candidate(1, "raw", 1e-3)
  candidate[c("degrees", "steps", "prior_per_feature")] <- list(1000, 40, 1e-3)
  run <- new_run(seed = 1)
  mixtures <- train_mixtures(table, list(candidate), run)$mixtures
  fills <- core_predict_each_mixture(mixtures, table, run)[[1]]
  regression <- lm(V1 ~ ., as.data.frame(table$values))
  expected <- predict(regression, as.data.frame(truth[1:150, ]))
  expect_equal(fills$values[[1]], unname(expected), tolerance = 0.01)
})

test_that("fills of Gaussian data come close to the best possible", {
  truth <- correlated_rows(1500, 6, 0.7)
  incomplete <- with_random_gaps(truth, 0.3, columns = "V1")
  best <- 0.7 / (1 + 4 * 0.7) * rowSums(truth[-1])
  floor <- sqrt(mean((best - truth$V1)[is.na(incomplete$V1)]^2))
  expect_lt(method_error(incomplete, truth, "mixture"), 1.03 * floor)
})

test_that("mixtures follow a curve that one Gaussian cannot", {
  withr::local_seed(1)
  truth <- data.frame(x = runif(800, -4, 4))
  truth$y <- sin(2 * truth$x) + rnorm(800, sd = 0.1)
  incomplete <- with_random_gaps(truth, 0.3, columns = "y")
  one_gaussian <- method_error(incomplete, truth, "mixture", components = 1)
  expect_lt(method_error(incomplete, truth, "mixture"), one_gaussian / 2)
})

test_that("a product of skewed columns is filled well", {
  truth <- exp(correlated_rows(400, 4, 0.3))
  truth$V4 <- truth$V1 * truth$V2 / truth$V3
  incomplete <- with_random_gaps(truth, 0.3, columns = "V1")
  expect_lt(method_error(incomplete, truth, "mixture"), 0.35 * sd(truth$V1))
})

test_that("categories are filled from numbers and from each other, with hundreds of levels too", {
  withr::local_seed(1)
  level <- sample(150, 3000, replace = TRUE)
  truth <- data.frame(many = factor(level), few = factor(level %% 3))
  truth$x <- level %% 3 + rnorm(3000, sd = 0.2)
  incomplete <- with_random_gaps(truth, 0.15)
  filled <- completed(infill(incomplete, "mixture", seed = 1))
  expect_lt(mean((filled$few != truth$few)[is.na(incomplete$few)]), 0.15)
  agrees <- as.integer(as.character(filled$many)) %% 3 == level %% 3
  expect_gt(mean(agrees[is.na(incomplete$many)]), 0.85)
})

test_that("a short, wide table keeps its low-rank structure and its copies", {
  withr::local_seed(1)
  signal <- matrix(rnorm(80 * 3), 80) %*% matrix(rnorm(3 * 300), 3)
  truth <- as.data.frame(signal + rnorm(80 * 300))
  truth$V1 <- rnorm(80)
  truth$V300 <- truth$V1
  incomplete <- with_random_gaps(truth, 0.2, columns = 1:299)
  fit <- infill(incomplete, "mixture", seed = 1)
  expect_gt(length(fit$imputations[[1]]$model$groups), 1)
  filled <- completed(fit)
  errors <- (as.matrix(filled) - as.matrix(truth))^2 / ifelse(is.na(incomplete), 1, NA)
  expect_lt(sqrt(mean(errors, na.rm = TRUE)), 1.2)
  expect_lt(sqrt(mean(errors[, 1], na.rm = TRUE)), 0.4)
})

test_that("each instruction set gives the baseline's fills", {
  data <- with_random_gaps(chained_example(200))
  fills <- under_each_instruction_set(function(data) {
    completed(infill(data, "mixture", components = 32, seed = 1))$y
  }, data)
  for (set in names(fills)) expect_equal(fills[[set]], fills$baseline, tolerance = 0.02)
})

test_that("a cut or altered mixture gives an error or finite fills", {
  withr::local_seed(1)
  data <- with_random_gaps(chained_example(100))
  table <- read_input(data)$table
  run <- new_run(seed = 1)
  mixture <- train_mixtures(table, list(new_candidate(4, "contrasts", 0.1)), run)$mixtures[[1]]
  fill <- function(mixture) unlist(core_predict_each_mixture(list(mixture), table, run)[[1]]$values)
  for (size in c(0, 8, 200, length(mixture) - 8)) {
    expect_error(fill(mixture[seq_len(size)]), "damaged")
  }
  for (byte in sample(900, 100)) {
    altered <- replace(mixture, byte, as.raw(255))
    expect_true(tryCatch(all(is.finite(fill(altered))), error = function(error) TRUE))
  }
})

test_that("bad settings are named", {
  expect_error(infill(airquality, "mixture", components = 3), "`components` must be powers of two")
  expect_error(infill(airquality, "mixture", effort = -1), "`effort` must be a number")
})

test_that("rows with few observed cells lead EM to the true regression", {
  truth <- as.matrix(correlated_rows(6000, 8, 0.7))
  withr::local_seed(2)
  # Every row has three observed cells of eight.
  kept <- t(replicate(6000, seq_len(8) %in% sample(8, 3)))
  table <- new_table(replace(truth, !kept, NA))
  run <- new_run(seed = 1)
  candidate <- new_candidate(1, "raw", 1e-3)
  candidate[c("degrees", "steps")] <- list(1000, 40)
  mixtures <- train_mixtures(table, list(candidate), run)$mixtures
  fills <- core_predict_each_mixture(mixtures, table, run)[[1]]
  best <- 0.7 / (1 + 2 * 0.7) * rowSums(table$values, na.rm = TRUE)
  expect_lt(sqrt(mean((filled_values(table, fills) - best)[!kept]^2)), 0.06)
})

test_that("threads share one long mixture without changing it", {
  table <- read_input(with_random_gaps(chained_example(2000), 0.5))$table
  mixtures <- lapply(1:2, function(threads) {
    train_mixtures(table, list(new_candidate(32, "raw", 0.1)), new_run(1, threads))$mixtures
  })
  expect_identical(mixtures[[1]], mixtures[[2]])
})

test_that("numbers with few values may be multinomial, and their fill is then the mean code", {
  withr::local_seed(1)
  codes <- sample(8, 400, replace = TRUE)
  values <- cbind(codes, c(3, 8, 1, 6, 2, 7, 4, 5)[codes])
  table <- new_table(replace(values, 1:50, NA))
  run <- new_run(1)
  mixtures <- train_mixtures(table, list(new_candidate(8, "codes", 0.1)), run)$mixtures
  fills <- core_predict_each_mixture(mixtures, table, run)[[1]]
  expect_gt(cor(fills$values[[1]], codes[1:50]), 0.9)
  # A value that the fit never saw counts as the nearest code.
  new <- new_table(cbind(NA, c(8, 8.2, 1e9)))
  expect_length(unique(core_predict_each_mixture(mixtures, new, run)[[1]]$values[[1]]), 1)
})
