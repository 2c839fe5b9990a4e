# Builds the package if need be, then runs the tests of tests/cpp and of tests/testthat. An argument
# picks R's test files by name, or the C++ tests if it is "cpp". Tests that need another suggested
# package are skipped without it.
source("tools/setup.R")
set_up(suggested = c("callr", "testthat"))

# Links the package's own objects, and counts each test once for each instruction set.
cpp_test_counts <- function() {
  setting <- function(name) r_command(c("config", name), stdout = TRUE)
  variables <- c(
    BUILD = file.path(build_folder, "cpp"), BUILT_SRC = file.path(build_folder, "src"),
    CXX = paste(setting("CXX17"), setting("CXX17STD")),
    CXXFLAGS = paste(setting("CXX17FLAGS"), "-O1 -g0"), LDFLAGS = setting("LDFLAGS")
  )
  arguments <- c("-f tests/cpp/Makefile", shQuote(paste0(names(variables), "=", variables)))
  message("Building and running tests/cpp")
  output <- suppressWarnings(system2(Sys.getenv("MAKE", "make"), arguments, stdout = TRUE))
  passed <- startsWith(output, "pass ")
  writeLines(c(output[!passed], sprintf("%d C++ tests passed", sum(passed))))
  # A crash or a failed build prints no line of its own.
  is_broken <- !is.null(attr(output, "status")) || !any(passed)
  c(passed = sum(passed), failed = max(sum(startsWith(output, "FAIL ")), is_broken), skipped = 0)
}

r_test_counts <- function(filter) {
  Sys.setenv(NOT_CRAN = "true")
  results <- as.data.frame(testthat::test_dir(
    "tests/testthat",
    filter = filter, reporter = "summary", stop_on_failure = FALSE,
    package = "infill", load_package = "installed"
  ))
  failed <- results$failed > 0 | results$error
  skipped <- results$skipped & !failed
  c(passed = sum(!failed & !skipped), failed = sum(failed), skipped = sum(skipped))
}

filter <- commandArgs(trailingOnly = TRUE)
counts <- if (length(filter) == 0) {
  cpp_test_counts() + r_test_counts(NULL)
} else if (filter[1] == "cpp") {
  cpp_test_counts()
} else {
  r_test_counts(filter[1])
}
cat(sprintf("%d skipped\n", counts[["skipped"]]))
cat(sprintf("%d passed, %d failed\n", counts[["passed"]], counts[["failed"]]))
quit(status = as.integer(counts[["failed"]] > 0))
