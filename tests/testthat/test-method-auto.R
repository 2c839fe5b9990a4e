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

test_that("forests get the weight where steps rule, and mixtures where lines do", {
  withr::local_seed(1)
  steps <- as.data.frame(matrix(runif(1500 * 8), 1500))
  steps$y <- 3 * (steps$V1 > 0.5) + 2 * (steps$V2 > 0.3)
  weights <- function(data) as.data.frame(summary(infill(data, seed = 1), estimate = FALSE))
  expect_gt(weights(with_random_gaps(steps, columns = "y"))$forest[9], 0.6)
  lines <- weights(with_random_gaps(correlated_rows(1500, 8, 0.9)))
  expect_gt(min(lines$mixture), 0.6)
  expect_equal(lines$mixture + lines$forest, rep(1, 8))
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
