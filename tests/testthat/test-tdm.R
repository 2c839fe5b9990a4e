curve_table <- function(rows) {
  x <- runif(rows, -2, 2)
  scale(cbind(x = x, square = x^2, wave = sin(2 * x)) + rnorm(3 * rows, sd = 0.05))
}

hidden_error <- function(filled, gappy, truth) {
  mean(abs(filled - truth)[is.na(gappy)])
}

test_that("on a curve, the flow improves on plain transport under both presets", {
  withr::local_seed(1)
  truth <- curve_table(250)
  gappy <- make_missing(truth, 0.15, seed = 1)
  error <- function(...) {
    hidden_error(completed(infill(gappy, ..., seed = 1, threads = 1)), gappy, truth)
  }
  plain <- error("ot")
  expect_lt(error("tdm", preset = "paper", iterations = 4000), plain)
  expect_lt(error("tdm"), plain)
})

test_that("the fast preset moves the mixture's fills towards the truth's distribution", {
  truth <- iris[1:4]
  ratios <- sapply(1:3, function(seed) {
    gappy <- make_missing(truth, 0.3, seed = seed)
    score <- function(method) {
      filled <- completed(infill(gappy, method, seed = seed, threads = 1))
      unlist(score_imputation(filled, gappy, truth)[c("rmse", "energy")])
    }
    score("tdm") / score("mixture")
  })
  expect_lt(mean(ratios["energy", ]), 0.99)
  expect_lt(mean(ratios["rmse", ]), 1.02)
})

test_that("a matching that barely moves leaves the fills of method mixture", {
  gappy <- make_missing(iris, 0.2, seed = 1)
  still <- tdm(gappy, iterations = 1, learning_rate = 1e-9, seed = 1)
  expect_equal(completed(still), completed(infill(gappy, "mixture", seed = 1)), tolerance = 1e-5)
})

test_that("held-out cells stop a harmful move and keep a helpful one", {
  withr::local_seed(2)
  truth <- list(rnorm(3000), rnorm(3000))
  held <- list(truth = truth, table = new_table(matrix(NA_real_, 3000, 2)))
  start <- list(values = lapply(truth, function(x) x + rnorm(3000, sd = 0.3)))
  moved <- list(values = list(truth[[1]], start$values[[2]] + rnorm(3000)))
  kept <- supported_move(start, moved, held)
  expect_gt(kept[1], 0.7)
  expect_lt(kept[2], 0.15)
})

test_that("a label is looked up from its code, and unrelated columns are not linked", {
  withr::local_seed(8)
  code <- sample(20, 400, replace = TRUE)
  truth <- data.frame(code, label = letters[code], noise = rnorm(400), rare = seq_len(400) > 397)
  gappy <- make_missing(truth, 0.2, seed = 1)
  fit <- tdm(gappy, iterations = 50, seed = 1, threads = 1)
  known <- !is.na(gappy$code)
  expect_identical(completed(fit)$label[known], truth$label[known])
  expect_identical(predict(fit, gappy)$label[known], truth$label[known])
  expect_length(fit$imputations[[1]]$model$mixture$recodings, 1)
})

test_that("one thread equals two when the batch is shared between them", {
  withr::local_seed(3)
  gappy <- make_missing(matrix(rnorm(1100 * 6), 1100), 0.2, seed = 1)
  for (cost in c("euclidean", "squared")) {
    fit <- function(threads) {
      tdm(gappy, preset = "paper", iterations = 15, cost = cost, seed = 1, threads = threads)
    }
    expect_identical(fit(1)$imputations, fit(2)$imputations)
  }
})

test_that("a long table is matched in parts, to one result on any threads", {
  truth <- correlated_rows(3000, 3, 0.8)
  gappy <- with_random_gaps(truth, 0.2)
  fit <- function(threads) {
    completed(infill(gappy, "ot", iterations = 2000, batch_size = 64, seed = 1, threads = threads))
  }
  filled <- fit(1)
  expect_identical(fit(2), filled)
  expect_lt(sqrt(mean((as.matrix(filled) - as.matrix(truth))[is.na(gappy)]^2)), 0.8)
})

