local_methods(plain = method_plain, frame = environment())

test_that("a chain of rules holds on the filled values of every imputation and of new rows", {
  for (seed in 1:3) {
    data <- make_missing(survey_table(seed), 0.3, seed = seed)
    new <- make_missing(survey_table(seed + 10, rows = 50), 0.3, seed = seed)
    new$works <- as.character(new$works)
    fit <- fit_plain(data, m = 2, draws = seed > 1, applies = survey_rules, seed = seed)
    pairs <- list(
      list(completed(fit, 1), data), list(completed(fit, 2), data), list(predict(fit, new, 1), new)
    )
    for (pair in pairs) {
      filled <- pair[[1]]
      expect_false(anyNA(filled[c("age", "works")]))
      expect_identical(!is.na(filled$hours), filled$works == "yes")
      expect_identical(!is.na(filled$overtime), filled$hours %in% 36:200)
      expect_identical(replace(filled, is.na(pair[[2]]), NA), pair[[2]])
    }
  }
})

test_that("an unanswered question counts as evidence on its gate", {
  truth <- survey_table(1, rows = 600)[1:3]
  data <- truth
  data$works[1:200] <- NA
  filled <- completed(fit_cheaply(data, "auto", applies = survey_rules["hours"]))
  expect_gt(mean(filled$works[1:200] == truth$works[1:200]), 0.95)
})

test_that("a contradicted best guess moves to the nearest value that the rule allows", {
  data <- data.frame(age = c(2, 4, 6, 18, 30, NA), wage = c(NA, NA, NA, 5, 9, 7))
  filled <- completed(fit_plain(data, applies = list(wage = ~ age >= 16)))
  expect_identical(filled, transform(data, age = c(2, 4, 6, 18, 30, 18)))
})

test_that("a rule keeps the objects that it names and nothing else, and may read carried columns", {
  make_rule <- function(limit, secret) ~ adult(age, limit)
  adult <- rlang::set_env(function(age, limit) age >= limit, baseenv())
  data <- data.frame(age = c(5, 20, 30, 40), job = c("", "a", "", "a"))
  fit <- fit_plain(data, carry = "age", applies = list(job = make_rule(16, "not for the fit")))
  expect_length(grepRaw("not for the fit", serialize(fit, NULL)), 0)
  expect_identical(completed(fit)$job, c("", "a", "a", "a"))
  expect_identical(predict(fit, data.frame(age = c(5, 50), job = NA))$job, c(NA, "a"))
  expect_identical(predict(fit, data.frame(age = NA, job = c("a", NA)))$job, c("a", NA))
  expect_error(predict(fit, data.frame(job = NA)), 'must have column "age"')
})

test_that("bad rules name the column", {
  data <- survey_table(1, rows = 30)
  with_rules <- function(...) fit_plain(data, applies = list(...))
  expect_error(with_rules(~ age > 1), "`applies` must name")
  expect_error(with_rules(wage = ~ age > 1), '"wage" is none')
  expect_error(with_rules(hours = "works"), 'formula for "hours"')
  expect_error(with_rules(hours = ~ job == 1), '"hours" must name a column')
  expect_error(with_rules(hours = ~ age > unknown_limit), '"hours" failed')
  expect_error(with_rules(hours = ~age), '"hours" must give TRUE or FALSE')
  expect_error(with_rules(hours = ~ works == "no"), '"hours" must be missing where')
  expect_error(with_rules(hours = ~ hours > 1), 'circle.*"hours"')
  expect_error(
    with_rules(age = ~ hours > 1, hours = ~ age > 1, overtime = ~ age > 1),
    'circle.*"age"\\s+and\\s+"hours"\\.'
  )
  data[1, -1] <- list("no", NA, 3)
  expect_error(fit_plain(data, applies = survey_rules), '"overtime" has a value in row 1')
})
