# What every method promises, on random tables of every class of column.

methods <- local_all_methods(environment())

expect_kept_and_filled <- function(filled, data, draws = FALSE, fitted = data) {
  expect_identical(attributes(filled)[names(attributes(data))], attributes(data))
  faults <- Map(function(after, before, known) {
    gaps <- is.na(bare(before))
    fills <- bare(after)[gaps]
    seen <- stats::na.omit(bare(known))
    numeric <- is.numeric(seen) && !is.factor(known) && length(unique(seen)) > 2
    kept <- attributes(before)
    names(which(c(
      changed = !identical(bare(after)[!gaps], bare(before)[!gaps]),
      class = !identical(attributes(after)[names(kept)], kept) || typeof(after) != typeof(before),
      unfilled = anyNA(fills),
      new_category = !numeric && !all(fills %in% seen),
      fraction = numeric && all(seen == round(seen)) && any(fills != round(fills)),
      outside = numeric && !draws && any(fills < min(seen) | fills > max(seen))
    )))
  }, filled, data, fitted)
  expect_null(unlist(faults[lengths(faults) > 0]))
}

for (method in methods) {
  can_draw <- find_method(method)$can_draw

  test_that(paste(method, "keeps observed cells and fills gaps with values a column could hold"), {
    tables <- c(list(random_table(1, kinds = names(column_makers()))), lapply(2:5, random_table))
    for (data in tables) {
      fit <- fit_cheaply(data, method)
      expect_kept_and_filled(completed(fit), data)
      expect_kept_and_filled(predict(fit, data), data)
    }
  })

  test_that(paste(method, "fills tables of awkward shapes"), {
    base <- random_table(6, kinds = c("double", "integer", "factor"))
    tables <- list(
      one_column = base[1],
      one_factor = base[3],
      one_row = stats::na.omit(base)[1, ],
      two_rows = data.frame(a = c(1.5, NA), b = c(NA, "u")),
      empty_row = rbind(base, NA),
      one_observed = cbind(base, rare = c(2.5, rep(NA, 39))),
      one_missing = data.frame(a = c(NA, sqrt(2:40)), b = cos(1:40)),
      copies = cbind(base, copy = base$double, near = base$double + 1e-9 * (1:40)),
      wide = random_table(7, rows = 6, kinds = rep("double", 15)),
      levels = data.frame(a = c(NA, sin(2:400)), b = factor(c(rep(1:199, 2), 200, NA)))
    )
    for (data in tables) {
      filled <- completed(suppressMessages(fit_cheaply(data, method)))
      expect_kept_and_filled(filled, data)
    }
  })

  test_that(paste(method, "follows a change of units"), {
    data <- random_table(8, rows = 60, kinds = c("time", "duration", "double", "factor"))
    data[1:3] <- lapply(data[1:3], as.double)
    moved <- data
    moved$duration <- 1000 * data$duration - 40
    expected <- completed(fit_cheaply(data, method))
    filled <- completed(fit_cheaply(moved, method))
    filled$duration <- (filled$duration + 40) / 1000
    apart <- Map(function(a, b) mean(abs(a - b)) / sd(b), filled[1:3], expected[1:3])
    expect_lt(max(unlist(apart)), 0.02)
    expect_gt(mean(filled$factor == expected$factor), 0.95)
  })

  test_that(paste(method, "is fixed by its seed, at any thread count and after saving"), {
    data <- random_table(9, kinds = c("double", "whole", "factor", "logical"))
    withr::local_seed(1)
    before <- .Random.seed
    fit <- fit_cheaply(data, method, draws = can_draw)
    expect_identical(fit_cheaply(data, method, draws = can_draw, threads = 2), fit)
    restored <- unserialize(serialize(fit, NULL))
    expect_identical(restored, fit)
    expect_identical(predict(restored, data, threads = 2), predict(fit, data, threads = 1))
    expect_identical(.Random.seed, before)
    unseeded <- function() withr::with_seed(3, completed(fit_cheaply(data, method, seed = NULL)))
    expect_identical(unseeded(), unseeded())
  })

  test_that(paste(method, "fills each new row on its own, also from a table without gaps"), {
    kinds <- c("double", "integer", "character", "date")
    fit <- fit_cheaply(random_table(10, kinds = kinds, prop = 0), method)
    new <- random_table(11, rows = 6, kinds = kinds, prop = 0.5)
    together <- predict(fit, new)
    expect_false(anyNA(together))
    alone <- lapply(1:6, function(row) predict(fit, new[row, ]))
    expect_equal(do.call(rbind, alone), together, tolerance = 1e-4, ignore_attr = TRUE)
  })

  test_that(paste(method, "obeys skip patterns"), {
    data <- make_missing(survey_table(1, rows = 80), 0.2, seed = 1)
    fit <- fit_cheaply(data, method, applies = survey_rules)
    for (filled in list(completed(fit), predict(fit, data))) {
      expect_identical(!is.na(filled$hours), filled$works == "yes")
      expect_identical(!is.na(filled$overtime), filled$hours %in% 36:200)
    }
  })

  if (!can_draw) next

  test_that(paste(method, "draws vary, and stay inside their bounds without piling up there"), {
    data <- random_table(12, rows = 80, kinds = c("double", "integer", "factor", "constant"))
    bounds <- list(double = c(0, 50), integer = range(data$integer, na.rm = TRUE))
    fit <- fit_cheaply(data, method, m = 3, bounds = bounds)
    tables <- c(lapply(1:3, completed, fit = fit), list(predict(fit, data, 2)))
    expect_length(unique(tables), 4)
    for (filled in tables) {
      expect_kept_and_filled(filled, data, draws = TRUE)
      expect_true(all(filled$double > 0 & filled$double < 50))
      expect_true(all(filled$integer >= bounds$integer[1] & filled$integer <= bounds$integer[2]))
    }
  })
}
