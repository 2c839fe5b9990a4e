methods <- local_all_methods(environment())

patient_table <- function(rows, prop = 0.2) {
  age <- sample(5:80, rows, TRUE)
  height <- round(rnorm(rows, 1.7, 0.1), 2)
  weight <- round(height^2 * exp(rnorm(rows, 3.2, 0.15)), 1)
  data <- data.frame(
    age, height, weight,
    bmi = weight / height^2, dose = round(weight * runif(rows, 5, 15)),
    status = ifelse(age < 16, "single", sample(c("single", "married", "widowed"), rows, TRUE))
  )
  data$obese <- data$bmi > 28
  data[] <- lapply(data, hide, prop)
  data
}

patient_rules <- list(
  obese ~ bmi > 28, bmi ~ weight / height^2, ~ dose <= 15 * weight + 1,
  ~ age >= 16 | status == "single"
)

expect_patient_rules <- function(filled) {
  expect_equal(filled$bmi, filled$weight / filled$height^2)
  expect_identical(filled$obese, filled$bmi > 28)
  expect_true(all(filled$dose <= 15 * filled$weight + 1))
  expect_true(all(filled$age >= 16 | filled$status == "single"))
}

for (method in methods) {
  test_that(paste(method, "keeps derived columns and conditions, in its fills and in new rows"), {
    withr::local_seed(match(method, methods))
    data <- patient_table(150)
    new <- patient_table(40, 0.4)
    new$status <- factor(new$status, c("widowed", "single", "married"))
    for (draws in unique(c(FALSE, find_method(method)$can_draw))) {
      fit <- fit_cheaply(data, method, draws = draws, rules = patient_rules)
      expect_observed_kept(completed(fit), data)
      expect_patient_rules(completed(fit))
      expect_patient_rules(suppressMessages(predict(fit, new)))
    }
  })
}

test_that("the boys' bmi equals its formula, although it was recorded to two decimals", {
  skip_if_not_installed("mice")
  gaps <- is.na(mice::boys$bmi)
  for (draws in c(FALSE, TRUE)) {
    rule <- bmi ~ wgt / (hgt / 100)^2
    fit <- allow_thin(infill(mice::boys, draws = draws, rules = rule, seed = 1))
    expect_equal(completed(fit)$bmi[gaps], with(completed(fit), wgt / (hgt / 100)^2)[gaps])
  }
})

test_that("a derived column never feeds back, and predicts the other columns", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(1500), b = rnorm(1500))
  data$y <- hide(sin(3 * data$a * data$b) + rnorm(1500, 0, 0.1), 0.3)
  data$a <- hide(data$a, 0.1)
  truth <- sin(3 * data$a * data$b)
  fill <- function(rule) {
    completed(infill(cbind(data, wave = NA), "chained", rules = rule, seed = 1))
  }
  filled <- fill(wave ~ sin(3 * a * b))
  expect_lt(sqrt(mean((filled$y - truth)[is.na(data$y)]^2, na.rm = TRUE)), 0.15)
  expect_identical(fill(wave ~ a - b)$a, filled$a)
})

test_that("an observed derived column decides its missing inputs", {
  withr::local_seed(1)
  truth <- patient_table(100, 0)[c("height", "weight", "bmi")]
  data <- transform(truth, weight = replace(weight, 1:20, NA), height = replace(height, 11:30, NA))
  filled <- completed(infill(data, rules = bmi ~ weight / height^2, seed = 1))
  expect_identical(filled[-(11:20), ], truth[-(11:20), ])
  expect_equal(filled$weight / filled$height^2, truth$bmi)
})

test_that("an equation and a limit that share a gap are kept together", {
  withr::local_seed(1)
  data <- patient_table(300)[c("height", "weight", "bmi", "dose")]
  new <- expand.grid(bmi = 18:32, dose = c(800, 1100, 1300), weight = NA, height = NA)
  new <- rbind(new, data.frame(bmi = 20, dose = NA, weight = NA, height = c(1, 1.3)))
  for (draws in c(FALSE, TRUE)) {
    filled <- predict(infill(data, "mixture", draws = draws, rules = patient_rules[2:3]), new)
    expect_equal(filled$bmi, filled$weight / filled$height^2)
    expect_true(all(filled$dose <= 15 * filled$weight + 1))
  }
})

