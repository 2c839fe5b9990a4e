# Building computes every layer and scale, which is where a plot's faults show.
built <- function(plot) {
  expect_s3_class(plot, "ggplot")
  expect_silent(result <- ggplot2::ggplot_build(plot))
  result
}

axis_labels <- function(plot, panel = 1) {
  unlist(built(plot)$layout$panel_params[[panel]]$x$get_labels())
}

test_that("the plot of gaps covers exactly the missing cells, in bands too", {
  for (rows in c(1, 40, 3000)) {
    data <- random_table(rows, rows, c("double", "factor", "date", "character"), prop = 0.3)
    runs <- built(plot_gaps(data))$plot$data
    area <- tapply((runs$to - runs$from) * runs$missing, runs$column, sum)
    expect_equal(c(area[names(data)]), colSums(is.na(data)))
    expect_equal(sum(runs$to - runs$from), 4 * rows)
  }
})

test_that("the plot of gaps counts blanks, and keeps the gappiest of many columns", {
  plot <- plot_gaps(data.frame(a = 1:4, b = c("x", " ", "", "y")))
  expect_equal(axis_labels(plot), c("b\n50%", "a\n0%"))
  wide <- matrix(1, 5, 150)
  wide[1, 150] <- NA
  plot <- plot_gaps(wide)
  expect_equal(max(plot$data$position), 100)
  expect_equal(plot$data$column[1], "column 150")
  expect_match(plot$labels$caption, "100 of 150 columns.*2 patterns; 4 of 5 rows")
})

test_that("histograms hold the shares of observed and of filled values", {
  local_all_methods()
  data <- data.frame(x = c(1, 1, 2, 4, NA), g = factor(c("b", "b", "a", NA, NA), c("b", "z", "a")))
  plot <- plot(fit_plain(data))
  bins <- split(plot$data, list(plot$data$column, plot$data$source))
  expect_equal(bins$x.observed$value, 1:4)
  expect_equal(bins$x.observed$share, c(2, 1, 0, 1) / 4)
  expect_equal(bins$`x.best guess`$share, c(0, 1, 0, 0))
  expect_equal(bins$g.observed$share, c(2, 1) / 3)
  expect_equal(axis_labels(plot, 2), c("b", "a"))
})

test_that("every class of column is drawn, on an axis in its own terms", {
  local_all_methods()
  data <- random_table(1, kinds = names(column_makers()))
  fit <- fit_plain(data, m = 2, seed = 1)
  plot <- plot(fit, columns = names(data))
  totals <- c(tapply(plot$data$share, plot$data$source, sum))
  expect_equal(totals, c(observed = 1, drawn = 1) * ncol(data))
  withr::local_pdf(NULL)
  expect_silent(print(plot))
  expect_equal(axis_labels(plot(fit, "scatter", c("ordered", "time"))), c("low", "mid", "high"))
  expect_match(axis_labels(plot(fit, columns = "date")), "[[:alpha:]]")
  skip_if_not_installed("haven")
  expect_equal(axis_labels(plot(fit, columns = "labelled")), c("no", "maybe", "yes"))
})

test_that("of many columns, those whose fills differ most are shown", {
  local_all_methods()
  withr::local_seed(1)
  data <- make_missing(matrix(rnorm(200 * 30), 200), 0.3)
  fit <- fit_plain(data, draws = TRUE)
  fit$imputations[[1]]$cells[[17]] <- fit$imputations[[1]]$cells[[17]] + 2
  plot <- plot(fit)
  expect_equal(plot$data$column[1], "column 17")
  expect_equal(nlevels(plot$data$panel), 12)
  expect_match(plot$labels$caption, "12 of 30")
})

test_that("rare levels share a bin, and repeated names keep their own panels", {
  local_all_methods()
  data <- data.frame(a = c(rep(letters, 1:26), NA), a = c(NA, 1:351), check.names = FALSE)
  plot <- plot(fit_plain(data))
  expect_equal(axis_labels(plot), c(letters[18:26], "(other)"))
  expect_equal(nlevels(plot$data$panel), 2)
})

test_that("a scatter shows the chosen imputation, and keeps the few fills of a long table", {
  local_all_methods()
  withr::local_seed(1)
  data <- data.frame(noise = rnorm(5000), x = rnorm(5000))
  data$y <- replace(data$x + rnorm(5000), 1:3, NA)
  fit <- fit_plain(data, m = 2)
  before <- .Random.seed
  points <- plot(fit, "scatter", i = 2)$data
  expect_identical(.Random.seed, before)
  expect_equal(nrow(points), 2000)
  drawn <- points[points$source == "drawn", c("x", "y")]
  expect_equal(drawn, completed(fit, 2)[1:3, c("x", "y")], ignore_attr = TRUE)
})

test_that("synthetic rows and skipped cells are left out", {
  local_all_methods()
  data <- data.frame(x = c(1, 2, NA, 9), y = 1:4, .synthetic = c(FALSE, FALSE, FALSE, TRUE))
  expect_equal(sort(plot(fit_plain(data), "scatter")$data$x), 1:3)
  expect_equal(max(plot_gaps(data)$data$to), 3)
  survey <- make_missing(survey_table(1, 80), 0.1, seed = 1)
  fit <- fit_cheaply(survey, "tdm", applies = survey_rules)
  points <- built(plot(fit, "scatter", c("age", "hours")))$plot$data
  expect_equal(nrow(points), sum(!is.na(completed(fit)$hours)))
  built(plot(fit))
  built(plot(fit, "latent", "works"))
})

