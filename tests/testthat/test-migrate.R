saved <- readRDS(test_path("fixtures", "format-1.rds"))

# A fit as format 1 would have stored it, had it lost its models.
as_format_1 <- function(fit) {
  fit$format <- 1L
  fit$schema$support <- NULL
  fit$settings <- list()
  fit$imputations <- lapply(fit$imputations, function(one) list(model = "lost", cells = one$cells))
  fit
}

test_that("the fixture holds every kind of stored model, and the parts that were renamed", {
  expect_setequal(vapply(saved$fits, `[[`, "", "method"), names(infill_methods()))
  auto <- saved$fits$auto$imputations[[1]]$model
  expect_true(all(lengths(list(auto$twins, auto$forest, auto$mixture$panels)) > 0))
})

test_that("the models of a gate are migrated with the others", {
  for (name in c("chained", "forest", "mixture")) {
    fit <- saved$fits[[name]]
    imputation <- fit$imputations[[1]]
    imputation$gate <- list(model = imputation$model, settings = fit$settings)
    migrated <- migrate_imputation(fit, imputation, 1, fit_run(fit, 1, FALSE), NULL)$imputation
    expect_identical(migrated$gate$model, migrated$model)
    expect_false(identical(migrated$model, imputation$model))
  }
})

test_that("a cut model of format 1 is refused", {
  model <- saved$fits$chained$imputations[[1]]$model
  for (size in c(0, 7, 200, length(model) - 8)) {
    expect_error(migrate_model(model[seq_len(size)], "chained"), "damaged")
  }
})

test_that("draws of format 1 print, plot and pool with their stored imputations", {
  for (fit in Filter(function(fit) fit$draws, saved$fits)) {
    expect_output(print(summary(fit)), "Models:")
    expect_s3_class(ggplot2::ggplot_build(plot(fit))$plot, "ggplot")
    expect_identical(as_mids(fit)$imp$y[[2]], fit$imputations[[2]]$cells[[3]])
  }
  expect_true(all(summary(saved$fits$forest_draws, estimate = TRUE)$columns$error > 0))
  expect_message(plot(saved$fits$tdm_draws, "latent"), "fitted again")
})

test_that("chains of format 1 are plotted under their columns' names", {
  trace <- plot(saved$fits$chained_draws, "convergence", "y")$data
  expect_identical(levels(trace$series), "y\nmean fill")
  expect_identical(trace$step, rep(1:2, 2))
})

test_that("new draws from format 1 keep the support, and only lost models are refitted", {
  wild <- data.frame(x = c(-50, 50), group = "a", y = NA, day = as.Date("2020-01-01"))
  for (fit in Filter(function(fit) fit$draws, saved$fits)) {
    said <- if (fit$method %in% c("auto", "tdm")) "imputation 2\\s+is\\s+fitted\\s+again" else NA
    expect_message(drawn <- predict(fit, wild, 2)$y, said)
    expect_true(all(drawn > 0 & drawn < 2 * max(fit$data$y, na.rm = TRUE)), label = fit$method)
  }
  expect_silent(predict(saved$fits$auto, saved$new_rows))
})

test_that("a refit draws as a new fit does, with its settings, bounds and rules", {
  data <- make_missing(survey_table(1, rows = 150), 0.1, seed = 1)
  for (method in c("auto", "mixture", "tdm")) {
    fit <- fit_cheaply(data, method, m = 2, applies = survey_rules, bounds = list(age = c(18, NA)))
    old <- as_format_1(fit)
    expect_identical(completed(old, 2), completed(fit, 2))
    expect_message(predicted <- predict(old, data, 2), "fitted\\s+again")
    expect_identical(predicted, predict(fit, data, 2))
  }
})

test_that("a migration does not read a damaged table", {
  fit <- saved$fits$chained_draws
  fit$data$y <- NULL
  expect_error(predict(fit, saved$new_rows, 1), "damaged")
})
