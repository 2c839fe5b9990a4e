test_that("a trained flow maps each row on its own", {
  withr::local_seed(3)
  for (width in c(2, 3, 9)) {
    points <- matrix(rnorm(70 * width), 70)
    table <- new_table(points)
    settings <- tdm_settings("paper", iterations = 10, learning_rate = 0.002)
    model <- run_matching(table, paper_options(table, settings), new_run(1, 1))
    latent <- latent_rows(model, table)
    expect_gt(mean(abs(latent - points)), 0.1)
    expect_equal(latent_rows(model, table_rows(table, 70:61)), latent[70:61, ], tolerance = 1e-5)
  }
})

test_that("each instruction set gives the baseline's new rows", {
  withr::local_seed(4)
  points <- matrix(rnorm(150 * 11), 150)
  gappy <- replace(points, runif(length(points)) < 0.2, NA)
  fit <- infill(gappy, "ot", iterations = 5, seed = 1)
  found <- under_each_instruction_set(function(fit, gappy) predict(fit, gappy), fit, gappy)
  for (set in found) expect_equal(set, found$baseline, tolerance = 1e-3)
})

test_that("matched categories stay on the simplex and follow the other columns", {
  withr::local_seed(5)
  group <- sample(0:2, 200, replace = TRUE)
  hidden <- runif(200) < 0.3
  values <- cbind(group - 1 + rnorm(200, sd = 0.1), (group == 1) + rnorm(200, sd = 0.1), group)
  values[hidden, 3] <- NA
  table <- new_table(values, levels = c(0, 0, 3))
  run <- replace(new_run(1, 1), "probabilities", TRUE)
  fills <- run_matching(table, ot_options(table, ot_settings(iterations = 600)), run)$fills
  expect_gte(min(fills$probabilities[[3]]), 0)
  expect_equal(colSums(fills$probabilities[[3]]), rep(1, sum(hidden)), tolerance = 1e-5)
  expect_gt(mean(fills$values[[3]] == group[hidden]), 0.9)
})

test_that("every solver of method ot beats the column means", {
  truth <- scale(iris[1:4])
  gappy <- make_missing(truth, 0.2, seed = 1)
  for (solver in c("auto", "simplex", "sinkhorn")) {
    fit <- infill(gappy, "ot", solver = solver, iterations = 1000, batch_size = 32, seed = 1)
    expect_lt(mean(abs(completed(fit) - truth)[is.na(gappy)]), 0.55 * mean(abs(truth)))
  }
})

test_that("the Sinkhorn solver and its `epsilon` reach the matching", {
  fill <- function(...) {
    completed(infill(scale(airquality), "ot", cost = "squared", iterations = 20, ..., seed = 1))
  }
  expect_false(identical(fill(solver = "sinkhorn"), fill()))
  expect_false(identical(fill(solver = "sinkhorn"), fill(solver = "sinkhorn", epsilon = 1)))
})

test_that("diverged training is repeated more gently, or refused", {
  table <- new_table(make_missing(scale(iris[1:4]), 0.2, seed = 1))
  options <- function(rate) paper_options(table, tdm_settings("paper", 100, learning_rate = rate))
  expect_null(core_match(NULL, table, NULL, options(0.5), new_run(1, 1)))
  expect_lt(max(abs(unlist(run_matching(table, options(0.5), new_run(1, 1))$fills$values))), 5)
  wild <- replace(options(1), "flow_rate", 1000)
  expect_error(run_matching(table, wild, new_run(1, 1)), "diverged")
})
