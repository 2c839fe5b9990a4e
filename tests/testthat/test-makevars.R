# A package of the given files, each a vector of lines.
write_package <- function(folder, name, description, ...) {
  files <- list(NAMESPACE = "", ..., DESCRIPTION = c(
    paste("Package:", name), "Version: 1.0", "Title: Stub", "Description: A stub.",
    "License: GPL-2", "Author: Nobody", "Maintainer: Nobody <nobody@example.org>", description
  ))
  for (file in names(files)) {
    path <- file.path(folder, name, file)
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    writeLines(files[[file]], path)
  }
  file.path(folder, name)
}

test_that("LEMON is found when a profile prints, in a library that only it or R_LIBS names", {
  skip_on_cran()
  makevars <- test_path("..", "..", "src", "Makevars")
  skip_if_not(file.exists(makevars), "needs the package's sources")
  folder <- normalizePath(withr::local_tempdir(), "/")
  libraries <- file.path(folder, c("own library", "target"))
  lapply(libraries, dir.create)
  install <- function(package, library) {
    arguments <- c("CMD INSTALL --no-test-load --preclean -l", shQuote(c(library, package)))
    system2(file.path(R.home("bin"), "R"), arguments, stdout = FALSE, stderr = FALSE)
  }
  install(write_package(folder, "rlemon", NULL, "inst/lemon/stub.h" = "int stub;"), libraries[1])
  rule <- readLines(makevars)
  rule <- rule[grep("^LEMON =", rule):length(rule)]
  package <- write_package(
    folder, "probe", "LinkingTo: rlemon",
    "src/Makevars" = c("OBJECTS = core/transport/network_simplex.o", "all: $(SHLIB)", rule),
    "src/empty.cpp" = "", "src/core/transport/network_simplex.cpp" = "#include <lemon/stub.h>"
  )
  profile <- file.path(folder, "profile.R")
  noise <- c('cat("Welcome\\nback")', '.Last <- function() cat("Goodbye\\n")')
  withr::local_envvar(R_PROFILE_USER = profile, R_LIBS = libraries[1], R_TESTS = "")
  writeLines(noise, profile)
  expect_identical(install(package, libraries[2]), 0L)
  withr::local_envvar(R_LIBS = "")
  writeLines(c(noise, sprintf(".libPaths(%s)", deparse(libraries[1]))), profile)
  expect_identical(install(package, libraries[2]), 0L)
})
