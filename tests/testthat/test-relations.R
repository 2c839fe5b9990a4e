methods <- local_all_methods(environment())

for (method in methods) {
  test_that(paste(method, "keeps planted relations in its fills and in new rows"), {
    withr::local_seed(match(method, methods))
    for (draws in unique(c(FALSE, find_method(method)$can_draw))) {
      for (kinds in split(sample(names(planted_relations)), seq_along(planted_relations) %% 3)) {
        whole <- planted_table(kinds, 600, 0.2)
        data <- whole[1:500, ]
        fit <- fit_cheaply(data, method, draws = draws)
        expect_observed_kept(completed(fit), data)
        expect_identical(sum(count_broken(completed(fit), kinds)), 0, label = toString(kinds))
        new <- suppressWarnings(predict(fit, whole[501:600, ]))
        expect_identical(sum(count_broken(new, kinds)), 0, label = toString(kinds))
      }
    }
  })
}

test_that("without the finder those relations are broken", {
  withr::local_seed(1)
  kinds <- names(planted_relations)
  filled <- completed(fit_plain(planted_table(kinds, 300, 0.2), draws = TRUE, relations = FALSE))
  expect_true(all(count_broken(filled, kinds) > 0))
})

test_that("associated columns of many kinds are taken for related in under 1% of tables", {
  withr::local_seed(1)
  found <- replicate(300, {
    rows <- sample(c(20, 60, 200, 800), 1)
    shared <- rnorm(rows)
    z <- function() 0.7 * shared + 0.7 * rnorm(rows) + rnorm(1)
    data <- data.frame(
      a = z(), b = 3 + z(), c = exp(z()), d = 5 * exp(z()), e = rpois(rows, exp(z() / 2)),
      f = pmin(pmax(round(3 + z()), 1), 5), g = z() > 0, h = z() > 0,
      i = cut(z(), c(-Inf, -1, 0, 1, Inf)), j = pmax(z(), 0)
    )
    length(relations_in(list2DF(lapply(data, hide, 0.2))))
  })
  expect_lt(mean(found > 0), 0.01)
})

test_that("relations are named in the table's own words, and in any order of rows", {
  withr::local_seed(1)
  data <- planted_table(c("spending", "units", "dates", "nesting", "zeros", "cuts"), 500, 0.1)
  expected <- c(
    "spent = food + rent", "hot = 1.8 * celsius + 32", "leave >= arrive",
    "country follows from city", 'hours is 0 where job is "no"', 'job is "no" where hours is 0',
    "band is cut from age"
  )
  expect_setequal(relations_in(data), expected)
  expect_setequal(relations_in(data[order(data$job, data$city), ]), expected)
})

test_that("an identity is found despite rounding, and not where a small quantity is left", {
  withr::local_seed(1)
  data <- planted_table(c("rounded_units", "percentages"), 500, 0.1)
  expect_setequal(relations_in(data), paste0(
    c("cm = 2.54 * inch", "percent.1 + percent.2 + percent.3 = 100"), ", to rounding"
  ))
  start <- sample(900, 500, TRUE)
  stays <- data.frame(start, end = start + rbinom(500, 1, 0.3))
  expect_identical(relations_in(stays), "end >= start")
  expect_length(relations_in(data.frame(start, again = round(start + rnorm(500)))), 0)
})

test_that("a relation is found among thousands of columns, and a long sum despite its gaps", {
  withr::local_seed(1)
  wide <- as.data.frame(matrix(hide(rnorm(150 * 1200), 0.1), 150))
  wide$copy <- 2.54 * wide$V77
  expect_identical(relations_in(wide), "copy = 2.54 * V77")
  items <- matrix(sample(0:3, 400 * 20, TRUE), 400)
  scale <- data.frame(matrix(hide(items, 0.15), 400), total = rowSums(items))
  expect_identical(relations_in(scale), paste("total =", paste0("X", 1:20, collapse = " + ")))
})

test_that("one row that breaks a relation rules it out, unless the row is synthetic", {
  withr::local_seed(1)
  data <- planted_table("spending", 3000, 0)
  data$spent[2999] <- data$spent[2999] + 0.01
  expect_false("spent = food + rent" %in% relations_in(data))
  expect_true("spent = food + rent" %in% relations_in(cbind(data, .synthetic = 1:3000 == 2999)))
})

test_that("print() lists the relations, and each can be turned off", {
  withr::local_seed(1)
  data <- planted_table(c("units", "dates"), 200, 0.2)
  expect_output(print(fit_plain(data)), "1. hot = 1.8 * celsius + 32\n2. leave >=", fixed = TRUE)
  fit <- fit_plain(data, relations = -1)
  expect_match(summary(fit, estimate = FALSE)$relations[1], "turned off")
  broken <- count_broken(completed(fit), c("units", "dates"))
  expect_identical(broken > 0, c(units = TRUE, dates = FALSE))
  expect_error(fit_plain(data, relations = -3), "relation 3: the table has 2")
  for (bad in list(1, NA, "hot", c(-1, 2))) {
    expect_error(fit_plain(data, relations = bad), "must be")
  }
})

test_that("an end that follows its start by days is filled to within days", {
  withr::local_seed(1)
  start <- as.Date("2015-01-01") + sample(2900, 500, TRUE)
  end <- start + sample(13, 500, TRUE)
  data <- data.frame(start = hide(start, 0.1), end = hide(end, 0.25))
  known <- is.na(data$end) != is.na(data$start)
  for (method in c("auto", "forest")) {
    filled <- suppressMessages(completed(infill(data, method, seed = 1)))
    errors <- as.double(filled$end - end + filled$start - start)[known]
    expect_lt(sqrt(mean(errors^2)), 4.5)
    expect_true(all(filled$end > filled$start))
  }
})

