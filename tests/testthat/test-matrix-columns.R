# Columns that store several numbers a row, and whose length() is their rows.
skip_if_not_installed("survival")

whole <- withr::with_seed(1, data.frame(x = rnorm(80), z = rnorm(80), group = gl(2, 40)))
whole$s <- withr::with_seed(2, survival::Surv(rexp(80, exp(whole$x)), rbinom(80, 1, 0.8)))
gappy <- whole
gappy$x[1:4 * 7] <- NA

test_that("a Surv column comes back unchanged", {
  fit <- infill(gappy, "chained", seed = 1)
  expect_identical(completed(fit)$s, whole$s)
  expect_identical(predict(fit, gappy[5:8, ])$s, whole$s[5:8])
  expect_identical(make_missing(whole, seed = 1)$s, whole$s)
  expect_identical(fast_missforest(gappy, ntree = 5)$ximp$s, whole$s)
  expect_warning(augmented <- ctgan_augment(gappy, steps = 20, seed = 1), '"s" is left as it is')
  expect_identical(augmented$s[1:80], whole$s)
  expect_identical(is.na(augmented$s), augmented$.synthetic)
})

test_that("any class that packs its rows is carried, and its gaps are named", {
  registerS3method("length", "infill_test_pairs", function(x) nrow(unclass(x)))
  gappy$s <- structure(cbind(c(NA, 2:80), 80:1), class = "infill_test_pairs")
  expect_warning(fit <- infill(gappy, "chained", seed = 1), '"s" is left as it is')
  expect_identical(completed(fit)$s, gappy$s)
})

test_that("scores and plots pass over a Surv column", {
  fit <- infill(gappy, "chained", seed = 1)
  filled <- completed(fit)
  expect_identical(
    score_imputation(filled, gappy, whole), score_imputation(filled[1:3], gappy[1:3], whole[1:3])
  )
  expect_match(plot(fit, "gaps")$labels$caption, "76 of 80 rows complete")
})

test_that("draws can be analysed with a Surv column and a scaled one", {
  skip_if_not_installed("mice")
  gappy$x <- scale(gappy$x)
  fit <- infill(gappy, "chained", m = 3, seed = 1)
  analyses <- with(fit, survival::coxph(s ~ x))$analyses
  expected <- survival::coxph(s ~ x, completed(fit, 2))
  expect_equal(coef(analyses[[2]]), coef(expected))
  imp <- as_mids(fit)
  expect_identical(mice::complete(imp, 3)$s, whole$s)
  expect_identical(nrow(mice::complete(imp, "long")$s), 240L)
  expect_identical(mice::complete(mice::mice.mids(imp, printFlag = FALSE))$s, whole$s)
})

test_that("fast_mice() refuses a Surv column, as mice does, and says what to do", {
  expect_error(fast_mice(gappy), '"s" must be a vector, not a Surv.*infill')
})
