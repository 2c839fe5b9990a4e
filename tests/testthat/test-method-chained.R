truth <- chained_example(600)
gapped <- with_random_gaps(truth)
fit <- infill(gapped, "chained", seed = 1)

test_that("best guesses come close to the conditional mean", {
  normal <- with_random_gaps(truth[c("x", "y", "z")], 0.3)
  filled <- completed(infill(normal, "chained", seed = 1))
  expected <- ifelse(is.na(normal$x), 0, normal$x)
  expect_lt(sqrt(mean((filled$y - expected)[is.na(normal$y)]^2)), 0.1)
  expect_gt(mean((completed(fit)$binary == truth$binary)[is.na(gapped$binary)]), 0.68)
})

test_that("predict() repeats the fit's fills, row by row, and fills columns that had no gap", {
  expect_identical(predict(fit, gapped), completed(fit))
  row <- which.max(rowSums(is.na(gapped)))
  expect_equal(predict(fit, gapped[row, ]), completed(fit)[row, ])
  whole <- infill(truth, "chained", seed = 1)
  expect_gt(cor(predict(whole, transform(truth, y = NA))$y, truth$y), 0.85)
})

test_that("probabilities are calibrated probabilities whose largest is the fill", {
  run <- new_run(seed = 1)
  run$probabilities <- TRUE
  method <- method_chained()
  fills <- method$fit(read_input(gapped)$table, method$settings(call = NULL), run)$fills
  probabilities <- fills$probabilities[[5]]
  expect_equal(colSums(probabilities), rep(1, sum(is.na(gapped$nominal))), tolerance = 1e-5)
  expect_equal(max.col(t(probabilities), "first") - 1, fills$values[[5]])
  right <- fills$values[[5]] + 1 == as.integer(truth$nominal)[is.na(gapped$nominal)]
  expect_lt(abs(mean(apply(probabilities, 2, max)) - mean(right)), 0.1)
})

test_that("draws keep the spread and the bounds, for new rows too", {
  table <- data.frame(x = truth$x, y = truth$y - min(truth$y))
  lacking <- with_random_gaps(table, 0.5, columns = "y")
  new_rows <- data.frame(x = c(rep(-4, 200), truth$x), y = NA)
  for (numeric in c("pmm", "norm")) {
    draws <- infill(lacking, "chained",
      m = 2, numeric = numeric, bounds = list(y = c(0, Inf)), seed = 1
    )
    expect_equal(sd(completed(draws, 2)$y - table$x), 0.5, tolerance = 0.15)
    predicted <- predict(draws, new_rows, 2)$y
    expect_equal(sd(predicted[-(1:200)] - table$x), 0.5, tolerance = 0.15)
    expect_true(all(predicted >= 0))
    expect_lt(mean(predicted[1:200] == 0), 0.5)
  }
})

test_that("one thread equals two, and an imputation does not depend on how many there are", {
  one <- infill(gapped, "chained", m = 3, seed = 1, threads = 1)$imputations
  expect_identical(infill(gapped, "chained", m = 3, seed = 1, threads = 2)$imputations, one)
  expect_identical(infill(gapped, "chained", draws = TRUE, seed = 1)$imputations[[1]], one[[1]])
})

test_that("a long table is learnt from a sample that holds its sparse columns", {
  long <- chained_example(30000)[c("x", "y", "z")]
  long$y[-(1:50)] <- NA
  long$z[-1] <- NA
  learnt <- local_rows_given_to("core_fit_chained")
  filled <- completed(infill(long, "chained", seed = 1))
  expect_lt(learnt$rows, nrow(long))
  expect_gt(cor(filled$y, long$x), 0.95)
  expect_identical(unique(filled$z), long$z[1])
})

test_that("tiny, wide and one-column tables are filled", {
  wide <- with_random_gaps(withr::with_seed(1, as.data.frame(matrix(rnorm(8 * 40), 8))), 0.1)
  tables <- list(gapped["y"], gapped["nominal"], wide, truth[c(1, NA), ], truth[c(1, 2, NA), ])
  for (table in tables) {
    for (draws in c(FALSE, TRUE)) {
      fit <- allow_thin(suppressMessages(infill(table, "chained", draws = draws, seed = 1)))
      expect_false(anyNA(completed(fit)))
    }
  }
})

test_that("bad settings are named", {
  expect_error(infill(gapped, "chained", sweeps = 0), "`sweeps` must be a whole number")
  expect_error(infill(gapped, "chained", numeric = "cart"), "`numeric` must be one of")
})
