local_methods(plain = method_plain, frame = environment())

clean <- data.frame(
  weight = round(60 + 10 * sin(1:30), 1), height = round(170 + 9 * cos(1:30), 1),
  age = 20 + (1:30 * 7) %% 31, smokes = rep(c("yes", "no", "no"), 10)
)
lines <- utils::capture.output(utils::write.csv(clean, row.names = FALSE, quote = FALSE))

fit_lines <- function(lines, ...) {
  fit_plain(utils::read.csv(text = lines, ...))
}

with_column <- function(values, ...) {
  fit_plain(cbind(clean, odd = rep_len(values, 30)), ...)
}

test_that("a clean table, and categories that only look odd, pass in silence", {
  expect_silent(fit_lines(lines))
  expect_silent(with_column(factor(c(4, 6, 8))))
  expect_silent(with_column(c("0", "1", "2", "3", "4 or more")))
  expect_silent(with_column(c("none", "some", "unknown")))
  expect_silent(with_column(c("18-24", "25-34", "35-44")))
  expect_silent(with_column(c("red;blue", "red;green")))
  expect_silent(with_column(c("caf\xe9", "tea")))
  expect_silent(with_column(c("1,5", "2,5"), types = c(odd = "categorical")))
  expect_silent(fit_plain(data.frame(X2001 = 1990:2010, X2002 = 1991:2011, X2003 = 1992:2012)))
})

test_that("a wrong separator is named", {
  expect_error(fit_lines(chartr(",", ";", lines)), 'with ";" as the separator')
  expect_error(fit_lines(chartr(",", "\t", lines)), "as the separator")
  expect_error(fit_lines(lines, sep = ";"), 'with "," as the separator')
  expect_warning(with_column(c("5;170", "2;168")), "looks like several columns")
})

test_that("numbers and dates read as text get an example and the cure", {
  expect_warning(fit_lines(chartr(",.", ";,", lines), sep = ";"), '"weight".*"68,4".*dec = ","')
  expect_warning(with_column(c("1.5", "2", "n/a")), '"odd" holds numbers as text, such as "n/a"')
  expect_warning(with_column(factor(c("$1,200", "$35"))), "numbers as text")
  expect_warning(fit_lines(c(lines, lines[1])), 'such as "weight".*header')
  dates <- as.Date("2024-03-01") + 1:5
  for (format in c("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d-Mar-%Y", "March %d, %Y", "%FT10:00")) {
    expect_warning(with_column(format(dates, format)), '"odd" holds dates as text')
  }
})

test_that("levels that differ in case or spaces, and markers of gaps, are named", {
  expect_warning(with_column(c("Yes", "no", "yes")), '"odd".*"Yes" and "yes"')
  expect_warning(with_column(factor(c("no", "no "))), "differ only in case or spaces")
  expect_warning(with_column(c("red", "blue", "N/A")), 'category "N/A"')
})

test_that("a missing header and blank rows are named", {
  expect_warning(fit_lines(lines[-1]), "header = FALSE")
  expect_message(fit_lines(c(lines, ",,,", ",,,")), "2 rows have nothing observed")
  expect_silent(fit_plain(make_missing(clean, 0.6, seed = 1)))
})

drop_ins <- list(
  fast_mice = function(data) fast_mice(data, m = 1, maxit = 1, printFlag = FALSE, seed = 1),
  fast_missforest = function(data) fast_missforest(data, maxiter = 1, ntree = 2)
)

for (name in names(drop_ins)) {
  test_that(paste(name, "names the same causes"), {
    fill_lines <- function(lines, ...) {
      drop_ins[[name]](utils::read.csv(text = lines, stringsAsFactors = TRUE, ...))
    }
    expect_silent(fill_lines(lines))
    expect_error(fill_lines(chartr(",", ";", lines)), 'with ";" as the separator')
    expect_warning(fill_lines(c(lines, "70,170,30,Yes")), '"smokes".*case or spaces')
    expect_warning(fill_lines(c(lines, "70,170,30,")), '"smokes" has blank cells.*na.strings')
    expect_warning(fill_lines(lines[-1]), "header = FALSE")
    expect_message(fill_lines(c(lines, ",,,"), na.strings = ""), "1 row has nothing observed")
    commas <- chartr(",.", ";,", c(lines, lines[-1]))
    expect_warning(fill_lines(commas, sep = ";"), '"weight".*dec = ","')
  })
}

test_that("fast_mice() lets an unused column hold anything", {
  data <- cbind(clean, note = c("a", "A", ""))
  predictors <- 1 - diag(5)
  predictors[, 5] <- 0
  expect_silent(fast_mice(data, 1, predictorMatrix = predictors, printFlag = FALSE, seed = 1))
})

test_that("a synthesizer names blank rows", {
  expect_message(ctgan(rbind(clean, NA), steps = 1, seed = 1), "1 row has nothing observed")
})

test_that("predict() names the cause when new rows were read another way", {
  fit <- fit_lines(lines)
  predict_lines <- function(lines, ...) predict(fit, utils::read.csv(text = lines, ...))
  expect_error(predict_lines(chartr(",", ";", lines)), '`newdata`.*";" as the separator')
  expect_error(predict_lines(chartr(",.", ";,", lines), sep = ";"), '"weight".*dec = ","')
  expect_error(predict_lines(c("Survey,,,", lines)), '"Survey".*header')
  expect_error(predict(fit, transform(clean, age = "old")), '"age".*such as "old"')
  expect_message(predict_lines(c(lines, ",,,")), "1 row has nothing observed")
  expect_silent(predict_lines(c(lines[1], ",,,", ",,,")))

  renamed <- function(name) predict(fit, rlang::set_names(clean, c(name, names(clean)[-1])))
  for (name in c("WEIGHT", "weight ", "weight.")) expect_error(renamed(name), "Rename it")
  expect_warning(renamed("X...weight"), '"weight" is added.*"X...weight" is not in the fit')
})

test_that("predict() tells a respelled category from a new one", {
  fit <- with_column(c("Z\u00fcrich", "Oslo"))
  predict_city <- function(city) predict(fit, cbind(clean[1, ], odd = city))
  expect_silent(predict_city("Rome"))
  expect_silent(predict_city(""))
  expect_warning(predict_city("OSLO"), '"OSLO" where the fit had "Oslo"')
  expect_warning(predict_city(factor(" Oslo")), '" Oslo" where the fit had "Oslo"')
  expect_warning(predict_city("n/a"), "na.strings")
  expect_warning(predict_city("Zu\u0308rich"), "accents")
  skip_if_not(l10n_info()[["UTF-8"]])
  expect_warning(predict_city("Z\xfcrich"), "another encoding")
})