test_that("every method's trace is drawn, or its absence explained", {
  for (method in local_all_methods()) {
    fit <- fit_cheaply(airquality, method)
    trace <- fit$imputations[[1]]$trace
    if (is.null(trace)) {
      expect_error(plot(fit, "convergence"), "no record of training")
    } else {
      expect_equal(plot(fit, "convergence")$data$step, trace$step)
    }
  }
})

test_that("chains are traced under their columns' names and in their units", {
  fit <- infill(airquality, "chained", m = 3, carry = "Ozone", seed = 1)
  trace <- built(plot(fit, "convergence", "Solar.R"))$plot$data
  expect_equal(levels(trace$series), "Solar.R\nmean fill")
  means <- vapply(1:3, function(i) mean(completed(fit, i)$Solar.R[is.na(airquality$Solar.R)]), 0)
  expect_equal(trace$value[trace$step == max(trace$step)], means, tolerance = 0.01)
  expect_error(plot(fit, "convergence", "Wind"), "traced columns")
})

test_that("the latent plot has the principal components of the filled rows", {
  fit <- fit_cheaply(airquality, "tdm")
  points <- built(plot(fit, "latent", "Temp"))$plot$data
  spaces <- split(points, points$space)
  scaled <- scale(completed(fit), fit$schema$centre, fit$schema$scale)
  expect_equal(sort(abs(spaces$`Data space`$x)), sort(abs(prcomp(scaled)$x[, 1])))
  latent <- latent_rows(fit$imputations[[1]]$model, new_table(scaled))
  expect_equal(sd(spaces$`Latent space`$y), prcomp(latent)$sdev[2], tolerance = 1e-4)
  expect_equal(sum(points$source == "row with fills"), 2 * sum(!complete.cases(airquality)))
  built(plot(fit_cheaply(airquality["Ozone"], "tdm"), "latent"))
})

test_that("a synthesizer is drawn beside real rows", {
  real <- known_joint(200)
  synthesizer <- suppressWarnings(ctgan(real, steps = 100, seed = 1, threads = 1))
  synthetic <- synthesize(synthesizer, 1000, seed = synthesizer$seed)
  bins <- built(plot(synthesizer, rev(real), columns = "group"))$plot$data
  shares <- c(table(real$group) / 200, table(synthetic$group) / 1000)
  expect_equal(bins$share, shares, ignore_attr = TRUE)
  pairs <- built(plot(synthesizer, real, "correlations", c("x", "y")))$plot$data
  expect_equal(pairs$real, cor(real$x, real$y, method = "spearman"))
  expect_equal(pairs$synthetic, cor(synthetic$x, synthetic$y, method = "spearman"))
  gappy <- make_missing(real, 0.3, seed = 1)
  expect_equal(plot(synthesizer, gappy, "correlations", 3:4)$data$real, pairs$real, tolerance = 0.1)
  points <- built(plot(synthesizer, real, "scatter"))$plot$data
  expect_equal(points$y[points$source == "real"], real$y)
  expect_equal(nrow(built(plot(synthesizer))$plot$data), 3 * nrow(synthesizer$trace))

  levels(real$group)[3] <- "new"
  expect_equal(axis_labels(plot(synthesizer, real, columns = 1)), c("a", "b", "c", "(other)"))
  expect_error(plot(synthesizer, type = "columns"), "`real` must be given")
  expect_error(plot(synthesizer, real[-1]), "must have a column \"group\"")
  expect_error(plot(synthesizer, "scatter"), "`real` must be a data frame")
})

test_that("bad requests say what to do", {
  local_all_methods()
  fit <- fit_plain(airquality, carry = "Day")
  expect_error(plot(fit, columns = "ozone"), "\"ozone\" is none.*such as\\s+\"Ozone\"")
  expect_error(plot(fit, columns = "{x}"), "\"{x}\" is none", fixed = TRUE)
  expect_error(plot_gaps(airquality, 7), "positions from 1 to 6")
  expect_error(plot(fit, columns = TRUE), "names or positions")
  expect_error(plot(fit, columns = "Day"), "listed in `carry`")
  expect_error(plot(fit, "scatter", "Wind"), "must name 2 columns")
  expect_error(plot(fit, "density"), "`type` must be one of")
  expect_error(plot(fit, "latent"), "Only method .tdm.")
  expect_error(plot(fit, i = 2), "`i` must be")
  expect_error(plot(fit, main = "Ozone"), "must be empty")
  expect_error(plot(fit_plain(airquality[1]), "scatter"), "two modelled columns")
  expect_error(plot(fit_plain(iris), "fills"), "nothing was missing")
  expect_match(plot(fit_plain(iris))$labels$caption, "150 of 150 rows")
})

test_that("ggplot2 is not loaded with the package", {
  expect_false("ggplot2" %in% names(getNamespaceImports("infill")))
})
