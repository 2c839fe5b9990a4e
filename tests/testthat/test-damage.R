gappy <- make_missing(iris[c(1:150, 1:50), ], 0.15, seed = 1)
fixtures <- lapply(list.files(test_path("fixtures"), "^format-", full.names = TRUE), readRDS)

# A crash or a hang would end the run, so these tests check what is left: the errors are clear.
expect_damage_survived <- function(x, use) {
  outcomes <- damage_outcomes(x, use, 20, stored = TRUE)
  errors <- outcomes[!is.na(outcomes)]
  expect_identical(grep("damaged|not finite", errors, value = TRUE, invert = TRUE), character())
  c(errors, stats::na.omit(damage_outcomes(x, use, 10, stored = FALSE)))
}

test_that("a fit of any format with damaged bytes or parts gives an error or fills", {
  withr::local_seed(1)
  for (saved in fixtures) {
    for (kind in names(Filter(Negate(has_lost_models), saved$fits))) {
      fill <- function(fit) predict(fit, saved$new_rows, 1, threads = 1)
      errors <- expect_damage_survived(saved$fits[[kind]], fill)
      expect_match(errors, "damaged", all = FALSE, label = kind)
    }
  }
})

test_that("so does a fit with groups of columns, or with rules", {
  withr::local_seed(1)
  wide <- make_missing(as.data.frame(matrix(rnorm(40 * 70), 40)), 0.1)
  survey <- make_missing(survey_table(1, rows = 100), 0.1)
  fits <- list(
    infill(wide, "mixture", components = 1, effort = 0),
    infill(survey, "chained", applies = survey_rules)
  )
  for (fit in fits) {
    errors <- expect_damage_survived(fit, function(broken) predict(broken, head(fit$data, 10)))
    expect_match(errors, "damaged", all = FALSE)
  }
})

test_that("so does a fit whose relations, rules or their regressions are damaged", {
  withr::local_seed(1)
  data <- planted_table(c("total", "one_hot", "dates", "nesting", "zeros", "cuts"), 250, 0.15)
  rules <- list(twice ~ 2 * other, ~ hours < 70)
  for (draws in c(FALSE, TRUE)) {
    fit <- infill(cbind(data, twice = NA), "chained", draws = draws, sweeps = 1, rules = rules)
    parts <- list(fit$system, fit$constraints, fit$relations, fit$imputations[[1]]$regressions)
    use <- function(parts) {
      fit[c("system", "constraints", "relations")] <- parts[1:3]
      fit$imputations[[1]]["regressions"] <- parts[4]
      predict(fit, utils::head(fit$data, 20))
      utils::capture.output(print(fit))
    }
    expect_match(damage_outcomes(parts, use, 40, stored = FALSE), "damaged", all = FALSE)
  }
  for (field in names(fit$system$domains[[1]])) {
    broken <- fit
    broken$system$domains[[1]][field] <- list("text")
    expect_error(predict(broken, fit$data), "damaged", label = field)
  }
})

test_that("a synthesizer of any format with damaged bytes or parts gives an error or rows", {
  withr::local_seed(1)
  for (saved in fixtures) {
    for (synthesizer in saved$synthesizers) {
      errors <- expect_damage_survived(synthesizer, function(x) synthesize(x, 5, threads = 1))
      expect_match(errors, "damaged", all = FALSE)
    }
  }
})

test_that("counts that would keep the core busy for days are refused", {
  saved <- fixtures[[length(fixtures)]]
  chained <- saved$fits$chained
  ot <- saved$fits$ot
  for (count in c(2e9, -1, NaN)) {
    chained$settings$sweeps <- count
    expect_error(predict(chained, saved$new_rows), "damaged")
    ot$imputations[[1]]$model$pull$steps <- count
    expect_error(predict(ot, saved$new_rows), "damaged")
  }
})

test_that("damaged settings and tables do not reach training", {
  fit <- infill(gappy, "forest", sweeps = 1, seed = 1)
  settings <- replace(fit$given_settings, "trees", -1L)
  expect_error(summary(replace(fit, "given_settings", list(settings))), "`trees` must be")
  for (cells in c(NA, Inf)) {
    fit$data$Petal.Width <- cells
    expect_error(summary(fit), "damaged")
  }
})

test_that("a wrong outline, a later format and another object are named", {
  fit <- infill(gappy, "chained", m = 2, seed = 1)
  wrong <- list(m = 1e9L, seed = NaN, draws = NA, data = gappy[-1], schema = list(), format = NULL)
  for (part in names(wrong)) {
    expect_error(completed(replace(fit, part, wrong[part]), 1), "damaged", label = part)
  }
  expect_error(completed(replace(fit, "format", 99L)), "has format 99")
  expect_error(completed(airquality), "must be a fit")
  mixture <- fixtures[[length(fixtures)]]$fits$mixture
  mixture$imputations[[1]]$model$ensembles <- list()
  expect_error(predict(mixture, mixture$data), "may be damaged")
})

test_that("saving as text, recoded text and added parts are not damage", {
  data <- transform(gappy, Species = c("caf\u00e9", "b", "c")[Species])
  fit <- infill(data, "chained", seed = 1)
  for (version in 2:3) {
    copy <- unserialize(serialize(fit, NULL, ascii = TRUE, version = version))
    expect_equal(completed(copy), completed(fit))
  }
  fit$data$Species <- iconv(data$Species, "UTF-8", "latin1")
  fit$note <- "mine"
  expect_equal(completed(fit), completed(copy))
})

test_that("data.table's changes in place to the user's tables leave a fit whole", {
  skip_if_not_installed("data.table")
  for (convert in list(as.data.frame, data.table::as.data.table)) {
    data <- convert(data.table::copy(gappy))
    fit <- infill(data, "chained", seed = 1)
    for (table in list(data, completed(fit))) {
      data.table::setDT(table)
      data.table::setnames(table, "Species", "kind")
      data.table::set(table, j = "extra", value = 1)
    }
    expect_named(completed(unserialize(serialize(fit, NULL))), names(gappy))
  }
})