test_that("a cell that an identity determines is exact, also beyond the observed range", {
  withr::local_seed(1)
  data <- planted_table("spending", 100, 0)
  top <- which.max(data$spent)
  filled <- completed(infill(transform(data, spent = replace(spent, top, NA)), seed = 1))
  expect_equal(filled, data)
})

test_that("a new row that contradicts a relation is filled all the same, within its bounds", {
  withr::local_seed(1)
  data <- planted_table(c("spending", "nesting"), 200, 0.1)
  fit <- infill(data, "chained", bounds = list(rent = c(0, Inf)), seed = 1)
  new <- data.frame(spent = 5, food = 9, rent = NA, city = c("A", "Z"), country = NA, other = 0)
  filled <- suppressWarnings(predict(fit, new))
  expect_identical(filled$rent, c(0, 0))
  expect_identical(as.character(filled$country[1]), "1")
})

test_that("draws through a total or a set of indicators keep the slopes on them", {
  withr::local_seed(1)
  truth <- planted_table(c("total", "one_hot"), 3000, 0)
  truth$y <- truth$total / 4 + truth$is.2 + rnorm(3000)
  data <- list2DF(lapply(truth, hide, 0.3))
  model <- y ~ total + is.2
  for (method in c("auto", "chained")) {
    filled <- completed(infill(data, method, draws = TRUE, seed = 1))
    expect_equal(coef(lm(model, filled))[-1], coef(lm(model, truth))[-1], tolerance = 0.1)
    expect_equal(sd(filled$total), sd(truth$total), tolerance = 0.03)
  }
})

test_that("a row that lacks both of two tied columns is filled from its other cells", {
  withr::local_seed(1)
  z <- rnorm(600)
  job <- 2 * z + rnorm(600) > 0
  country <- findInterval(z + rnorm(600, 0, 0.5), c(-0.7, 0, 0.7))
  tables <- list(
    data.frame(z, job = factor(job), hours = job * round(rnorm(600, 35, 5))),
    data.frame(z, city = factor(3 * country + sample(3, 600, TRUE)), country = factor(country))
  )
  association <- function(x) cor(x$z[1:200], as.integer(x[1:200, 2]))
  for (truth in tables) {
    data <- truth
    data[1:200, 2:3] <- NA
    for (method in c("auto", "forest", "chained")) {
      fit <- infill(data, method, m = 2, seed = 1)
      expect_equal(association(completed(fit, 2)), association(truth), tolerance = 0.15)
      expect_equal(association(predict(fit, data, 1)), association(truth), tolerance = 0.15)
      expect_no_warning(summary(fit))
    }
    expect_gt(association(completed(infill(data, "forest", seed = 1))), 0.9 * association(truth))
  }
})

test_that("a category is mended to the one level that all of its row's cells allow", {
  withr::local_seed(1)
  cell <- rep(0:63, 8)
  data <- data.frame(cell = factor(cell), row = factor(cell %/% 8), file = factor(cell %% 8))
  data$noise <- rnorm(512)
  fit <- infill(data, "ot", seed = 1)
  # Fills that know nothing of the row.
  fills <- without_probabilities(list(values = list(numeric(64), double(), double())))
  numbers <- list(rep(NA_real_, 64), 0:63 %/% 8, 0:63 %% 8)
  kept <- core_keep_relations(fit$system, numbers, fills, new_run(1, 1, FALSE))
  expect_identical(kept$values[[1]], as.double(0:63))
})

test_that("new rows from other years keep the length of their stays", {
  withr::local_seed(1)
  data <- planted_table("dates", 300, 0.1)
  new <- data.frame(arrive = as.Date(c("2040-01-01", NA, "1990-01-01")), other = 0)
  new$leave <- as.Date(c(NA, "2040-01-01", NA))
  for (draws in c(FALSE, TRUE)) {
    filled <- predict(infill(data, "mixture", draws = draws, seed = 1), new)
    stays <- as.numeric(filled$leave - filled$arrive)
    expect_true(all(stays >= (if (draws) 0 else 1) & stays < 20))
  }
})

test_that("draws do not pile up at the edge of an order", {
  withr::local_seed(1)
  cap <- runif(2000, 2, 10)
  data <- data.frame(cap, used = hide(cap * runif(2000), 0.4))
  filled <- completed(infill(data, "chained", draws = TRUE, numeric = "norm", seed = 1))
  shares <- (filled$used / cap)[is.na(data$used)]
  expect_lte(max(shares), 1)
  expect_lt(mean(shares > 0.98), 0.04)
})

test_that("relations leave summaries, plots and the thread count alone", {
  withr::local_seed(1)
  data <- planted_table(c("total", "one_hot", "dates"), 200, 0.1)
  fit <- infill(data, m = 3, seed = 1, threads = 1)
  expect_identical(infill(data, m = 3, seed = 1, threads = 2), fit)
  models <- summary(fit)$columns$model
  expect_match(models[names(data) == "total"], "relation")
  expect_match(models[names(data) == "leave"], "arrive plus a difference")
  expect_s3_class(plot(fit, "convergence"), "ggplot")
  expect_s3_class(plot(tdm(data, iterations = 5, seed = 1), "latent"), "ggplot")
  errors <- summary(infill(data, "chained", seed = 1))$columns
  expect_lt(errors$error[errors$column == "leave"], errors$baseline[errors$column == "leave"] / 2)
})

test_that("the compatible functions look for no relations", {
  withr::local_seed(1)
  data <- planted_table("total", 200, 0.2)
  expect_gt(count_broken(fast_missforest(data, ntree = 10, maxiter = 2)$ximp, "total"), 0)
})
