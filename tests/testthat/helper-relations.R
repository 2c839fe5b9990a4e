hide <- function(x, prop) {
  replace(x, stats::runif(length(x)) < prop, NA)
}

# Each plants a relation in some new columns, given a hidden factor `z`, and counts the rows of a
# table that break it.
planted_relations <- list(
  total = list(
    make = function(z) {
      items <- replicate(sample(2:4, 1), pmin(pmax(round(3 + z + rnorm(length(z))), 1), 5))
      data.frame(item = items, total = rowSums(items))
    },
    broken = function(x) {
      items <- as.matrix(x[startsWith(names(x), "item")])
      sum(rowSums(items) != x$total) + sum(!items %in% 1:5)
    }
  ),
  spending = list(
    make = function(z) {
      food <- round(exp(3 + z / 2 + rnorm(length(z), 0, 0.5)), 2)
      rent <- round(exp(4 + rnorm(length(z), 0, 0.7)), 2)
      data.frame(spent = food + rent, food, rent)
    },
    broken = function(x) sum(abs(x$food + x$rent - x$spent) > 1e-8 | x$food <= 0 | x$rent <= 0)
  ),
  units = list(
    make = function(z) {
      celsius <- 15 + 5 * z + rnorm(length(z))
      data.frame(celsius, hot = 1.8 * celsius + 32)
    },
    broken = function(x) sum(abs(1.8 * x$celsius + 32 - x$hot) > 1e-8)
  ),
  rounded_units = list(
    make = function(z) {
      height <- 170 + 7 * z + rnorm(length(z), 0, 6)
      data.frame(cm = round(height), inch = round(height / 2.54, 1))
    },
    broken = function(x) sum(abs(2.54 * x$inch - x$cm) > 0.63 | x$cm != round(x$cm))
  ),
  percentages = list(
    make = function(z) {
      parts <- matrix(rgamma(3 * length(z), 3), ncol = 3) * cbind(exp(z / 3), 1, 1)
      data.frame(percent = round(100 * parts / rowSums(parts), 1))
    },
    broken = function(x) {
      parts <- as.matrix(x[startsWith(names(x), "percent")])
      sum(abs(rowSums(parts) - 100) > 0.11) + sum(parts < 0)
    }
  ),
  one_hot = list(
    make = function(z) data.frame(is = outer(findInterval(z + rnorm(length(z)), -1:1), 0:3, `==`)),
    broken = function(x) sum(rowSums(x[startsWith(names(x), "is.")]) != 1)
  ),
  dates = list(
    make = function(z) {
      arrive <- as.Date("2020-01-01") + sample(2000, length(z), TRUE)
      data.frame(arrive, leave = arrive + rpois(length(z), exp(1 + z / 2)))
    },
    broken = function(x) sum(x$leave < x$arrive)
  ),
  part = list(
    make = function(z) {
      asked <- rpois(length(z), 8 * exp(z / 2))
      data.frame(asked, right = rbinom(length(z), asked, 0.8))
    },
    broken = function(x) sum(x$right > x$asked)
  ),
  nesting = list(
    make = function(z) {
      city <- sample(12, length(z), TRUE)
      data.frame(city = LETTERS[city], country = factor(city %% 4))
    },
    broken = function(x) sum(match(x$city, LETTERS) %% 4 != as.character(x$country))
  ),
  zeros = list(
    make = function(z) {
      job <- z + rnorm(length(z)) > -0.5
      hours <- job * (5 + rpois(length(z), 30))
      data.frame(job = factor(job, labels = c("no", "yes")), hours)
    },
    broken = function(x) sum((x$job == "no") != (x$hours == 0))
  ),
  cuts = list(
    make = function(z) {
      age <- sample(18:80, length(z), TRUE)
      data.frame(age, band = cut(age, c(0, 35, 60, 99)))
    },
    broken = function(x) sum(cut(x$age, c(0, 35, 60, 99)) != x$band)
  )
)

planted_table <- function(kinds, rows, prop) {
  z <- rnorm(rows)
  parts <- lapply(unname(planted_relations[kinds]), function(planted) planted$make(z))
  data <- do.call(cbind, c(parts, list(other = z + rnorm(rows))))
  data[] <- lapply(data, hide, prop)
  data
}

count_broken <- function(data, kinds) {
  vapply(planted_relations[kinds], function(planted) planted$broken(data), 0)
}

relations_in <- function(data) {
  input <- suppressWarnings(suppressMessages(read_input(data)))
  found <- find_relations(input$schema, input$columns, TRUE, NULL, one_thread(), NULL)
  sub("^[0-9]+\\. ", "", describe_relations(found, input$schema))
}

expect_observed_kept <- function(filled, data) {
  expect_false(anyNA(filled))
  expect_identical(replace(filled, is.na(data), NA), data)
}
