# The sampler on encoded tables: row terms, threads, instruction sets and stored bytes.

# The tuned `settings` and the `chains` of an encoded table.
sample_table <- function(table, chains = 5) {
  run <- new_run(seed = 1, threads = 1, draws = TRUE)
  settings <- tune_sampler(table, list(), run)
  list(settings = settings, chains = draw_imputations(table, settings, run, seq_len(chains)))
}

sampled_fills <- function(table, column) {
  unlist(lapply(sample_table(table)$chains, function(chain) chain$fills$values[[column]]))
}

# A table whose columns need curves, donors, a point mass and each family of regression.
varied_example <- function(rows) {
  data <- chained_example(rows)
  data$curved <- data$x^2 + 0.3 * data$z
  data$amount <- pmax(data$y, 0)^2
  with_random_gaps(data)
}

test_that("row weights reach the regressions and the donors", {
  withr::local_seed(1)
  x <- rnorm(2000)
  # Two halves with opposite effects, which nothing in the table tells apart.
  side <- rep(c(1, -1), 1000)
  gaps <- 1:400
  numbers <- new_table(cbind(x, replace(side * x + rnorm(2000, 0, 0.3), gaps, NA)))
  classes <- new_table(cbind(x, replace(2 * side * x + rlogis(2000) > 0, gaps, NA)), c(0, 2))
  for (favoured in c(1, -1)) {
    numbers$weights <- classes$weights <- ifelse(side == favoured, 1.99, 0.01)
    errors <- sampled_fills(numbers, 2) - favoured * x[gaps]
    expect_lt(stats::mad(errors), 0.45)
    expect_gt(favoured * cor(sampled_fills(classes, 2), rep(x[gaps], 5)), 0.4)
  }
})

test_that("offsets add to the linear predictor of a number and of a category", {
  withr::local_seed(1)
  x <- rnorm(2000)
  offset <- rnorm(2000)
  gaps <- 1:400
  y <- as.vector(scale(x + offset + rnorm(2000, 0, 0.3)))
  numbers <- new_table(cbind(x, replace(y, gaps, NA)))
  numbers$offsets <- cbind(0, offset / sqrt(2.09))
  # Without the offsets, the error would be 1.
  expect_lt(sd(sampled_fills(numbers, 2) - y[gaps]), 0.4)

  classes <- new_table(cbind(x, replace(x + 3 * offset + rlogis(2000) > 0, gaps, NA)), c(0, 2))
  classes$offsets <- cbind(0, 3 * offset)
  expect_gt(cor(sampled_fills(classes, 2), rep(offset[gaps], 5)), 0.5)
})

test_that("row terms of the wrong size are refused", {
  table <- new_table(cbind(c(NA, sin(2:30)), cos(1:30)))
  expect_error(sample_table(c(table, list(weights = c(1, 2)))), "do not match")
  expect_error(sample_table(c(table, list(offsets = matrix(0, 30, 1)))), "do not match")
})

test_that("threads change neither the specification, the draws nor those of new rows", {
  data <- varied_example(5000)
  results <- lapply(1:2, function(threads) {
    fit <- infill(data, m = 3, seed = 1, threads = threads)
    list(fit$settings, each_completed(fit), predict(fit, data, 2, threads = threads))
  })
  expect_identical(results[[1]], results[[2]])
})

test_that("each instruction set gives sound draws", {
  truth <- chained_example(1500)
  data <- with_random_gaps(truth)
  filled <- under_each_instruction_set(function(data) {
    completed(infill(data, draws = TRUE, seed = 1, threads = 1))
  }, data)
  relations <- function(table) stats::cor(data.matrix(table))
  for (set in names(filled)) {
    expect_lt(max(abs(relations(filled[[set]]) - relations(truth))), 0.07, label = set)
    expect_equal(sigma(lm(y ~ x, filled[[set]])), 0.5, tolerance = 0.1, label = set)
  }
})

test_that("a cut or altered specification or model gives an error or fills, never a crash", {
  withr::local_seed(1)
  table <- read_input(varied_example(150), draws = TRUE)$table
  sampled <- sample_table(table, chains = 1)
  intact <- list(specification = sampled$settings$sampler$stored, model = sampled$chains[[1]]$model)
  run <- new_run(seed = 1, threads = 1, draws = TRUE)
  fill <- function(part, bytes) {
    stored <- replace(intact, part, list(bytes))
    unlist(core_draw_new_rows(stored$specification, stored$model, table, run)$values)
  }
  is_sound <- function(part, bytes) {
    tryCatch(
      length(fill(part, bytes)) == sum(is.na(table$values)),
      error = function(error) grepl("damaged", conditionMessage(error))
    )
  }
  for (part in names(intact)) {
    bytes <- intact[[part]]
    for (size in c(0, 8, 200, length(bytes) %/% 2, length(bytes) - 8)) {
      expect_error(fill(part, bytes[seq_len(size)]), "damaged")
    }
    places <- sample(length(bytes), 300)
    sound <- vapply(places, function(at) is_sound(part, replace(bytes, at, as.raw(255))), NA)
    expect_identical(places[!sound], integer(), label = part)
  }
  other <- new_table(table$values[, 1:2])
  expect_error(core_draw_new_rows(intact$specification, intact$model, other, run), "damaged")
})
