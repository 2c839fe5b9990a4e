# What draws of `wanted` become, in a column that holds `x`.
as_drawn <- function(x, wanted, bounds = NULL) {
  schema <- new_schema(list(x = x), c(x = "numeric"), bounds = list(x = bounds), draws = TRUE)
  decode_values(schema, 1, (wanted - schema$centre) / schema$scale, draws = TRUE)
}

extremes <- function(x, bounds = NULL) as_drawn(x, c(-1e6, 1e6), bounds)

irregular <- sqrt(c(2, 3, 5, 7, 11, 13, 17, 19, 23, 29))

test_that("draws reach further past the observed range the more cells are missing", {
  x <- irregular - 3
  width <- diff(range(x))
  expect_equal(extremes(x), range(x) + c(-0.5, 0.5) * width)
  expect_equal(extremes(c(x, rep(NA, 10))), range(x) + c(-1.5, 1.5) * width)
  expect_equal(extremes(c(x, rep(NA, 500))), range(x) + c(-3, 3) * width)
})

test_that("a long tail reaches further, up to three times as far, and the other side does not", {
  x <- stats::qlnorm(stats::ppoints(500), sdlog = 2.5) - 1
  width <- diff(range(x))
  expect_equal(extremes(x), range(x) + c(-0.5, 1.5) * width)
  expect_equal(extremes(-x), range(-x) + c(-1.5, 0.5) * width)
  normal <- stats::qnorm(stats::ppoints(500))
  expect_equal(extremes(normal), 2 * range(normal))
})

test_that("counts with a thin tail are not codes, but a rating with a rare top is", {
  counts <- rep(c(0:8, 10, 13), c(90, 80, 50, 30, 20, 10, 6, 4, 3, 2, 1))
  expect_identical(as_drawn(counts, c(11.2, 15)), c(11, 15))
  rating <- rep(0:10, c(90, 80, 50, 30, 20, 10, 6, 4, 3, 2, 1))
  expect_identical(as_drawn(rating, 15), 10L)
})

test_that("draws keep a column's sign and the unit interval, but dates have neither", {
  expect_equal(extremes(irregular)[1], sqrt(2) / 10)
  expect_equal(extremes(-irregular)[2], -sqrt(2) / 10)
  expect_identical(extremes(c(0, irregular))[1], 0)
  expect_identical(extremes(c(0, -irregular))[2], 0)
  shares <- irregular / 6
  expect_equal(extremes(shares), c(min(shares) / 10, 1 - (1 - max(shares)) / 10))
  expect_identical(extremes(c(0, shares, 1)), c(0, 1))
  expect_lt(extremes(c(shares, 1 - 2^-53, rep(NA, 50)))[2], 1)
  expect_identical(extremes(c(1, 2, 4, 9, rep(NA, 50)))[1], 1)
  expect_identical(extremes(c(1:12 / 3, rep(NA, 50)))[1], 1 / 3)
  expect_identical(extremes(.Date(c(1, 2, 4, 9))), c(-3, 13))
})

test_that("draws fall on the grid, as the doubles that one would type", {
  expect_identical(as_drawn(c(0.1, 0.2, 0.7, 1.1), c(0.31, 0.58, 1.17)), c(0.3, 0.6, 1.2))
  expect_identical(as_drawn(c(1, 1.5, 2.5, 4, 4.5, 6), c(1.9, 3.4)), c(2, 3.5))
  expect_identical(as_drawn(c(250L, 500L, 1250L, 2000L), c(800, 1400)), c(750L, 1500L))
  expect_identical(as_drawn(seq(1, 41, 2), c(7.9, 44.1)), c(7, 45))
  # Three even numbers are no evidence of steps of two.
  expect_identical(as_drawn(c(2, 6, 12), 7.1), 7)
  expect_equal(as_drawn(irregular, pi), pi)
})

test_that("a grid survives a change of units, and observed values come back bit for bit", {
  withr::local_seed(1)
  for (size in c(8, 60, 5000)) {
    x <- round(stats::rnorm(size, 50, 5), 1)
    changes <- list(
      function(v) v * 2.54, function(v) v / 7 - 100, function(v) (v - mean(x)) / sd(x),
      function(v) v * pi * 1e-30, function(v) v * pi * 1e30, function(v) v + 0.1 + 0.2
    )
    for (change in changes) {
      expect_identical(as_drawn(change(x), change(x + 0.03)), change(x))
      expect_equal(as_drawn(change(x), change(51.234)) / change(51.2), 1)
    }
  }
})