test_that("a rule may ask for longer stays than any that was observed", {
  withr::local_seed(1)
  data <- planted_table("dates", 400, 0)
  data$long <- data$leave - data$arrive > 4
  data$leave[data$long] <- NA
  data$arrive <- hide(data$arrive, 0.15)
  for (draws in c(FALSE, TRUE)) {
    rule <- ~ long == (leave - arrive > 4)
    filled <- completed(infill(data, "chained", draws = draws, rules = rule, seed = 1))
    stays <- as.numeric(filled$leave - filled$arrive)
    expect_identical(stays > 4, data$long)
    expect_lt(max(stays), 30)
  }
})

test_that("a circle is named by its rules", {
  data <- data.frame(a = c(1, NA, 3), b = c(2, 4, NA))
  expect_error(infill(data, rules = list(a ~ b / 2, b ~ 2 * a)), "a ~ b/2.*b ~ 2 \\* a")
})

test_that("a declared total is shared among items that stay on their scale", {
  withr::local_seed(1)
  data <- data.frame(matrix(sample(5, 600, TRUE), 200))
  data$total <- rowSums(data)
  data[1:3] <- lapply(data[1:3], hide, 0.4)
  for (rule in list(total ~ X1 + X2 + X3, ~ X1 + X2 + X3 == total)) {
    filled <- completed(fit_plain(data, draws = TRUE, rules = rule, relations = FALSE, seed = 1))
    expect_equal(rowSums(filled[1:3]), filled$total, ignore_attr = TRUE)
    expect_true(all(unlist(filled[1:3]) %in% 1:5))
  }
})

test_that("readings under a detection limit get their mean, their spread and their slope", {
  for (seed in 1:3) {
    withr::local_seed(seed)
    a <- rnorm(500)
    truth <- round(exp(0.3 + 0.6 * a + rnorm(500, 0, 0.6)), 2)
    below <- truth < 0.6
    data <- data.frame(a, reading = replace(truth, below, NA), below)
    for (draws in c(FALSE, TRUE)) {
      rule <- ~ below == (reading < 0.6)
      fit <- expect_silent(infill(data, m = if (draws) 20 else 1, rules = rule, seed = 1))
      each <- lapply(seq_len(fit$m), function(i) completed(fit, i)$reading)
      filled <- each[[1]]
      expect_true(all(filled[below] > 0 & filled[below] < 0.6))
      expect_identical(filled, round(filled, 2))
      expect_equal(mean(filled[below]), mean(truth[below]), tolerance = 0.15)
      expect_equal(mean(cov(log(do.call(cbind, each)), a)), cov(log(truth), a), tolerance = 0.06)
      expect_lt(predict(fit, data.frame(a = 2, reading = NA, below = TRUE), 1)$reading, 0.6)
    }
    expect_equal(sd(filled[below]), sd(truth[below]), tolerance = 0.25)
  }
})

test_that("every imputation takes a flagged column for censored", {
  withr::local_seed(1)
  for (replicate in 1:4) {
    z <- rnorm(500)
    y <- exp(z + rnorm(500, 0, 0.5))
    data <- data.frame(z, y = replace(y, y < 0.6, NA), below = y < 0.6, u = log(y) + rnorm(500))
    fit <- infill(data, m = 8, rules = ~ below == (y < 0.6), seed = 1)
    means <- vapply(1:8, function(i) mean(completed(fit, i)$y[data$below]), 0)
    expect_lt(max(abs(means / mean(y[data$below]) - 1)), 0.25)
  }
})

test_that("a power's likelihood is that of the values, under the bootstrap's weights", {
  withr::local_seed(1)
  design <- matrix(1, 500)
  run <- new_run(1, 1, FALSE, draws = TRUE)
  skewed <- exp(rnorm(500))
  weights <- core_fit_censored(design, cbind(skewed, skewed), run)$weights
  centre <- stats::weighted.mean(log(skewed), weights)
  spread <- sqrt(stats::weighted.mean((log(skewed) - centre)^2, weights))
  expected <- sum(weights * stats::dlnorm(skewed, centre, spread, log = TRUE))
  fit <- fit_on_power(0, design, cbind(skewed, skewed), run)
  expect_equal(fit$log_likelihood, expected, tolerance = 1e-5)
})

