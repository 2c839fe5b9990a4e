# The sampler on tables of odd shapes, and what summary() says of its models.

odd_tables <- function() {
  base <- with_random_gaps(chained_example(120))
  withr::local_seed(1)
  list(
    one_number = base["x"],
    one_factor = base["nominal"],
    constant = cbind(base, same = hide(rep(2.5, 120), 0.2), only = hide(gl(1, 120), 0.2)),
    two_rows = data.frame(a = c(1.5, NA), b = c(NA, "u"), c = 1:2),
    one_observed = cbind(base, rare = c(2.5, rep(NA, 119))),
    empty_row = rbind(base, NA),
    no_gaps = chained_example(50),
    all_factors = base[c("binary", "nominal", "ordinal")],
    wide = with_random_gaps(correlated_rows(15, 80, 0.5), 0.15),
    many_levels = data.frame(g = hide(gl(300, 4), 0.1), y = hide(rnorm(1200), 0.1)),
    copies = cbind(base, x2 = base$x, nominal2 = base$nominal)
  )
}

for (method in c("auto", "tdm")) {
  test_that(paste(method, "draws for tables of odd shapes, and for their new rows"), {
    tables <- odd_tables()
    for (kind in names(tables)) {
      data <- tables[[kind]]
      fit <- allow_thin(suppressMessages(fit_cheaply(data, method, m = 2)))
      for (filled in list(completed(fit, 2), predict(fit, data, 1))) {
        expect_false(anyNA(filled), label = kind)
        filled[is.na(data)] <- NA
        expect_equal(filled, data, label = kind)
      }
      expect_output(print(summary(fit)), "a conditional model for each column")
    }
  })
}

test_that("a lone column is drawn from its own distribution", {
  withr::local_seed(1)
  data <- data.frame(x = hide(rexp(2000), 0.4))
  shares <- stats::ecdf(drawn_values(fit_draws(data), "x"))(qexp(1:9 / 10))
  expect_lt(max(abs(shares - 1:9 / 10)), 0.06)
})

test_that("a column is drawn from its copy", {
  truth <- chained_example(400)[c("x", "z", "nominal")]
  truth[c("x2", "nominal2")] <- truth[c("x", "nominal")]
  for (table in each_completed(fit_draws(with_random_gaps(truth)))) {
    expect_lt(sd(table$x - table$x2), 0.05)
    expect_lt(mean(table$nominal != table$nominal2), 0.01)
  }
})

test_that("a table with more columns than rows keeps its common factor and its spread", {
  truth <- correlated_rows(40, 100, 0.7)
  data <- with_random_gaps(truth, 0.15)
  drawn <- as.matrix(completed(allow_thin(fit_draws(data, m = 1))))[is.na(data)]
  hidden <- as.matrix(truth)[is.na(data)]
  expect_gt(cor(drawn, hidden), 0.45)
  expect_equal(sd(drawn) / sd(hidden), 1, tolerance = 0.2)
})

test_that("a factor of 300 levels is drawn from a number that goes with it, and the reverse", {
  withr::local_seed(1)
  g <- gl(300, 8)
  effects <- rnorm(300)
  data <- data.frame(g = hide(g, 0.1), y = hide(effects[g] + rnorm(2400, 0, 0.3), 0.1))
  fit <- fit_draws(data, m = 2)
  for (name in c("g", "y")) {
    drawn <- drawn_rows(fit, name)
    expect_gt(cor(effects[drawn$g], drawn$y), 0.8, label = name)
  }
})

test_that("draws obey skip patterns, in new rows too", {
  data <- with_random_gaps(survey_table(1))
  fit <- allow_thin(fit_draws(data, m = 2, applies = survey_rules))
  for (filled in list(completed(fit, 1), predict(fit, data, 2))) {
    expect_identical(is.na(filled$hours), filled$works == "no")
  }
})

test_that("each kind of conditional has its words", {
  describe <- function(levels = 0, ...) {
    own <- list(
      family = 1, link = 1, curves = 0, source = 1, gives_value = 0, masses = 0, regression = 1,
      response = 0
    )
    settings <- list(sampler = list(conditionals = utils::modifyList(own, list(...))))
    describe_sampler(settings, list(levels = levels, labels = c("a", "b")))
  }
  expect_snapshot(writeLines(c(
    describe(),
    describe(link = 2, curves = 2, source = 2),
    describe(link = 3, source = 3, masses = 1),
    describe(link = 4, source = 4, gives_value = 1),
    describe(link = 5, source = 5, response = 2),
    describe(2, family = 2),
    describe(4, family = 2),
    describe(4, family = 3, source = 3, gives_value = 1),
    describe(300, family = 3, source = 3, gives_value = 1, regression = 0)
  )))
})

test_that("summary() names the models that were chosen, and shows a column's name as text", {
  data <- curved_example(function(data) data$a^2, 1000)
  data$size <- exp(2 * data$b + 0.5 * correlated_rows(1000, 1, 0, seed = 3)$V1)
  names(data)[3] <- "{y} `%s`\n"
  data <- cbind(id = paste("row", 1:1000), data)
  for (method in c("auto", "mixture", "tdm")) {
    result <- summary(suppressMessages(fit_cheaply(data, method, m = 2, carry = "id")))
    models <- rlang::set_names(result$columns$model, result$columns$column)
    expect_match(models[["size"]], "^linear regression on a log scale")
    expect_match(models[[3]], "with non-linear terms")
    expect_match(models[["a"]], "the regression of {y} `%s`\\n", fixed = TRUE)
    expect_output(print(result), "{y}", fixed = TRUE)
  }
})

test_that("the size of auto's forests limits its best guesses, and not its draws", {
  table <- new_table(matrix(0, 50000, 200))
  check <- function(draws) method_auto()$check(table, list(effort = 100), draws, NULL)
  expect_error(check(draws = FALSE), "Storing these forests")
  expect_no_error(check(draws = TRUE))
})
