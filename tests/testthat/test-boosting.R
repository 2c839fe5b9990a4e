# A number and a category that step with two of many columns, which mixtures blur.
stepped_rows <- function(rows = 1500) {
  withr::local_seed(1)
  data <- as.data.frame(matrix(runif(rows * 8), rows))
  data$y <- 2 * (data$V1 > 0.5) + (data$V2 > 0.3) + rnorm(rows, sd = 0.1)
  data$kind <- factor((data$V3 > 0.3) + (data$V4 > 0.6))
  data
}

boost_mixture <- function(incomplete) {
  run <- replace(new_run(1), "probabilities", TRUE)
  held <- hold_out_for_stacking(read_input(incomplete)$table, run)
  pilot <- method_mixture()$pilot(held, 1, run)
  boosted <- fit_boosting(method_mixture(), pilot, held, run)
  error <- function(fills, column) {
    mean((judged_part(fills, held, column) - judged_truth(held, column))^2)
  }
  function(column) error(boosted$fills, column) / error(pilot$fills, column)
}

test_that("boosting mends what mixtures blur, and leaves noise alone", {
  ratio <- boost_mixture(with_random_gaps(stepped_rows(), 0.05))
  expect_lt(ratio(9), 0.9)
  expect_lt(ratio(10), 0.8)
  expect_lt(abs(ratio(8) - 1), 0.03)
})

test_that("gaps in other columns inform a fill where they depend on its value", {
  withr::local_seed(1)
  values <- matrix(rnorm(2000 * 9), 2000)
  values[, -1][runif(2000 * 8) < plogis(values[, 1] - 1)] <- NA
  expect_lt(boost_mixture(as.data.frame(values))(1), 0.7)
})

test_that("a guess for an observed cell has not seen it", {
  withr::local_seed(1)
  noise <- data.frame(matrix(rnorm(200 * 12), 200), code = rpois(200, 2), kind = gl(3, 1, 200))
  table <- read_input(with_random_gaps(noise, 0.1))$table
  run <- new_run(1)
  seen <- function(column) stats::na.omit(table$values[, column])
  for (encoding in c("raw", "contrasts", "codes")) {
    trained <- train_mixtures(table, list(new_candidate(1, encoding, 0.1)), run)
    guesses <- core_guess_observed_cells(
      trained$mixtures, matrix(1, 14), trained$influences, table, run
    )
    # A fit to these very cells would correlate by about 0.25.
    expect_lt(cor(unlist(guesses$values[1:13]), unlist(lapply(1:13, seen))), 0.12)
    expect_lt(mean(guesses$values[[14]] == seen(14)), 0.45)
  }
})

test_that("with one Gaussian, that guess is the regression without the row", {
  values <- as.matrix(correlated_rows(60, 4, 0.7))
  table <- new_table(values)
  candidate <- utils::modifyList(new_candidate(1, "raw", 1e-3), list(degrees = 1e3, steps = 3))
  run <- new_run(1)
  trained <- train_mixtures(table, list(candidate), run)
  guesses <- core_guess_observed_cells(
    trained$mixtures, matrix(1, 4), trained$influences, table, run
  )
  left_out <- rstandard(lm(values[, 1] ~ values[, -1]), type = "predictive")
  expect_equal(values[, 1] - guesses$values[[1]], left_out, tolerance = 0.01, ignore_attr = TRUE)
})

test_that("a boosted fit is the same on any threads, and fills each new row on its own", {
  incomplete <- with_random_gaps(stepped_rows(800), 0.2)
  fit <- infill(incomplete, seed = 1, threads = 1)
  expect_type(fit$imputations[[1]]$model$boosted, "list")
  expect_identical(infill(incomplete, seed = 1, threads = 2)$imputations, fit$imputations)
  filled <- predict(fit, incomplete)
  expect_equal(filled, completed(fit))
  expect_equal(predict(fit, incomplete[20:3, ]), filled[20:3, ])
})

test_that("a gap in a column that had none misleads no tree", {
  truth <- stepped_rows()
  fit <- infill(truth, seed = 1)
  fills <- predict(fit, transform(truth, y = NA, V2 = NA))$y
  expect_lt(abs(mean(fills - truth$y)), 0.25)
})

test_that("damaged trees give an error or fills", {
  incomplete <- with_random_gaps(stepped_rows(800), 0.2)
  fit <- infill(incomplete, seed = 1)
  withr::local_seed(1)
  outcomes <- damage_outcomes(fit$imputations[[1]]$model["boosted"], function(part) {
    fit$imputations[[1]]$model["boosted"] <- part
    predict(fit, head(incomplete, 30))
  }, 200, stored = TRUE)
  expect_match(stats::na.omit(outcomes), "damaged|not finite")
})