test_that("a derived column that is only NA takes the class of its formula", {
  withr::local_seed(1)
  data <- patient_table(150)[c("age", "height", "weight")]
  data$seen <- as.Date("2020-01-01") + sample(900, 150)
  data[c("bmi", "band", "word", "due")] <- NA
  fit <- infill(data, "chained", seed = 1, rules = list(
    bmi ~ weight / height^2, band ~ cut(bmi, c(0, 25, Inf)),
    word ~ ifelse(bmi > 25, "high", "low"), due ~ seen + age
  ))
  for (filled in list(completed(fit), predict(fit, data))) {
    expect_identical(filled$band, cut(filled$bmi, c(0, 25, Inf)))
    expect_identical(filled$word, ifelse(filled$bmi > 25, "high", "low"))
    expect_equal(filled$due, filled$seen + filled$age)
  }
})

test_that("the bounds of a derived column move its inputs, and judge no observed cell", {
  withr::local_seed(1)
  data <- patient_table(200)[c("height", "weight", "bmi")]
  new <- data.frame(height = c(1.2, NA, 1, 1), weight = c(NA, 160, NA, 60), bmi = c(NA, NA, 60, NA))
  for (draws in c(FALSE, TRUE)) {
    fit <- infill(data, "chained",
      draws = draws, rules = bmi ~ weight / height^2, bounds = list(bmi = c(10, 45)), seed = 1
    )
    filled <- predict(fit, new[1:3, ])
    expect_equal(filled$bmi, filled$weight / filled$height^2)
    expect_identical(filled$bmi <= 45, c(TRUE, TRUE, FALSE))
    expect_error(predict(fit, new), "row 4.*bmi <= 45")
  }
})

test_that("a derived column stays missing where it does not apply, defined there or not", {
  withr::local_seed(1)
  hours <- rpois(300, 30) * (runif(300) < 0.7)
  income <- round(100 + hours * runif(300, 10, 20))
  for (formula in list(wage ~ income / hours, wage ~ income / (hours + 1))) {
    wage <- replace(eval(formula[[3]]), hours == 0, NA)
    data <- data.frame(lapply(list(hours = hours, income = income, wage = wage), hide, 0.15))
    for (draws in c(FALSE, TRUE)) {
      fit <- infill(data, "chained",
        draws = draws, rules = list(formula, ~ income < 1500), applies = list(wage = ~ hours > 0)
      )
      for (filled in list(completed(fit), predict(fit, data))) {
        expect_equal(filled$wage, replace(eval(formula[[3]], filled), filled$hours == 0, NA))
      }
    }
  }
})

test_that("draws under a limit follow the model's truncated distribution", {
  withr::local_seed(1)
  data <- data.frame(x = c(rnorm(2000), rep(NA, 1500)), other = rnorm(3500), limit = 9)
  data$limit[2001:3500] <- rep(c(1, -1), c(1400, 100))
  fit <- infill(data, draws = TRUE, carry = "limit", rules = ~ x < limit, seed = 1)
  shares <- (pnorm(completed(fit)$x) / pnorm(data$limit))[2001:3500]
  expect_lt(max(abs(quantile(shares, 1:9 / 10) - 1:9 / 10)), 0.05)
  expect_equal(mean(utils::tail(shares, 100)), 0.5, tolerance = 0.2)
})

test_that("a fixed value may be one that is never observed", {
  withr::local_seed(1)
  job <- sample(c("no", "yes"), 200, TRUE)
  data <- data.frame(job, hours = ifelse(job == "no", NA, hide(rpois(200, 35), 0.2)))
  data$sector <- ifelse(job == "no", NA, hide(sample(c("a", "b"), 200, TRUE), 0.2))
  rules <- list(~ (job == "no") == (hours == 0), ~ (job == "no") == (sector == "none"))
  fit <- infill(data, m = 2, rules = rules, seed = 1)
  for (filled in list(completed(fit, 2), predict(fit, data, 1))) {
    expect_identical(filled$hours == 0, job == "no")
    expect_identical(filled$sector == "none", job == "no")
  }
})