test_that("a column of few codes gets only those, unless a new value is likely", {
  doses <- rep(c(1, 2, 5, 10), 5)
  expect_identical(as_drawn(doses, c(-3, 3.4, 3.6, 8, 40)), c(1, 2, 5, 10, 10))
  expect_identical(as_drawn(doses[1:8], 3.4), 3)
  expect_identical(as_drawn(c(doses, 11:13), 3.4), 3)
  expect_identical(as_drawn(rep(c(1:20, 30), 5), 24), 24)
  expect_identical(extremes(c(0.1, 0.1, NA), c(-5, 5)), c(0.1, 0.1))
})

test_that("bounds replace the inferred limit of the sides that they give", {
  expect_equal(extremes(irregular, c(-Inf, Inf)), c(-1e6, 1e6))
  expect_equal(extremes(irregular, c(-2, NA)), c(-2, extremes(irregular)[2]))
  expect_equal(extremes(irregular, c(NA, 100)), c(sqrt(2) / 10, 100))
  expect_equal(extremes(irregular + 100, c(0, NA))[1], (sqrt(2) + 100) / 10)
  expect_lt(extremes(irregular / 6, c(0, 1))[2], 1)
  doses <- rep(c(5, 10, 25, 50, 100), 4)
  expect_identical(as_drawn(doses, c(0, 36, 500), c(5, 100)), c(5, 25, 100))
  expect_identical(as_drawn(doses, c(0, 36, 500), c(0, 203)), c(5, 35, 200))
})

test_that("synthetic rows say nothing about the support", {
  data <- data.frame(x = c(rep(c(1, 5, 9), 5), 2.5), .synthetic = 1:16 > 15)
  expect_identical(read_input(data, draws = TRUE)$schema$support$codes, list(c(1, 5, 9)))
})

test_that("methods get the support on their own scale", {
  data <- data.frame(
    item = rep(1:5, 4), share = 1:20 / 25, day = .Date(c(1:19, 30)), group = gl(2, 10),
    dose = rep(c(0.1, 1, 10, 100), 5)
  )
  input <- read_input(data, draws = TRUE)
  table <- input$table
  decode <- function(x) x * input$schema$scale + input$schema$centre
  expect_equal(decode(table$lower), c(0.5, 0.02, -13.5, -Inf, 0.05))
  expect_equal(decode(table$upper), c(5.5, 0.98, 44.5, Inf, 145))
  expect_equal(decode(table$support$zero), c(0, 0, NA, NA, 0))
  expect_equal(decode(table$support$one), c(NA, 1, NA, NA, NA))
  expect_equal(table$support$step * input$schema$scale, c(1, 0.04, 1, 0, 0.1))
  expect_identical(table$support$codes[1:2], list(sort(unique(table$values[, 1])), NULL))
  flagged <- first_table(table, list(targets = 1:2))
  expect_identical(flagged$support, Map(c, table$support, no_support(2)))
  expect_identical(read_input(data)$table$support, no_support(5))
})

# Columns of each kind of support, each with a test of its draws.
supported_kinds <- list(
  positive = list(make = function(z) exp(2 * z), holds = function(x, seen) x > 0),
  negative = list(make = function(z) -exp(z), holds = function(x, seen) x < 0),
  amount = list(make = function(z) pmax(z, 0)^2, holds = function(x, seen) x >= 0),
  share = list(make = function(z) stats::plogis(3 * z), holds = function(x, seen) x > 0 & x < 1),
  item = list(make = function(z) c(1, 2, 4, 8)[cut(z, 4)], holds = function(x, seen) x %in% seen),
  halves = list(make = function(z) round(8 * z) / 2, holds = function(x, seen) x %% 0.5 == 0),
  decimals = list(
    make = function(z) round(10 * exp(z) + 1) / 10,
    holds = function(x, seen) x > 0 & x == as.double(sprintf("%.1f", x))
  ),
  rescaled = list(
    make = function(z) round(9 * z) / 7,
    holds = function(x, seen) abs(7 * x - round(7 * x)) < 1e-9
  )
)

