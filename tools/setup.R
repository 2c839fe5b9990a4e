# Set-up shared by the scripts in this folder, which run from the root of the checkout.

# The packages in some fields of DESCRIPTION, as their lowest versions named by package.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(stats::na.omit(read.dcf("DESCRIPTION", fields)[1, ]), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")
  names(versions) <- sub("[[:space:](].*", "", entries)
  versions
}

is_available <- function(package, version) {
  nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
}

# Puts `library` first, for this process and the ones that it starts.
use_library <- function(library) {
  dir.create(library, showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(library, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = "-j2")
}

# Installs what the package needs, and the `suggested` packages, unless they are there already.
install_dependencies <- function(suggested = character()) {
  required <- declared_packages(c("Imports", "LinkingTo"))
  needed <- c(required, declared_packages("Suggests")[suggested])
  lacking <- function() unique(names(needed)[!mapply(is_available, names(needed), needed)])
  if (length(lacking()) == 0) {
    return(invisible())
  }
  if (length(getOption("repos")) == 0 || "@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  options(timeout = max(600, getOption("timeout")))
  # testthat needs fs, which otherwise needs the system's libuv headers.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  utils::install.packages(lacking(), lib = .libPaths()[1], Ncpus = 2)
  if (length(lacking()) > 0) stop("Could not install ", toString(lacking()), ".", call. = FALSE)
}

r_command <- function(arguments, ...) {
  system2(file.path(R.home("bin"), "R"), c("CMD", arguments), ...)
}

# The package is built in a copy, which keeps its object files from one build to the next.
build_folder <- file.path(".library", "build", getRversion())

source_files <- function(root = ".") {
  files <- lapply(c("R", "src", "inst", "man"), function(folder) {
    file.path(folder, list.files(file.path(root, folder), recursive = TRUE))
  })
  files <- c("DESCRIPTION", "NAMESPACE", unlist(files))
  files[!grepl("\\.(o|so|dll)$|^src/generated/", files)]
}

# Copies only what differs, since make goes by dates. A new Makevars may have other flags or
# objects, so it starts the build afresh.
update_build_folder <- function() {
  is_current <- function(file) {
    isTRUE(tools::md5sum(file) == tools::md5sum(file.path(build_folder, file)))
  }
  if (!is_current("src/Makevars")) unlink(build_folder, recursive = TRUE)
  unlink(file.path(build_folder, setdiff(source_files(build_folder), source_files())))
  for (file in Filter(Negate(is_current), source_files())) {
    copy <- file.path(build_folder, file)
    dir.create(dirname(copy), showWarnings = FALSE, recursive = TRUE)
    file.copy(file, copy, overwrite = TRUE)
  }
}

install_checkout <- function() {
  update_build_folder()
  status <- r_command(c("INSTALL", paste0("--library=", shQuote(.libPaths()[1])), build_folder))
  if (status != 0) stop("infill did not build: see the output above.", call. = FALSE)
}

# Installs the checkout into its own library, `.library`, if it has changed since the last time.
# The user's libraries are read, never written.
set_up <- function(suggested = character()) {
  use_library(".library")
  install_dependencies(suggested)
  state <- c(R.version.string, paste(source_files(), tools::md5sum(source_files())))
  stamp <- file.path(".library", "infill", "sources.md5")
  if (!dir.exists(build_folder) || !file.exists(stamp) || !identical(readLines(stamp), state)) {
    unlink(stamp)
    install_checkout()
    writeLines(state, stamp)
  }
}