test_that("rules, found relations, bounds and skip patterns hold together", {
  withr::local_seed(1)
  data <- planted_table(c("spending", "zeros"), 400, 0)
  data <- data[data$food < 0.6 * data$spent, ]
  data$commute <- ifelse(data$job == "yes", rexp(nrow(data)), NA)
  data[] <- lapply(data, hide, 0.25)
  data$both <- NA
  for (draws in c(FALSE, TRUE)) {
    filled <- completed(suppressMessages(fit_plain(
      data,
      draws = draws, rules = list(~ food < 0.6 * spent, both ~ 2 * commute), seed = 1,
      applies = list(commute = ~ job == "yes"), bounds = list(rent = c(1, Inf))
    )))
    expect_identical(sum(count_broken(filled, c("spending", "zeros"))), 0)
    expect_true(all(filled$food < 0.6 * filled$spent & filled$rent >= 1))
    expect_identical(is.na(filled$commute), filled$job == "no")
    expect_identical(filled$both, 2 * filled$commute)
  }
})

test_that("a saved fit holds its helpers' own variables, and nothing else of their home", {
  home <- new.env(parent = globalenv())
  local(envir = home, {
    limit <- 18
    secret <- "not for the fit"
    settings <- list2env(list(most = 60))
    is_adult <- function(age) if (anyNA(limit)) is_adult(age) else age >= limit
    works <- function(age) is_adult(age)
    is_short <- function(hours) hours < settings$most
    applies <- list(hours = ~ works(age))
    rules <- ~ is_short(hours)
  })
  data <- data.frame(age = c(5, 12, 20, 30, 40, 50), hours = c(NA, NA, 30, NA, 40, 35))
  fit <- fit_plain(data, applies = home$applies, rules = home$rules)
  saved <- serialize(fit, NULL)
  expect_length(grepRaw("not for the fit", saved), 0)
  home$settings$most <- 0
  rm("limit", "is_adult", envir = home)
  new <- data.frame(age = c(17, 18), hours = NA)
  for (copy in list(fit, unserialize(saved))) expect_identical(predict(copy, new)$hours, c(NA, 35))
})

test_that("a rule that cannot be kept is named, with the row", {
  data <- data.frame(a = c(1.5, 2.5, 3.5, NA, 0.5), b = c(2, 3, 4, -1, 6), c = c(1, 2, 3, 4, 0))
  with_rules <- function(...) fit_plain(data, rules = list(...), bounds = list(a = c(0, Inf)))
  expect_error(with_rules(~ a > b), "`~a > b` does not hold in row 1, where a is 1.5, b is 2")
  expect_error(with_rules(b ~ a + 0.5), "row 5")
  expect_error(with_rules(~ a < b), "row 4.*a < b")
  expect_error(with_rules(~ a > c, ~ a < b + 3), "row 4.*contradict.*a > c.*a < b \\+ 3")
  expect_error(with_rules(a ~ b, b ~ c, c ~ a), 'circle.*"a"')
  expect_error(with_rules(a ~ b, a ~ c), '"a" only once')
  fit <- with_rules(~ a > c)
  expect_error(predict(fit, data.frame(a = c(NA, 1), b = 1, c = 2)), "row 2")
})

test_that("bad rules say what is wrong", {
  data <- data.frame(a = c(1.5, 2.5, 3.5, NA, 9), b = c(2, 3, 4, 1, 6), id = letters[1:5])
  with_rules <- function(rules, ...) fit_plain(data, rules = rules, ...)
  expect_error(with_rules("a > 0"), "`rules` must be a list of formulas")
  expect_error(with_rules(~ z > 0), "must name a column")
  expect_error(with_rules(z ~ a), "column on its left")
  expect_error(with_rules(b ~ a, carry = "b"), "not carried")
  expect_error(with_rules(~ a > unknown), "failed")
  expect_error(with_rules(~ a + b), "TRUE or FALSE")
  expect_error(with_rules(b ~ mean(a)), "a value for each of 5 rows")
  expect_error(with_rules(~ b <= 2 * mean(b) - 1), "each row on its own")
  fit <- with_rules(~ id != "{z}" & a > 0, carry = "id")
  expect_error(predict(fit, data[1:2]), 'must have column "id"')
})
