# Each fixture holds fits that an earlier version saved: see tools/save-fixtures.R.
fixtures <- list.files(test_path("fixtures"), "^format-", full.names = TRUE)

test_that("the current format has a fixture, with every method in it", {
  saved <- readRDS(test_path("fixtures", sprintf("format-%d.rds", fit_format)))
  expect_setequal(vapply(saved$fits, `[[`, "", "method"), names(infill_methods()))
})

test_that("saved fits give the tables and the predictions that they gave when saved", {
  for (saved in lapply(fixtures, readRDS)) {
    for (kind in names(saved$fits)) {
      fit <- saved$fits[[kind]]
      expect_identical(completed(fit, 1), saved$completed[[kind]], label = kind)
      expect_output(print(summary(fit, estimate = FALSE)), fit$method)
      predicted <- suppressMessages(predict(fit, saved$new_rows, 1))
      expect_false(anyNA(predicted), label = kind)
      # Rounding differs between processors, which can send a random draw elsewhere.
      if (fit$draws) next
      expect_equal(predicted, saved$predicted[[kind]], tolerance = 1e-4, label = kind)
    }
  }
})

test_that("saved synthesizers make the rows that they made when saved", {
  for (saved in lapply(fixtures, readRDS)) {
    for (kind in names(saved$synthesizers)) {
      rows <- synthesize(saved$synthesizers[[kind]], 200, seed = 1)
      expect_equal(rows$y, saved$synthesized[[kind]]$y, tolerance = 0.05, label = kind)
    }
  }
})
