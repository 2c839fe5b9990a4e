local_methods(plain = method_plain, frame = environment())

test_that("every class of column survives encoding and decoding", {
  data <- random_table(1, kinds = setdiff(names(column_makers()), "scaled"), prop = 0)
  for (x in data) {
    codec <- new_codec(x)
    expect_identical(new_column(codec, decode_cells(codec, encode_column(codec, x))), x)
  }
  input <- read_input(data)
  expect_identical(decode_rows(input$schema, input$table$values, vctrs::vec_slice(data, 0)), data)
})

test_that("an observed value comes back exactly from a long column, alone or with others", {
  x <- c(0, 100 + sin(1:50000))
  input <- read_input(data.frame(x), draws = TRUE)
  decode <- function(rows) decode_values(input$schema, 1, input$table$values[rows], draws = TRUE)
  expect_identical(decode(seq_along(x)), x)
  rows <- c(1:200, which.max(x))
  expect_identical(vapply(rows, decode, 0), x[rows])
})

test_that("numbers are standardised whatever their size", {
  data <- data.frame(tiny = 1e-200 * sin(1:9), huge = 1e300 * sin(1:9), far = 1e9 + sin(1:9))
  expected <- matrix(scale(sin(1:9)), 9, 3)
  expect_equal(read_input(data)$table$values, expected, tolerance = 1e-6)
})

test_that("two values, or labels for all values, make a column categorical", {
  skip_if_not_installed("haven")
  data <- data.frame(two = c(0, 1, 1), three = 1:3, order = ordered(c("b", "a", "c")))
  data$all <- haven::labelled(1:3, c(a = 1L, b = 2L, c = 3L))
  data$some <- haven::labelled(1:3, c(a = 1L))
  table <- read_input(data)$table
  expect_identical(table$levels, c(2L, 0L, 3L, 3L, 0L))
  expect_identical(table$ordered, c(FALSE, FALSE, TRUE, FALSE, FALSE))
  expect_identical(new_codec(data$two, two_valued = FALSE)$levels, 0L)
  typed <- read_input(data, types = c(two = "numeric", three = "ordinal"))$table
  expect_identical(typed$levels[1:2], c(0L, 3L))
  expect_true(typed$ordered[2])
})

test_that("blank text and codes declared missing are filled", {
  skip_if_not_installed("haven")
  data <- data.frame(text = c("a", "", "a", " ", "b"), factor = factor(c("u", "", "u", "v", NA)))
  data$spss <- haven::labelled_spss(c(1, 99, 2, -5, 6), na_values = 99, na_range = c(-9, -1))
  filled <- completed(fit_plain(data))
  expect_identical(filled$text, c("a", "a", "a", "a", "b"))
  expect_identical(filled$factor, factor(c("u", "u", "u", "v", "u"), c("", "u", "v")))
  expect_identical(bare(filled$spss), c(1, 3, 2, 3, 6))
  expect_identical(attr(filled$spss, "na_values"), 99)
})

test_that("no fill is a code that is declared missing", {
  skip_if_not_installed("haven")
  for (values in list(c(0, 1, 97, 200), c(0.5, 1, 97.5, 200))) {
    x <- haven::labelled_spss(values, na_values = c(98, 99), na_range = c(-Inf, -1))
    schema <- new_schema(list(x = x), draws = TRUE)
    wanted <- c(-30, -1, 1, 98, 99, 250)
    fills <- decode_values(schema, 1, (wanted - schema$centre) / schema$scale, draws = TRUE)
    expected <- if (schema$whole) c(0, 0, 1, 97, 100, 250) else c(0.1, 0.1, 1, 97.5, 97.5, 250)
    expect_equal(fills, expected)
  }
})

test_that("matrices come back as they came", {
  for (values in list(c(1.5, NA, 3, 7, 1, NA), c(1L, NA, 3L, 7L, 1L, NA), c("a", NA, "a"))) {
    data <- matrix(values, 3, dimnames = list(letters[1:3], NULL))
    fit <- fit_plain(data)
    filled <- completed(fit)
    expect_false(anyNA(filled))
    expect_identical(replace(filled, is.na(data), NA), data)
    expect_identical(predict(fit, data), filled)
  }
})

test_that("row names, and odd or absent column names, are kept", {
  data <- data.frame(c(1.5, NA, 4, 1), c("u", "u", NA, "v"), c(NA, 2, 3, 7), row.names = 4:1)
  for (names in list(c("a b", "`{\u00e9}\"", "a b"), c("", NA, "x"), NULL)) {
    names(data) <- names
    fit <- fit_plain(data)
    expect_identical(attributes(completed(fit))[names(attributes(data))], attributes(data))
    expect_identical(completed(fit)[[3]], c(4, 2, 3, 7))
    expect_identical(predict(fit, data), completed(fit))
  }
  expect_lt(.row_names_info(completed(fit_plain(airquality))), 0)
})

