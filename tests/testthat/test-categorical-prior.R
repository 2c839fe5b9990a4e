# 40 cities within 8 regions, within 4 countries. `z` says something about the country.
places <- function(rows = 500, seed = 1) {
  withr::local_seed(seed)
  city <- sample(40, rows, TRUE)
  data.frame(
    country = factor(city %% 4), region = factor(city %% 8), city = factor(city),
    z = rnorm(rows, city %% 4, 0.25), noise = rnorm(rows)
  )
}

hidden_rows <- 1:100

without_cells <- function(data, columns) {
  data[hidden_rows, columns] <- NA
  data
}

# The hidden rows of three imputations, one under another.
drawn_by <- list(
  fast_mice = function(data, ...) {
    imp <- quiet_mice(data, m = 3, ...)
    do.call(rbind, lapply(1:3, \(i) mids_table(imp, i)[hidden_rows, ]))
  },
  chained = function(data) {
    fit <- infill(data, "chained", m = 3, seed = 1)
    do.call(rbind, lapply(1:3, \(i) completed(fit, i)[hidden_rows, ]))
  }
)

share_wrong <- function(drawn, truth, name) mean(drawn[[name]] != truth[[name]][hidden_rows])

test_that("a factor decides the classes that it is nested in, of any kind", {
  truth <- places()[c("region", "city", "noise")]
  for (region in list(truth$region, as.ordered(truth$region), factor(truth$region %in% 1:3))) {
    truth$region <- region
    for (draw in drawn_by) {
      expect_identical(share_wrong(draw(without_cells(truth, "region")), truth, "region"), 0)
    }
  }
})

test_that("a hidden city lies in its region, and is any of the cities there", {
  truth <- places()[c("region", "city", "noise")]
  for (draw in drawn_by) {
    drawn <- draw(without_cells(truth, "city"))
    expect_identical(truth$region[match(drawn$city, truth$city)], drawn$region)
    expect_gt(share_wrong(drawn, truth, "city"), 0.7)
  }
})

test_that("a city decides its region and its country where both are hidden", {
  truth <- places()[c("country", "region", "city", "noise")]
  for (draw in drawn_by) {
    drawn <- draw(without_cells(truth, c("country", "region")))
    expect_lt(share_wrong(drawn, truth, "country") + share_wrong(drawn, truth, "region"), 0.01)
  }
})

test_that("nested factors agree, and follow the rest, where both are hidden", {
  truth <- places()[c("country", "city", "z")]
  for (order in list(1:3, 3:1)) {
    for (draw in drawn_by) {
      drawn <- draw(without_cells(truth, c("country", "city"))[order])
      expect_identical(truth$country[match(drawn$city, truth$city)], drawn$country)
      expect_lt(share_wrong(drawn, truth, "country"), 0.15)
    }
  }
})

test_that("a factor decides in a formula too", {
  truth <- places()[c("region", "city", "noise")]
  formulas <- list(region = region ~ city + I(noise^2))
  drawn <- drawn_by$fast_mice(without_cells(truth, "region"), formulas = formulas)
  expect_identical(share_wrong(drawn, truth, "region"), 0)
})

test_that("predict() keeps a new row in its city's region", {
  truth <- places()[c("region", "city", "noise")]
  fit <- infill(truth[-hidden_rows, ], "chained", draws = TRUE, seed = 1)
  drawn <- predict(fit, without_cells(truth, "region")[hidden_rows, ])
  expect_identical(share_wrong(drawn, truth, "region"), 0)
})

test_that("a number decides the classes that are cuts of it", {
  withr::local_seed(1)
  truth <- data.frame(age = sample(20:69, 500, TRUE), noise = rnorm(500))
  bands <- cut(truth$age, c(0, 29, 39, 49, 59, 99))
  for (band in list(bands, as.ordered(bands), factor(truth$age > 44))) {
    truth$band <- band
    for (draw in drawn_by) {
      expect_identical(share_wrong(draw(without_cells(truth, "band")), truth, "band"), 0)
    }
  }
})

test_that("a few miscoded rows do not undo a nesting", {
  truth <- places()[c("region", "city", "noise")]
  data <- without_cells(truth, "region")
  data$region[101:104] <- levels(data$region)[as.integer(data$region[101:104]) %% 8 + 1]
  for (draw in drawn_by) expect_lt(share_wrong(draw(data), truth, "region"), 0.06)
})

test_that("a few agreeing rows are not taken for a nesting", {
  # Each of the six observed levels has one class, but only two of them repeat.
  answer <- factor(c(rep(NA, 100), "a", "a", "b", "b", "a", "b", "a", "b"))
  group <- factor(c(rep(1, 100), 1, 1, 2, 2, 3:6))
  imp <- quiet_mice(data.frame(answer, group), m = 20)
  expect_null(imp$loggedEvents)
  expect_gt(mean(imp$imp$answer[hidden_rows, ] == "b"), 0.05)
})

test_that("large opposite effects of nearly collinear predictors are not shrunk", {
  withr::local_seed(1)
  errors <- replicate(30, {
    size <- rnorm(600, sd = 0.6)
    graded <- \(slope) pmin(pmax(round(4 + slope * size + rnorm(600, sd = 1.6)), 1), 7)
    grade <- graded(-0.8)
    wear <- graded(0.5)
    cost <- 1.9 * size + 0.12 * grade - 0.08 * wear + rnorm(600, sd = 0.14)
    truth <- data.frame(cost, size, grade = factor(grade), wear = factor(wear))
    data <- with_random_gaps(truth, 0.25, sample(1e6, 1), c("size", "grade", "wear"))
    slopes <- \(table) coef(lm(cost ~ size + as.integer(grade) + as.integer(wear), table))[3:4]
    imp <- quiet_mice(data, seed = sample(1e6, 1))
    (slopes(mids_table(imp, 1)) + slopes(mids_table(imp, 2))) / 2 / slopes(truth) - 1
  })
  expect_lt(abs(mean(errors)), 0.03)
})
