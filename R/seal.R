# Checksums of fits and synthesizers. Any number is a valid weight, so only a checksum can tell that
# one was altered. It covers the R parts too, so no altered length or index reaches the core.

# A named list, followed by its checksum. Parts that are appended later are not covered.
seal <- function(parts) {
  c(parts, checksum = core_checksum(parts))
}

check_format <- function(x, formats, call) {
  if (!is.list(x) || !is_number(x[["format"]])) abort_damaged(call)
  if (!x$format %in% formats) {
    cli::cli_abort(c(
      "This fit has format {x$format}, and this version of infill reads
       {cli::qty(length(formats))}format{?s} {as.character(formats)}.",
      i = "Fit it again, or use the version that saved it."
    ), call = call)
  }
}

check_seal <- function(x, call) {
  sealed <- function() unclass(x)[seq_len(match("checksum", names(x), nomatch = 1) - 1)]
  check_checksum(x, .subset2(x, "checksum"), call, covered = sealed())
}

check_checksum <- function(x, expected, call, covered = x) {
  if (!identical(recall_checksum(x, covered), expected)) abort_damaged(call)
}

abort_damaged <- function(call) {
  cli::cli_abort(c(
    "This fit is damaged: a part of it has changed since it was made.",
    i = "Fit it again, or load an intact copy."
  ), call = call)
}

recent_checksums <- new.env(parent = emptyenv())

# Filling rows one at a time must not read a large model each time. R copies an object before
# changing it while it is held here, so the same object has the same checksum. Objects are let go at
# the next garbage collection.
recall_checksum <- function(x, covered) {
  entries <- recent_checksums$entries
  for (entry in entries) {
    if (rlang::is_reference(entry$object, x)) {
      return(entry$checksum)
    }
  }
  entry <- list(object = x, checksum = core_checksum(covered))
  recent_checksums$entries <- c(list(entry), utils::head(entries, 15))
  reg.finalizer(new.env(parent = emptyenv()), forget_checksums)
  entry$checksum
}

forget_checksums <- function(...) {
  recent_checksums$entries <- NULL
}
