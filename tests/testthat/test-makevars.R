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

# The output of R CMD INSTALL, with a `status` attribute if it failed.
install_from <- function(package, library, ...) {
  arguments <- c("CMD INSTALL --no-test-load", ..., "-l", shQuote(c(library, package)))
  suppressWarnings(system2(file.path(R.home("bin"), "R"), arguments, stdout = TRUE, stderr = TRUE))
}

# A `package` of tiny sources under the real Makevars, and two `libraries`, of which the first holds
# a stand-in for rlemon and is named by R_LIBS.
local_probe <- function(frame = parent.frame()) {
  skip_on_cran()
  makevars <- test_path("..", "..", "src", "Makevars")
  skip_if_not(file.exists(makevars), "needs the package's sources")
  folder <- normalizePath(withr::local_tempdir(.local_envir = frame), "/")
  libraries <- file.path(folder, c("own library", "target"))
  lapply(libraries, dir.create)
  withr::local_envvar(R_LIBS = libraries[1], R_TESTS = "", .local_envir = frame)
  install_from(write_package(folder, "rlemon", NULL, "inst/lemon/stub.h" = ""), libraries[1])
  rules <- grep("^\t\\S+\\.o( \\\\)?$", readLines(makevars), invert = TRUE, value = TRUE)
  objects <- "OBJECTS = generated/bindings.o core/transport/network_simplex.o"
  package <- write_package(
    folder, "probe", "LinkingTo: rlemon",
    "src/Makevars" = sub("^OBJECTS =.*", objects, rules),
    "src/RcppExports.cpp" = "", "src/r_base.cpp" = "", "src/r_convert.h" = "",
    "src/core/base/table.h" = "", "src/core/transport/network_simplex.cpp" = c(
      "#include <lemon/stub.h>", '#include "core/base/table.h"'
    )
  )
  list(package = package, libraries = libraries)
}

test_that("the package installs when a profile prints, with rlemon where only it or R_LIBS says", {
  probe <- local_probe()
  profile <- withr::local_tempfile()
  withr::local_envvar(R_PROFILE_USER = profile)
  expect_installs <- function(...) {
    writeLines(c('cat("Welcome\\nback")', '.Last <- function() cat("Goodbye\\n")', ...), profile)
    output <- install_from(probe$package, probe$libraries[2], "--preclean")
    expect_match(output, "Welcome", all = FALSE)
    expect_null(attr(output, "status"))
  }
  expect_installs()
  withr::local_envvar(R_LIBS = "")
  expect_installs(sprintf(".libPaths(%s)", deparse(probe$libraries[1])))
})

test_that("objects are rebuilt when a header or a joined source changes, and only then", {
  probe <- local_probe()
  compiled_after_changing <- function(file = NULL) {
    # Older dates, for file systems that count whole seconds.
    Sys.setFileTime(list.files(probe$package, recursive = TRUE, full.names = TRUE), Sys.time() - 60)
    if (!is.null(file)) writeLines("// changed", file.path(probe$package, "src", file))
    output <- install_from(probe$package, probe$libraries[2])
    expect_null(attr(output, "status"))
    basename(sub(".* ", "", grep(" -c ", output, value = TRUE)))
  }
  both <- c("bindings.o", "network_simplex.o")
  expect_setequal(compiled_after_changing(), both)
  expect_length(compiled_after_changing(), 0)
  expect_setequal(compiled_after_changing("core/base/table.h"), both)
  expect_setequal(compiled_after_changing("r_convert.h"), both)
  expect_identical(compiled_after_changing("r_base.cpp"), "bindings.o")
})