expect_in_support <- function(filled, data) {
  for (kind in names(data)) {
    seen <- stats::na.omit(data[[kind]])
    reach <- (0.5 + mean(is.na(data[[kind]])) / mean(!is.na(data[[kind]]))) * diff(range(seen))
    long_tailed <- kind %in% c("positive", "negative", "amount", "decimals")
    if (long_tailed) reach <- 3 * reach
    x <- filled[[kind]]
    expect_true(all(supported_kinds[[kind]]$holds(x, seen)), label = kind)
    expect_lte(max(x - max(seen), min(seen) - x), reach * (1 + 1e-9), label = kind)
  }
}

drawing <- lapply(names(Filter(function(make) make()$can_draw, infill_methods())), list)
for (call in c(drawing, list(list("chained", numeric = "norm")))) {
  test_that(paste(toString(call), "draws keep the support of random tables, in new rows too"), {
    for (seed in 1:4) {
      withr::local_seed(seed)
      common <- stats::rnorm(100)
      kinds <- supported_kinds[(seq_along(supported_kinds) + seed) %% 4 != 0]
      data <- as.data.frame(lapply(kinds, function(kind) {
        replace(kind$make(0.8 * common + 0.6 * stats::rnorm(100)), sample(100, 25), NA)
      }))
      fit <- rlang::inject(fit_cheaply(data, !!!call, m = 2))
      expect_in_support(rbind(completed(fit, 1), completed(fit, 2)), data)
      # A wild predictor must not give a wild draw.
      wild <- data
      wild[[1]] <- rep(c(-999, 9999), 50)
      expect_in_support(predict(fit, wild, 1)[-1], data[-1])
      expect_in_support(predict(fit, data, 2), data)
    }
  })
}

test_that("a bound holds draws that the inferred support would let pass", {
  data <- correlated_rows(300, 2, 0.9)
  data$V1[data$V2 > 0.8] <- NA
  top <- max(data$V1, na.rm = TRUE)
  # The donors of chained's default never pass an observed value.
  calls <- c(setdiff(drawing, list(list("chained"))), list(list("chained", numeric = "norm")))
  for (call in calls) {
    highest <- function(...) {
      fit <- allow_thin(rlang::inject(fit_cheaply(data, !!!call, draws = TRUE, ...)))
      c(max(completed(fit)$V1), max(predict(fit, data)$V1))
    }
    expect_gt(min(highest()), top, label = toString(call))
    expect_lte(max(highest(bounds = list(V1 = c(NA, top)))), top, label = toString(call))
  }
})

test_that("the plug-ins for mice keep the support", {
  withr::local_seed(1)
  x <- stats::rnorm(200)
  y <- round(exp(2 * x + stats::rnorm(200)) + 0.1, 1)
  for (plug_in in list(mice.impute.infill, mice.impute.tdm)) {
    drawn <- plug_in(y, seq_along(y) > 80, cbind(x))
    expect_true(all(supported_kinds$decimals$holds(drawn)))
  }
})

test_that("best guesses keep to the grid and the codes, also after a change of units", {
  withr::local_seed(1)
  a <- rnorm(400)
  truth <- data.frame(
    a = a, halves = round(2 * (10 * a + rnorm(400))) / 2, lots = 250 * round(8 * a + rnorm(400)),
    code = c(1:5, 99)[cut(a + rnorm(400), 6, labels = FALSE)]
  )
  incomplete <- with_random_gaps(truth)
  for (unit in c(1, pi)) {
    fit <- infill(incomplete * unit + unit - 1, seed = 1)
    filled <- rbind(completed(fit), predict(fit, incomplete * unit + unit - 1))
    filled <- (filled - unit + 1) / unit
    expect_equal(filled$halves, round(2 * filled$halves) / 2)
    expect_equal(filled$lots, 250 * round(filled$lots / 250))
    expect_true(all(round(filled$code, 6) %in% c(1:5, 99)))
  }
})

test_that("no best guess falls in a hole, and a smooth column has none", {
  withr::local_seed(1)
  a <- rnorm(400)
  amount <- ifelse(a + rnorm(400) > 0, 500 + rexp(400, 1 / 300), 0)
  filled <- completed(infill(data.frame(a, amount = replace(amount, 1:100, NA)), seed = 1))$amount
  expect_true(all(filled == 0 | filled >= 500))
  expect_gt(cor(filled[1:100], amount[1:100]), 0.2)
  smooth <- list(a = a, b = exp(2 * a), c = runif(400), d = rpois(400, 20))
  expect_identical(lengths(new_schema(smooth, guesses = TRUE)$support$holes), integer(4))
})
