test_that("stack weights minimise the squared error over the simplex", {
  withr::local_seed(1)
  for (size in c(1, 2, 5, 12)) {
    gram <- crossprod(matrix(rnorm(30 * size), 30) + rnorm(30))
    weights <- core_stacking_weights(matrix(gram))
    expect_equal(sum(weights), 1)
    expect_gte(min(weights), 0)
    # At the minimum, no learner's slope is below the stack's.
    expect_gte(min(gram %*% weights), drop(crossprod(weights, gram %*% weights)) * (1 - 1e-4))
  }
})

test_that("weights follow the evidence when there is much, and the prior when there is little", {
  weigh <- function(cells) {
    withr::local_seed(1)
    held <- list(table = new_table(matrix(0, 1, 2)), truth = list(numeric(cells), numeric(cells)))
    learner <- function(...) list(values = lapply(c(...), function(sd) rnorm(cells, sd = sd)))
    stacking_weights(list(learner(0.2, 1), learner(1, 0.2)), held, prior = c(0.3, 0.7))[1, ]
  }
  expect_equal(weigh(20000), c(0.96, 0.04), tolerance = 0.05)
  expect_equal(weigh(2), c(0.3, 0.3), tolerance = 0.15)
})

test_that("trees get the weight where steps rule, and forests little where lines do", {
  withr::local_seed(1)
  steps <- as.data.frame(matrix(runif(1500 * 8), 1500))
  steps$y <- 3 * (steps$V1 > 0.5) + 2 * (steps$V2 > 0.3)
  weights <- function(data) as.data.frame(summary(infill(data, seed = 1), estimate = FALSE))
  expect_lt(weights(with_random_gaps(steps, columns = "y"))$mixture[9], 0.2)
  lines <- weights(with_random_gaps(correlated_rows(1500, 8, 0.9)))
  expect_lt(max(lines$forest), 0.4)
  expect_equal(lines$mixture + lines$forest + lines$boosted, rep(1, 8))
})

test_that("on a tight relation the stack is as good as its best learner", {
  withr::local_seed(1)
  for (rows in c(100, 400, 1500)) {
    truth <- data.frame(start = runif(rows, 0, 2900), group = gl(4, 1, rows))
    truth$end <- truth$start + rexp(rows, 1 / 6)
    noise <- matrix(runif(rows * 3), rows)
    truth <- cbind(truth, noise, step = (noise[, 1] > 0.5) * (noise[, 2] > 0.5) + rnorm(rows) / 9)
    incomplete <- with_random_gaps(truth, 0.25, columns = c("end", "step", "group"))
    error <- function(method) {
      sqrt(mean((completed(infill(incomplete, method, seed = 1))$end - truth$end)^2))
    }
    expect_lt(error("auto"), 1.1 * error("mixture"))
  }
})

test_that("a learner that one column relies on is kept, though the others do not need it", {
  weights <- rbind(c(0.1, rep(1, 19)), c(0.9, rep(0, 19)))
  expect_equal(prune_weights(weights, 0.1), weights, tolerance = 1e-6)
  expect_identical(prune_weights(rbind(rep(0.95, 20), 0.05), 0.1)[2, ], numeric(20))
})

test_that("probabilities are given when asked for, and agree with the fills", {
  records <- mtcars[rep(1:32, 25), ]
  records$cyl <- factor(records$cyl)
  table <- read_input(with_random_gaps(records, 0.3))$table
  run <- replace(new_run(1), "probabilities", TRUE)
  fit <- method_auto()$fit(table, list(effort = 1), run)
  for (fills in list(fit$fills, method_auto()$predict(fit$model, table, NULL, run))) {
    expect_lt(max(abs(colSums(fills$probabilities[[2]]) - 1)), 1e-5)
    expect_equal(max.col(t(fills$probabilities[[2]]), "first") - 1, fills$values[[2]])
  }
  expect_null(method_auto()$predict(fit$model, table, NULL, new_run(1))$probabilities[[2]])
})

test_that("a repeated record is filled from its duplicate, in the fit and in new rows", {
  records <- correlated_rows(400, 6, 0.1)
  truth <- rbind(records, records)
  incomplete <- with_random_gaps(truth, 0.15)
  fit <- infill(incomplete, seed = 1)
  expect_type(fit$imputations[[1]]$model$duplicates, "list")
  errors <- abs(as.matrix(completed(fit)) - as.matrix(truth))
  duplicate_has_it <- is.na(incomplete) & !is.na(incomplete[c(401:800, 1:400), ])
  expect_lt(median(errors[duplicate_has_it]), 0.01)
  guesses <- predict(fit, transform(records, V1 = NA))$V1
  expect_lt(median(abs(guesses - records$V1)), 0.01)
})

test_that("rows that agree by chance are not taken for duplicates", {
  truth <- round(correlated_rows(1500, 3, 0.5), 1)
  incomplete <- with_random_gaps(truth, 0.3)
  expect_null(infill(incomplete, seed = 1)$imputations[[1]]$model$duplicates)
  without_duplicates <- method_error(incomplete, truth, "mixture")
  expect_lt(method_error(incomplete, truth, "auto"), 1.02 * without_duplicates)
})

test_that("a training sample keeps the rows of a rarely observed column", {
  values <- cbind(seq_len(20000), replace(rep(NA, 20000), c(5, 19999), 1))
  sample <- training_sample(new_table(values), 500, 1)$values
  expect_equal(nrow(sample), 500, tolerance = 0.15)
  expect_identical(sample[!is.na(sample[, 2]), 1], c(5, 19999))
})