test_that("new rows are filled alone, and about as well as rows of the fit", {
  withr::local_seed(4)
  truth <- curve_table(400)
  gappy <- make_missing(truth, 0.15, seed = 1)
  new <- 301:400
  for (preset in c("fast", "paper")) {
    fit <- function(rows) {
      tdm(gappy[rows, ], preset = preset, batch_size = 64, seed = 1, threads = 1)
    }
    part <- fit(-new)
    predicted <- predict(part, gappy[new, ])
    expect_identical(predict(part, gappy[rev(new)[1:30], ]), predicted[100:71, ])
    inside <- hidden_error(completed(fit(1:400))[new, ], gappy[new, ], truth[new, ])
    expect_lt(hidden_error(predicted, gappy[new, ], truth[new, ]), 1.4 * inside)
  }
})

test_that("a table too long to match whole is filled from a sample", {
  withr::local_seed(5)
  x <- rnorm(27000)
  truth <- cbind(x, x + rnorm(27000, sd = 0.1))
  gappy <- truth
  gappy[seq(1, 27000, by = 50), 2] <- NA
  matched <- local_rows_given_to("core_match")
  for (preset in c("fast", "paper")) {
    matched$rows <- NULL
    fit <- tdm(gappy, preset = preset, iterations = 20, batch_size = 64, seed = 1)
    expect_true(max(matched$rows) %in% 20000:26000)
    expect_lt(hidden_error(completed(fit), gappy, truth), 0.2)
  }
})

test_that("blocks of rows join into the fills of the whole table", {
  withr::local_seed(6)
  values <- cbind(seq_len(1000), sample(c(NA, 1), 1000, TRUE), sample(c(NA, 1), 1000, TRUE))
  table <- new_table(values, levels = c(0, 0, 4998))
  blocks <- 0
  row_numbers <- function(block, run) {
    blocks <<- blocks + 1
    rows <- lapply(1:3, function(column) block$values[is.na(block$values[, column]), 1])
    list(values = rows, probabilities = list(NULL, NULL, matrix(rows[[3]], 1)))
  }
  run <- replace(new_run(1, 1), "probabilities", TRUE)
  joined <- fill_in_blocks(table, run, row_numbers)
  expect_gt(blocks, 1)
  expect_identical(joined, row_numbers(table))
})

test_that("draws keep the spread, the point mass and the bounds of a column", {
  withr::local_seed(7)
  x <- rnorm(500)
  truth <- data.frame(x, y = x + rnorm(500), amount = pmax(x + rnorm(500), 0))
  gappy <- make_missing(truth, 0.3, seed = 1)
  fit <- tdm(gappy, m = 2, bounds = list(amount = c(0, Inf)), seed = 1, threads = 1)
  drawn <- completed(fit, 2)
  expect_false(identical(drawn, completed(fit, 1)))
  expect_equal(sd(drawn$y[is.na(gappy$y)]), sd(truth$y), tolerance = 0.2)
  amounts <- drawn$amount[is.na(gappy$amount)]
  expect_gte(min(amounts), 0)
  expect_gt(mean(amounts == 0), 0.3)
})

test_that("each setting has an effect", {
  fill <- function(...) {
    settings <- utils::modifyList(list(iterations = 10), list(...))
    completed(rlang::inject(tdm(scale(airquality), !!!settings, seed = 1, threads = 1)))
  }
  changes <- list(
    iterations = 11, batch_size = 8, blocks = 1, width = 5, learning_rate = 0.02, cost = "squared"
  )
  for (preset in c("fast", "paper")) {
    usual <- fill(preset = preset)
    for (name in names(changes)) {
      expect_false(identical(rlang::inject(fill(preset = preset, !!!changes[name])), usual))
    }
  }
})

test_that("bad settings and sizes are refused by name", {
  expect_error(tdm(airquality, preset = "slow"), "`preset` must be one of")
  expect_error(tdm(airquality, iterations = 0), "`iterations` must be a whole number.*not 0")
  expect_error(tdm(airquality, learning_rate = -1), "`learning_rate` must be a number above 0")
  expect_error(tdm(airquality, solver = "sinkhorn"), "`solver` must be one of")
  expect_error(tdm(airquality, iteration = 5), "`iteration` is not an argument")
  expect_error(infill(airquality, "ot", solver = "sinkhorn", cost = "euclidean"), "`cost` must be")
  expect_error(infill(airquality, "ot", m = 2), "best guesses only")
  wide <- matrix(seq_len(5 * 600) + 0.5, 5)
  expect_error(tdm(wide, preset = "paper"), "at most 20 million parameters")
})