test_that("a grouped tibble is regrouped by its filled values", {
  skip_if_not_installed("dplyr")
  data <- dplyr::group_by(tibble::tibble(g = c("a", "a", NA, "b"), x = c(1, NA, 2, 6)), g)
  expected <- dplyr::group_by(tibble::tibble(g = c("a", "a", "a", "b"), x = c(1, 3, 2, 6)), g)
  expect_identical(completed(fit_plain(data)), expected)
})

test_that("a data.table shares nothing with its fit or its result, and keeps only a true key", {
  skip_if_not_installed("data.table")
  data <- data.table::data.table(a = c(NA, 1, 2, 6), b = c(1, 2, 3, 4), key = "a")
  fit <- fit_plain(data)
  filled <- completed(fit)
  expect_null(data.table::key(filled))
  data.table::set(filled, 1L, "b", 50)
  data.table::set(filled, j = "added", value = 1)
  data.table::set(data, 2L, "b", 60)
  expect_identical(data$b, c(1, 60, 3, 4))
  expect_identical(completed(fit)$b, c(1, 2, 3, 4))
  expect_identical(data.table::key(completed(fit_plain(data.table::setkeyv(data, "b")))), "b")
})

test_that("columns that cannot be modelled are carried, and one warning names those with gaps", {
  data <- data.frame(x = c(NA, sin(2:30)), none = NA, id = paste0("p", 1:30), kept = c(NA, 2:30))
  data$note <- factor(c(NA, paste("note", 2:30)))
  data$list <- as.list(c(NA, 2:30))
  warnings <- capture_warnings(fit <- fit_plain(data, carry = "kept"))
  expect_length(warnings, 1)
  expect_match(warnings, '(?s)"none".*no observed.*"note".*free text.*"list"', perl = TRUE)
  expect_no_match(warnings, '"id"|"kept"')
  expect_identical(completed(fit)[-1], data[-1])
  expect_identical(summary(fit, estimate = FALSE)$left_out$column, names(data)[-1])
  expect_false(anyNA(completed(fit_plain(data[c(1, 5)], types = c(note = "categorical")))))
})

test_that("synthetic rows are no predictor, no validation cells and no evidence for draws", {
  data <- data.frame(x = c(NA, 1:9, rep(100, 10)), .synthetic = rep(c(FALSE, TRUE), each = 10))
  table <- read_input(data)$table
  expect_identical(ncol(table$values), 1L)
  expect_true(all(hold_out_cells(table, 0.9, seed = 1)$rows[[1]] <= 10))
  expect_identical(summary(fit_plain(data))$columns$checked, 9L)
  fit <- allow_thin(fit_plain(data, m = 20, seed = 1))
  expect_lt(max(vapply(1:20, function(i) completed(fit, i)$x[1], 0)), 10)
})

test_that("held-out cells are a share of the observed ones, and never the last", {
  table <- read_input(data.frame(a = c(NA, sin(2:201)), b = c(1.5, rep(NA, 200))))$table
  held <- hold_out_cells(table, 0.1, seed = 1)
  expect_identical(lengths(held$rows), c(20L, 0L))
  expect_identical(held$truth[[1]], table$values[held$rows[[1]], 1])
  row_numbers <- list(values = lapply(1:2, function(j) which(is.na(held$table$values[, j]))))
  expect_identical(held_out_fills(held, row_numbers)$values, held$rows)
  expect_identical(colSums(!is.na(hold_out_cells(table, 1, seed = 1)$table$values)), c(1, 1))
})

test_that("folds cover every observed cell once, and hide one cell of a row at a time", {
  table <- new_table(matrix(sin(1:250), 50))
  hidden <- lapply(1:10, function(fold) is.na(hold_out_fold(table, fold, 10, 1)$table$values))
  expect_true(all(Reduce(`+`, hidden) == 1))
  expect_identical(max(vapply(hidden, rowSums, numeric(50))), 1)
})

test_that("tables past a limit are refused with the way out", {
  long <- vctrs::new_data_frame(list(a = seq_len(2e8)))
  expect_error(fit_plain(long), "at most 100,000,000 rows, not 200,000,000")
  expect_error(fit_plain(matrix(1, 1, 20001)), "at most 20,000 columns")
  expect_error(fit_plain(data.frame(a = factor(rep(1:5001, 2)))), '"a" must have at most 5,000')
  withr::local_options(infill.max_memory = 0.001)
  expect_error(fit_plain(matrix(1, 1e4, 10)), "needs about 0.0064 GB")
  expect_error(fit_plain(airquality, m = 5000), "Lower `m`")
})

test_that("a grouped tibble keeps its own attributes", {
  skip_if_not_installed("dplyr")
  data <- dplyr::group_by(data.frame(group = c("a", "a", "b", NA), x = c(1, NA, 3, 5)), group)
  attr(data, "label") <- "Wave 1"
  filled <- completed(fit_cheaply(data, "plain"))
  expect_identical(attr(filled, "label"), "Wave 1")
  expect_identical(dplyr::group_size(filled), c(3L, 1L))
})

test_that("a column whose range overflows is named", {
  expect_error(fit_plain(data.frame(x = c(-1e308, 0, 1e308, NA))), '"x" must span less')
})
