heights <- function() {
  withr::local_seed(1)
  a <- rnorm(500)
  data.frame(a = a, b = a + rnorm(500), y = 170 + 10 * a + rnorm(500, 0, 3))
}

limits_of <- function(...) new_schema(list(...), guesses = TRUE)$wild[, 1]

test_that("wild values in a target or a predictor move other fills little, in every method", {
  truth <- heights()
  gaps <- 1:125
  clean <- transform(truth, y = replace(y, gaps, NA))
  spoiled <- list(
    transform(clean, y = replace(y, 200, 999999)),
    transform(clean, y = replace(y, 200:202, c(17, 1700, 1e200))),
    transform(clean, a = replace(a, 200:214, -999), b = replace(b, 300, 1e15))
  )
  for (method in names(infill_methods())) {
    error <- function(data) {
      filled <- completed(infill(data, method, seed = 1, threads = 1))
      expect_identical(filled[-gaps, ], data[-gaps, ])
      sqrt(mean((filled$y - truth$y)[gaps]^2))
    }
    usual <- error(clean)
    for (data in spoiled) expect_lt(error(data), 1.15 * usual, label = method)
  }
})

test_that("a wild predictor says nothing about its row, in the fit or in a new one", {
  data <- transform(heights(), y = replace(y, 1:100, NA), a = replace(a, c(1, 200), -999))
  fit <- infill(data, seed = 1)
  filled <- predict(fit, data.frame(a = c(-999, NA), b = 2, y = NA))
  expect_identical(filled$a[1], -999)
  expect_identical(filled$y[1], filled$y[2])
  expect_gt(completed(fit)$y[1], 150)
})

test_that("heavy tails, point masses and large groups are not wild", {
  withr::local_seed(1)
  tame <- list(
    stats::qlnorm(stats::ppoints(2000), sdlog = 2), stats::qcauchy(stats::ppoints(500)),
    c(numeric(970), 0.01, 0.02, 0.03, 500 + 1:27), rep(c(1:5, 99), 20), c(1:5, 1e6)
  )
  for (x in tame) expect_identical(limits_of(x = x), c(-Inf, Inf))
  expect_lt(limits_of(x = c(rep(1:5, 20), 99))[2], 99)
})

test_that("far values that another column explains are learned", {
  truth <- heights()
  truth$giant <- seq_len(500) %% 25 == 0
  truth$y[truth$giant] <- truth$y[truth$giant] + 5000
  filled <- completed(infill(transform(truth, y = replace(y, 1:125, NA)), seed = 1))
  expect_lt(max(abs(filled$y - truth$y)), 200)
})

test_that("far values that mostly come together are a kind of row, unless they are one code", {
  data <- heights()
  grouped <- transform(data, a = a + 100 * (1:500 <= 20), b = b + 100 * (1:500 %in% 5:24))
  expect_identical(limits_of(a = grouped$a, b = grouped$b), c(-Inf, Inf))
  data[1:20, c("a", "b")] <- -999
  expect_gt(limits_of(a = data$a, b = data$b)[1], -999)
})
