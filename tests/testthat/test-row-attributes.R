attributed_table <- function(count = 600) {
  rows <- seq_len(count)
  c(new_table(cbind(rows, withr::with_seed(1, rnorm(count)), deparse.level = 0)), list(
    weights = rows / 10, cluster = (rows - 1L) %/% 6L, time = rows + 0.5, synthetic = rows %% 7 == 0
  ))
}

test_that("a row keeps its attributes through subsets, samples and hold-outs", {
  table <- attributed_table()
  parts <- list(
    table_rows(table, c(9, 2, 2)), training_sample(table, 100, 1), gan_sample(table, 1, 100),
    held_out_rows(hold_out_cells(table, 0.1, 1), 5:50)$table
  )
  for (part in parts) {
    rows <- part$time - 0.5
    expect_lt(length(rows), 200)
    expect_true(all(part$values[, 1] == rows, na.rm = TRUE))
    expect_identical(part[row_attributes], lapply(table[row_attributes], `[`, rows))
  }
})

test_that("a sample takes clusters whole", {
  for (seed in 1:5) {
    expect_setequal(table(training_sample(attributed_table(), 150, seed)$cluster), 6)
  }
})

test_that("a method refuses an attribute that it would ignore, and names one that would not", {
  table <- attributed_table()
  start <- function(name, parts, draws) {
    table[setdiff(row_attributes, parts)] <- NULL
    check_honoured(find_method(name), table, draws, NULL)
  }
  expect_error(start("chained", "weights", TRUE), "weights.*auto")
  expect_error(start("ot", "time", FALSE), "time")
  expect_silent(start("auto", c("weights", "synthetic"), TRUE))
  expect_silent(start("dae", "synthetic", FALSE))
})

test_that("the bootstrap of a forest's draws resamples clusters, not rows", {
  withr::local_seed(1)
  cluster <- rep(1:10, each = 40)
  table <- new_table(cbind(c(rnorm(10)[cluster], rep(NA, 400)), 0))
  spread <- function(table) {
    stats::sd(vapply(1:30, function(seed) {
      run <- new_run(seed, 1, draws = TRUE)
      mean(fit_forest(table, method_forest()$settings(call = NULL), run)$fills$values[[1]])
    }, 0))
  }
  expect_gt(spread(c(table, list(cluster = c(cluster, cluster)))), 2 * spread(table))
})
