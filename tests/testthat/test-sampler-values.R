# The sampler's draws are values that the column could hold, in about the right shares.

test_that("testicular volumes of mice's boys are positive, and small in infants", {
  skip_if_not_installed("mice")
  drawn <- drawn_rows(allow_thin(fit_draws(mice::boys, m = 10)), "tv")
  expect_gt(min(drawn$tv), 0)
  # mice gives 8.6 over all boys, and 2.2 under the age of two, where none is observed.
  expect_equal(mean(c(drawn$tv, rep(stats::na.omit(mice::boys$tv), 10))), 8.6, tolerance = 0.2)
  expect_lt(mean(drawn$tv[drawn$age < 2]), 4)
})

test_that("the log of ozone keeps every row of airquality", {
  for (method in c("auto", "mixture", "tdm")) {
    tables <- each_completed(fit_draws(airquality, method))
    rows <- vapply(tables, function(table) nobs(lm(log(Ozone) ~ Wind, table)), 0)
    expect_equal(rows, rep(153, 5), label = method)
  }
})

test_that("copper in the pbc trial is positive, with a bound of 0 and without", {
  skip_if_not_installed("survival")
  for (bounds in list(NULL, list(copper = c(0, Inf)))) {
    fit <- allow_thin(fit_draws(survival::pbc[-1], bounds = bounds))
    expect_gt(min(drawn_values(fit, "copper")), 0)
    cox <- survival::coxph(survival::Surv(time, status == 2) ~ log(copper), completed(fit, 1))
    expect_equal(cox$n, nrow(survival::pbc))
  }
})

test_that("an item from 1 to 5 and a column in halves get the values of their scales", {
  withr::local_seed(1)
  a <- rnorm(1000)
  item <- pmin(pmax(round(3 + a + rnorm(1000)), 1), 5)
  data <- data.frame(a, item = hide(item, 0.3), halves = hide(round(6 * a + rnorm(1000)) / 2, 0.3))
  fit <- fit_draws(data)
  drawn <- drawn_values(fit, "item")
  expect_setequal(drawn, 1:5)
  expect_lt(max(abs(proportions(table(drawn)) - proportions(table(item)))), 0.06)
  expect_setequal(drawn_values(fit, "halves") %% 1, c(0, 0.5))
})

test_that("a wild predictor gives no wild draw", {
  withr::local_seed(1)
  x <- rnorm(500, 50, 10)
  y <- hide(x + rnorm(500, 0, 5), 0.3)
  limits <- range(y, na.rm = TRUE)
  wild <- list(
    coded = replace(x, sample(500, 15), -999),
    beside_a_gap = replace(x, which(is.na(y))[1], 9999),
    beside_a_value = replace(x, which(!is.na(y))[1], 9999)
  )
  for (method in c("auto", "forest")) {
    for (kind in names(wild)) {
      fit <- suppressWarnings(fit_draws(data.frame(x = wild[[kind]], y), method))
      drawn <- drawn_values(fit, "y")
      beyond <- max(drawn - limits[2], limits[1] - drawn)
      expect_lt(beyond, 0.5 * diff(limits), label = paste(method, kind))
      # The other rows keep their relation: the truth has a correlation of 0.89.
      expect_gt(cor(drawn, rep(x[is.na(y)], 5)), 0.7, label = paste(method, kind))
    }
  }
})

test_that("draws land on a point mass in the group that holds it, and seldom in the others", {
  truth <- known_joint(1500)
  truth$amount <- 1.37 * truth$amount
  data <- with_random_gaps(truth, 0.3, columns = "amount")
  drawn <- drawn_rows(fit_draws(data), "amount")
  expect_gt(mean(drawn$amount[drawn$group == "a"] == 0), 0.9)
  expect_lt(mean(drawn$amount[drawn$group != "a"] == 0), 0.1)
})

test_that("a column that is mostly zero keeps its shape, its side and its effect", {
  truth <- correlated_rows(5000, 2, 0.6)
  truth$V1 <- pmax(truth$V1 - 1.2, 0)^2
  fit <- fit_draws(with_random_gaps(truth, 0.4, columns = "V1"))
  drawn <- drawn_values(fit, "V1")
  expect_lt(abs(mean(drawn > 0) - mean(truth$V1 > 0)), 0.025)
  expect_gte(min(drawn), 0)
  slope <- coef(lm(V1 ~ V2, truth))[["V2"]]
  expect_equal(mean_coefficient(fit, V1 ~ V2, "V2") / slope, 1, tolerance = 0.2)
})

test_that("a factor of a product does not stick to its point mass", {
  withr::local_seed(1)
  data <- data.frame(x = rexp(2000) * (runif(2000) < 0.5), z = rnorm(2000))
  data$y <- data$x + data$z + data$x * data$z + rnorm(2000)
  data$x[1:600] <- NA
  expect_equal(mean(drawn_values(fit_draws(data), "x") == 0), 0.5, tolerance = 0.2)
})

test_that("bounds truncate draws without piling them up, in a curved column too", {
  data <- curved_example(function(data) data$a^2, 600)
  data$y[which(data$y < 0)] <- NA
  fit <- fit_draws(data, m = 1, bounds = list(y = c(0, Inf)))
  new_rows <- data.frame(a = seq(-0.5, 0.5, length.out = 500), b = 0, y = NA)
  for (drawn in list(drawn_values(fit, "y"), predict(fit, new_rows)$y)) {
    expect_gt(min(drawn), 0)
    expect_lt(max(table(drawn)) / length(drawn), 0.03)
  }
})

test_that("a category that is never seen in one part of a table is taken from the nearest part", {
  withr::local_seed(1)
  data <- data.frame(age = c(runif(300, 0, 2), runif(400, 8, 20)))
  data$height <- 60 * data$age^0.35 + rnorm(700, sd = 3)
  data$stage <- cut(data$age + rnorm(700, sd = 0.7), c(-Inf, 11, 13, 15, Inf), letters[1:4])
  data$stage[1:300] <- NA
  expect_gt(mean(drawn_values(allow_thin(fit_draws(data)), "stage") == "a"), 0.9)
})

test_that("a city stays in its country, whichever of the two is hidden", {
  withr::local_seed(1)
  city <- sample(40, 500, TRUE)
  truth <- data.frame(country = factor(city %% 8), city = factor(city), noise = rnorm(500))
  for (hidden in list("country", "city", c("country", "city"))) {
    data <- truth
    data[1:100, hidden] <- NA
    drawn <- drawn_rows(fit_draws(data), hidden[1])
    country_of_city <- truth$country[match(drawn$city, truth$city)]
    expect_identical(drawn$country, country_of_city, label = toString(hidden))
  }
})
