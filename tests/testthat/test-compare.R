compare_once <- function(data, methods, ..., repeats = 1, seed = 1, threads = 1) {
  compare_imputers(data, methods, ..., repeats = repeats, seed = seed, threads = threads)
}

scores_of <- function(result, rows = TRUE) {
  as.list(result[rows, intersect(c("mae", "pfc", "energy", "accuracy", "cells"), names(result))])
}

# Fills with means, and keeps each table it is given in `seen$tables`.
spy_on <- function(seen) {
  function(data) {
    seen$tables <- c(seen$tables, list(data))
    fill_centres(data)
  }
}

test_that("the grid has a row for each run, scored on the newly hidden cells alone", {
  seen <- new.env()
  result <- compare_once(
    airquality, list("mean", spy = spy_on(seen)),
    prop = c(0.1, 0.4), mechanism = c("mcar", "MNAR-quantile"), repeats = 2
  )
  expect_equal(nrow(unique(result[c("method", "mechanism", "prop", "repetition")])), 16)
  expect_length(unique(seen$tables), 8)
  spied <- result$method == "spy"
  expect_equal(scores_of(result, spied), scores_of(result, !spied))
  for (run in 1:8) {
    gappy <- seen$tables[[run]]
    expect_equal(result$cells[spied][run], sum(is.na(gappy)) - sum(is.na(airquality)))
    expect_equal(
      result$mae[spied][run], score_imputation(fill_centres(gappy), gappy, airquality)$mae
    )
  }
})

test_that("a run depends on the seed, and not on the rest of the grid or on R's stream", {
  noisy <- function(data) replace(data, is.na(data), stats::rnorm(sum(is.na(data))))
  withr::local_seed(1)
  stream <- .Random.seed
  whole <- compare_once(trees, list("mean", noisy), mechanism = c("mcar", "mar"), repeats = 2)
  expect_identical(.Random.seed, stream)
  withr::local_seed(2, .rng_kind = "L'Ecuyer-CMRG")
  expect_identical(scores_of(compare_once(trees, noisy, mechanism = "mar")), scores_of(whole, 6))
  expect_false(compare_once(trees, noisy, mechanism = "mar", seed = 2)$mae == whole$mae[6])
})

test_that("settings reach a method", {
  by_hand <- function(data) completed(infill(data, "forest", trees = 1, sweeps = 2))
  result <- compare_once(iris, list(few = list("forest", trees = 1, sweeps = 2), by_hand, "forest"))
  expect_identical(scores_of(result, 1), scores_of(result, 2))
  expect_false(result$mae[1] == result$mae[3])
})

test_that("every class of column, and a matrix, can be compared", {
  for (seed in 1:5) {
    data <- random_table(seed, kinds = sample(names(column_makers())))
    result <- compare_once(data, c("mean", "chained"), outcome = "character", folds = 2)
    expect_equal(result$message, rep(NA_character_, 2))
    expect_false(anyNA(result[c("mae", "pfc", "wasserstein", "accuracy")]))
  }
  numbers <- compare_once(unname(as.matrix(trees)), "mean", outcome = 3)
  expect_equal(numbers$r_squared, compare_once(trees, "mean", outcome = "Volume")$r_squared)
})

for (peer in setdiff(names(peer_imputers()), "mean")) {
  test_that(paste(peer, "beats the mean in silence, whatever the names"), {
    skip_on_cran()
    skip_if_not_installed(peer_imputers()[[peer]]$package, peer_imputers()[[peer]]$version)
    data <- iris[seq(1, 150, by = 2), ]
    names(data) <- c("sepal length", "{x} ~ `y`", "1", "1", "if")
    levels(data[[5]]) <- c("a b", "a.b", "stop('x')")
    data[1, ] <- NA
    expect_silent(result <- compare_once(data, c("mean", peer)))
    expect_equal(result$message, rep(NA_character_, 2))
    expect_lt(result$rmse[2], 0.9 * result$rmse[1])
    expect_lt(result$pfc[2], result$pfc[1])
  })
}

test_that("a table that crashes Amelia costs only its row", {
  skip_on_cran()
  skip_if_not_installed("Amelia")
  skip_if_not_installed("callr")
  x <- withr::with_seed(1, matrix(stats::rnorm(60 * 3), 60))
  data <- data.frame(x, a = x[, 1] + x[, 2], b = x[, 1] - x[, 3], c = 2 * x[, 2] + x[, 3])
  expect_equal(is.na(compare_once(data, c("Amelia", "mean"), prop = 0.3)$message), c(FALSE, TRUE))
})

test_that("several imputations are pooled by mean and mode", {
  make <- function(x, f) data.frame(x = c(1, x), f = factor(c("a", f), c("a", "b", "c")))
  pooled <- pool_fills(make(NA, NA), list(make(2, "c"), make(3, "b"), make(7, "b")))
  expect_equal(pooled, make(4, "b"))
})

