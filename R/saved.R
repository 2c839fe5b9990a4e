# Fits and synthesizers may come from a file that another version saved, or that was damaged. These
# checks cover their outline. The core checks every size and index that it is given.

# The parts of a fit or a synthesizer of any format up to `newest`, as a plain list.
check_saved <- function(x, newest, call) {
  if (!is.list(x) || !is_number(.subset2(x, "format"))) abort_damaged(call)
  parts <- unclass(x)
  if (!parts$format %in% seq_len(newest)) {
    cli::cli_abort(c(
      "This fit has format {parts$format}, and this version of infill reads formats 1 to {newest}.",
      i = "Fit it again, or use the version that saved it."
    ), call = call)
  }
  if (!is_intact_schema(parts$schema)) abort_damaged(call)
  parts
}

is_intact_schema <- function(schema) {
  if (!is.list(schema) || !is.integer(schema$modelled)) {
    return(FALSE)
  }
  by_column <- c("codecs", "known", "centre", "scale", "whole", "low", "high", "lower", "upper")
  units <- c(schema$centre, schema$scale)
  all(lengths(schema[by_column]) == length(schema$modelled)) &&
    all(schema$modelled %in% seq_along(schema$labels)) && is.double(units) && all(is.finite(units))
}

abort_damaged <- function(call) {
  cli::cli_abort(c(
    "This fit is damaged: a part of it has changed since it was made.",
    i = "Fit it again, or load an intact copy."
  ), call = call)
}

# Runs `code`, which applies a stored model. A model with a wrong part fails with an error from deep
# within R or the core, and this says what that error is likely to mean.
with_stored_model <- function(code, call) {
  withCallingHandlers(code, error = function(error) {
    if (inherits(error, "rlang_error")) {
      return()
    }
    cli::cli_abort("The fit's model could not be applied. It may be damaged.",
      parent = error, call = call
    )
  })
}
