# These tests edit the bytes of stored models, whose layout is in src/core/base/fields.cpp.
saved <- readRDS(test_path("fixtures", sprintf("format-%d.rds", fit_format)))
field_types <- c(int32 = 4, float32 = 6, float64 = 7)

# `bytes`, followed by a field of the model itself. Its counts must be below 128.
append_field <- function(bytes, name, type, values) {
  bytes <- c(bytes, as.raw(c(0, type, nchar(name), 0, length(values))), charToRaw(name))
  c(bytes, raw(-length(bytes) %% 8), values)
}

# With its first letter changed, a field is absent under its old name.
hide_field <- function(bytes, name) {
  replace(bytes, grepRaw(name, bytes, fixed = TRUE), charToRaw("_"))
}

draw_with <- function(model) {
  synthesize(replace(saved$synthesizers$ctgan, "model", list(model)), 20, seed = 1)
}

test_that("unknown fields are ignored in every stored model, whatever their type", {
  add_fields <- function(bytes) {
    bytes <- append_field(bytes, "later", field_types[["float64"]], writeBin(pi, raw()))
    append_field(bytes, "much later", 99, as.raw(1:3))
  }
  for (fit in saved$fits) {
    later <- fit
    for (part in c("settings", "imputations")) {
      later[[part]] <- rapply(fit[[part]], add_fields, "raw", how = "replace")
    }
    expect_false(identical(later$imputations, fit$imputations))
    expect_identical(predict(later, saved$new_rows, 1), predict(fit, saved$new_rows, 1))
  }
  model <- saved$synthesizers$ctgan$model
  expect_identical(draw_with(add_fields(model)), draw_with(model))
})

test_that("an absent optional field has its default, and a field is found in any place", {
  without <- hide_field(saved$synthesizers$ctgan$model, "blur")
  with_blur <- function(blur) {
    draw_with(append_field(without, "blur", field_types[["float32"]], writeBin(blur, raw(), 4)))
  }
  expect_identical(draw_with(without), with_blur(0))
  expect_false(identical(draw_with(without), with_blur(0.5)))
})

test_that("a required field must be present, of its type and long enough", {
  model <- saved$synthesizers$ctgan$model
  without <- hide_field(model, "noise_size")
  size <- writeBin(as.integer(saved$synthesizers$ctgan$settings$noise_size), raw())
  with_size <- function(type, values) {
    draw_with(append_field(without, "noise_size", field_types[[type]], values))
  }
  expect_identical(with_size("int32", size), draw_with(model))
  expect_error(draw_with(without), "damaged")
  expect_error(with_size("float32", size), "damaged")
  expect_error(with_size("int32", size[1:3]), "damaged")
  expect_error(with_size("int32", writeBin(.Machine$integer.max, raw())), "damaged")
})
