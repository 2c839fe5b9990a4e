test_that("fills come close to the best possible, in the table and in new rows", {
  truth <- known_joint(1200)
  data <- truth
  data$y[seq(1, 1200, 4)] <- NA
  data$group[seq(2, 1200, 4)] <- NA
  fit <- infill(data[1:600, ], "dae", seed = 1)
  filled <- rbind(completed(fit), predict(fit, data[601:1200, ]))
  expect_lt(sqrt(mean((filled$y + truth$x)[is.na(data$y)]^2)), 0.35)
  expect_gt(mean((filled$group == truth$group)[is.na(data$group)]), 0.97)
  expect_identical(predict(fit, data[1:600, ]), completed(fit))
  expect_identical(predict(fit, data[901, ]), filled[901, ])
  expect_false(anyNA(predict(fit, data[NA_integer_, ])))
})

test_that("one thread equals two, and probabilities agree with the fills", {
  table <- read_input(make_missing(known_joint(300), 0.3, seed = 1))$table
  fits <- lapply(1:2, function(threads) {
    fit_dae(table, dae_settings(steps = 60), replace(new_run(1, threads), "probabilities", TRUE))
  })
  expect_identical(fits[[1]], fits[[2]])
  probabilities <- fits[[1]]$fills$probabilities[[1]]
  expect_equal(colSums(probabilities), rep(1, ncol(probabilities)), tolerance = 1e-5)
  expect_identical(apply(probabilities, 2, which.max) - 1, fits[[1]]$fills$values[[1]])
})

test_that("tiny tables are filled", {
  expect_identical(completed(infill(data.frame(x = c(2, NA)), "dae"))$x, c(2, 2))
  expect_false(anyNA(completed(infill(data.frame(x = c("a", NA, "b"), y = c(NA, 1, 1)), "dae"))))
})

test_that("draws, bad settings and divergence are refused", {
  expect_error(infill(airquality, "dae", m = 2), "best guesses only")
  expect_error(infill(airquality, "dae", widths = 0), "`widths` must be 1 to 8 whole numbers")
  expect_error(infill(airquality, "dae", corruption = 0), "`corruption` must be a number above 0")
  wild <- replace(dae_settings(), "learning_rate", 1e30)
  expect_error(fit_dae(read_input(airquality)$table, wild, new_run(1)), "diverged")
})