test_that("a failing method gets a row with its message, and the run goes on", {
  methods <- list(
    stops = function(data) stop("no {luck}"), idle = identity, short = utils::head,
    loud = function(data) {
      print("text")
      message("news")
      warning("careful")
      fill_centres(data)
    }
  )
  expect_silent(result <- compare_once(trees, methods))
  expect_equal(result$message[c(1, 4)], c("no {luck}", NA))
  expect_match(result$message[2], "unfilled.*Girth")
  expect_match(result$message[3], "31 rows and 3 columns")
  expect_equal(result$warning, c(NA, NA, NA, "careful"))
  expect_equal(is.na(result$mae), c(TRUE, TRUE, TRUE, FALSE))
  expect_equal(summary(result)$failed, c(1, 1, 1, 0))

  result <- compare_once(trees, "mean", outcome = 3, learner = function(x, y, new_x) 1)
  expect_match(result$message, "must predict each")
  expect_false(is.na(result$mae))
})

test_that("no method sees the outcome, a carried column or an identifier", {
  seen <- new.env()
  data <- cbind(iris, id = paste0("row", 1:150))
  data$Species[1:10] <- NA
  result <- compare_once(data, spy_on(seen), outcome = "Species", carry = 1, folds = 3)
  expect_equal(unique(lapply(seen$tables, names)), list(names(iris)[2:4]))
  expect_length(seen$tables, 4)
  expect_gt(result$accuracy, 0.75)
})

test_that("nothing of a test row reaches the model of its fold", {
  training_sets <- function(data, ...) {
    sets <- list()
    compare_once(data, "mean", outcome = "Volume", ..., learner = function(x, y, new_x) {
      sets <<- c(sets, list(list(x, y)))
      numeric(nrow(new_x))
    })
    sets
  }
  changed <- trees
  changed[7, ] <- 1000
  unmoved <- function(...) {
    sum(mapply(identical, training_sets(trees, ...), training_sets(changed, ...)))
  }
  expect_equal(unmoved(), 1)
  expect_equal(unmoved(refill = FALSE), 0)
})

test_that("the learners find a signal, and none in noise", {
  withr::local_seed(1)
  data <- data.frame(matrix(stats::rnorm(200 * 40), 200), noise = gl(2, 100))
  for (learner in c("linear", if (rlang::is_installed("e1071")) "svm")) {
    score <- function(...) compare_once(..., "mean", prop = 0.02, learner = learner)
    expect_lt(score(data, outcome = "noise")$accuracy, 0.62)
    expect_gt(score(iris, outcome = "Species")$accuracy, 0.9)
    expect_gt(score(iris, outcome = "Petal.Length")$r_squared, 0.9)
  }
})

test_that("the ridge solution is that of the normal equations, for long and wide tables", {
  withr::local_seed(1)
  for (width in c(1, 7, 13, 30)) {
    x <- matrix(stats::rnorm(13 * width), 13)
    b <- matrix(stats::rnorm(width * 3), width)
    expect_equal(solve_ridge(x, b), solve(crossprod(x) + diag(width), b))
  }
})

test_that("bad input is refused before any work, with the way out", {
  refuses <- function(pattern, ..., data = iris) expect_error(compare_imputers(data, ...), pattern)
  refuses("not \"mise\".*Peers.*function", "mise")
  refuses("`methods` must be", list())
  refuses("`methods` must be", list(1))
  refuses("`methods` must be", list(list("tdm", "paper")))
  refuses("distinct labels", list("tdm", list("tdm", preset = "paper")))
  refuses("`tres` is not", list(list("forest", tres = 5)))
  refuses("`prop` must be above 0 and below 1, not 0", prop = c(0.1, 0))
  refuses("`mechanism` must be one of", mechanism = c("mar", "random"))
  refuses("`repeats`", repeats = 0)
  refuses("`outcome`.*\"species\"", outcome = "species")
  refuses("exactly one column", outcome = 1:2)
  refuses("one value only", outcome = 5, data = iris[1:50, ])
  refuses("`folds`", outcome = 5, folds = 151)
  refuses("`learner`", outcome = 5, learner = "tree")
  refuses("synthetic", data = cbind(iris, .synthetic = c(TRUE, FALSE)))
  expect_error(
    check_available("absent.peer", NULL, "peer", "leave it out", NULL),
    "install.packages(\"absent.peer\")", fixed = TRUE
  )
})

test_that("the plot ranks the methods, and names those that failed", {
  result <- compare_once(iris, list("mean", idle = identity, "mixture"), repeats = 2)
  picture <- plot(result)
  expect_equal(levels(picture$data$method), c("idle", "mean", "mixture"))
  expect_match(picture$labels$caption, "idle (2 of 2)", fixed = TRUE)
  expect_equal(nrow(ggplot2::layer_data(picture, 1)), 2 * 2 * 4)
  expect_setequal(ggplot2::layer_data(plot(result, "mae"), 2)$x, summary(result)$mae[-2])
  expect_error(plot(result, "accuracy"), "`scores` must be one of")
  expect_error(plot(result[result$method == "idle", ]), "no score to plot")
  expect_error(plot(result["mae"]), "must keep the columns")
})
