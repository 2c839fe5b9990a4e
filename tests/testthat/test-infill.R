local_methods(plain = method_plain, frame = environment())

test_that("bad arguments name the argument, the rule and the value", {
  expect_error(fit_plain(1:3), "`data` must be a data frame or a matrix")
  expect_error(fit_plain(airquality[0, ]), "at least one row")
  expect_error(fit_plain(airquality[0]), "at least one column")
  expect_error(fit_plain(data.frame(a = NA)), "no column that can be modelled")
  expect_error(fit_plain(data.frame(a = c(1, -Inf))), '"a" must hold finite values, not -Inf')
  expect_error(infill(airquality, "best"), '`method` must be one of.*not "best"')
  expect_error(fit_plain(airquality, m = 0), "`m` must be a whole number")
  expect_error(fit_plain(airquality, draws = NA), "`draws` must be TRUE or FALSE")
  expect_error(fit_plain(airquality, sise = 2), "`sise` is not an argument")
  expect_error(fit_plain(airquality, size = 0), "`size` must be a whole number")
  expect_error(fit_plain(airquality, 1, FALSE, 3), "must be named settings")
  expect_error(fit_plain(airquality, carry = "{x}"), '`carry` must refer.*"\\{x\\}"')
  expect_error(fit_plain(airquality, types = "numeric"), "`types` must name")
  expect_error(fit_plain(airquality, types = c(Day = "text")), 'for "Day", not "text"')
  expect_error(fit_plain(iris, types = c(Species = "numeric")), '"Species" numeric')
})

test_that("errors blame the user's function", {
  blamed <- function(code) rlang::catch_cnd(code, "error")$call[[1]]
  expect_identical(blamed(infill(airquality, "plain", size = 0)), quote(infill))
  expect_identical(blamed(infill(data.frame(a = Inf), "plain")), quote(infill))
  wrapper <- function(data) fit_infill(data, "plain")
  expect_identical(blamed(wrapper(NULL)), quote(wrapper))
})

test_that("a method that cannot draw names one that can, and bad fills are never returned", {
  diverged <- function(table, settings, run) {
    list(fills = list(values = list(0.5, NaN)[colSums(is.na(table$values))[1:2] > 0]))
  }
  local_methods(bad = function() modifyList(method_plain(), list(can_draw = FALSE, fit = diverged)))
  expect_error(infill(airquality, "bad", m = 2), '(?s)best guesses only.*"plain"', perl = TRUE)
  expect_error(infill(airquality, "bad"), "not finite")
  expect_error(infill(data.frame(a = c("u", "v", NA), b = 1:3), "bad"), "categories")
})

test_that("`augment` trains on synthetic rows too, returns the real ones, and refuses to draw", {
  fit <- fit_plain(airquality[1:2], augment = "ctgan", ratio = 0.5, seed = 1, threads = 1)
  expect_length(fit$imputations[[1]]$model[[1]], sum(!is.na(airquality$Ozone)) + 76)
  expect_identical(replace(completed(fit), is.na(airquality[1:2]), NA), airquality[1:2])
  expect_output(print(fit), "synthetic rows from ctgan")
  expect_error(fit_plain(airquality, augment = "ctgan", m = 2), "best guesses only")
  expect_error(fit_plain(airquality, ratio = 2), "needs `augment`")
})

test_that("`i` is required for several imputations", {
  fit <- fit_plain(airquality, m = 2, seed = 1)
  expect_error(completed(fit), "which of the 2 imputations")
  expect_error(predict(fit, airquality, 3), "`i` must be a whole number from 1 to 2")
  expect_identical(completed(fit, 1), completed(fit_plain(airquality, draws = TRUE, seed = 1)))
  skip_if_not_installed("tidyr")
  expect_identical(tidyr::complete(fit, 2), completed(fit, 2))
})

test_that("bounds reach the method on its scale, and bad ones name the column", {
  data <- data.frame(x = c(1.5, 2, 7, NA), day = as.Date("2020-01-05") + c(0, 1, 5, NA), f = "a")
  input <- read_input(data, bounds = list(x = c(0, NA), day = as.Date(c("2020-01-01", NA))))
  expect_equal(input$table$lower[1], -3.5 / sd(data$x, na.rm = TRUE))
  expect_identical(input$table$upper, rep(Inf, 3))
  expect_equal(input$table$lower[2] * input$schema$scale[2] + input$schema$centre[2], 18261.5)
  expect_error(fit_plain(data, bounds = list(x = c(2, 9))), '"x" must include.*row\\s+1')
  expect_error(fit_plain(data, bounds = list(x = c(9, 0))), '"x" must give the lower')
  expect_error(fit_plain(data, bounds = list(x = 0)), 'two numbers.*"x"')
  expect_error(fit_plain(data, bounds = list(day = c(0, 1e5))), 'two dates.*"day"')
  expect_error(fit_plain(data, bounds = list(f = c(0, 1))), '"f" is')
  expect_error(fit_plain(data, bounds = list(y = c(0, 1))), '"y" is none')
})

test_that("imputations on workers equal those of one process, on one thread each", {
  skip_on_cran()
  skip_if_not_installed("future", "1.80.0")
  expected <- fit_cheaply(airquality, "chained", m = 3)
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  withr::local_seed(1)
  stream <- .Random.seed
  expect_identical(fit_cheaply(airquality, "chained", m = 3, threads = 2), expected)
  expect_identical(.Random.seed, stream)
  where <- rlang::set_env(function(item, run) c(Sys.getpid(), run$threads), baseenv())
  seen <- simplify2array(map_on_plan(1:2, where, new_run(threads = 2)))
  expect_length(setdiff(seen[1, ], Sys.getpid()), 2)
  expect_equal(seen[2, ], c(1, 1))
})

test_that("with() analyses each imputation, and sees the caller's variables", {
  skip_if_not_installed("mice")
  fit <- infill(airquality, "chained", m = 2, seed = 1)
  degree <- 2
  analyses <- with(fit, lm(Ozone ~ poly(Temp, degree)))$analyses
  expect_equal(coef(analyses[[2]]), coef(lm(Ozone ~ poly(Temp, degree), completed(fit, 2))))
  expect_error(with(infill(airquality, "chained"), mean(Ozone)), "random draws")
})
