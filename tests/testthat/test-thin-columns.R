local_methods(plain = method_plain, frame = environment())

draw_plain <- function(data, ...) fit_plain(data, m = 2, seed = 1, ...)

related_table <- function(rows) {
  withr::local_seed(rows)
  x <- stats::rnorm(rows)
  y <- x + stats::rnorm(rows, sd = 0.5)
  data.frame(x, y, noise = stats::rnorm(rows), g = gl(4, 1, rows))
}

test_that("one warning names every column with a handful of observed cells, for draws only", {
  data <- related_table(60)
  data$y[-(1:9)] <- NA
  data$noise[-(1:10)] <- NA
  data$g[-1] <- NA
  names(data)[2] <- "{y}"
  warnings <- capture_warnings(draw_plain(data))
  expect_length(warnings, 1)
  expect_match(warnings, '"\\{y\\}" has only 9 observed cells.*"g" has only 1 observed cell\\.')
  expect_no_match(warnings, "noise")
  expect_silent(fit_plain(data))
})

test_that("gaps beyond the range of a related column are named, in short and long tables", {
  for (rows in c(150, 20000)) {
    for (side in c(-1, 1)) {
      data <- related_table(rows)
      data[side * data$x > 0.5, c("y", "noise")] <- NA
      warning <- capture_warnings(draw_plain(data))
      expect_match(warning, '"y" has 100% of its gaps beyond the range of "x"')
      expect_no_match(warning, '"noise" has')
    }
  }
})

test_that("a small part of the gaps may lie outside", {
  data <- related_table(2000)
  data$y[data$x > 1.7 | seq_len(2000) %% 3 == 0] <- NA
  expect_silent(draw_plain(data))
})

test_that("gaps in a level where a column is never observed are named, unless a rule says so", {
  for (rows in c(200, 20000)) {
    data <- related_table(rows)
    data$y[data$g == 2] <- NA
    expect_warning(draw_plain(data), '"y" has 100% of its gaps at levels of "g"')
  }
  expect_silent(draw_plain(data, applies = list(y = ~ g != 2)))
})

test_that("a wide table is checked against its best observed columns", {
  data <- as.data.frame(withr::with_seed(1, matrix(rnorm(100 * 1200), 100)))
  data <- cbind(make_missing(data, 0.1, seed = 1), related_table(100)[1:2])
  data$y[data$x > 0.2] <- NA
  expect_warning(draw_plain(data), '"y" has 100%')
})

test_that("measures of puberty are named in mice's boys", {
  skip_if_not_installed("mice")
  warning <- capture_warnings(draw_plain(mice::boys))
  named <- regmatches(warning, gregexpr('(?<=Column ")\\w+', warning, perl = TRUE))[[1]]
  expect_setequal(named, c("gen", "phb", "tv"))
  expect_silent(draw_plain(mice::nhanes))
})

test_that("ordinary gaps give no warning", {
  expect_silent(draw_plain(airquality))
  if (rlang::is_installed("survival")) expect_silent(draw_plain(survival::pbc))
  for (seed in 1:10) {
    for (mechanism in c("mcar", "mar")) {
      expect_silent(draw_plain(make_missing(iris, 0.3, mechanism, seed = seed)))
    }
  }
})
