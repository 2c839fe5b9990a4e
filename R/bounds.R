# A column's entry in `bounds`, as two numbers on the scale of its cells; NA for a side not given.
check_bounds <- function(bounds, x, cells, label, call) {
  if (is.null(bounds)) {
    return(c(NA_real_, NA_real_))
  }
  if (is_text(x) || is.logical(x)) {
    cli::cli_abort(
      "{.arg bounds} needs numbers or dates, and column {.val {label}} is {.cls {class(x)}}.",
      call = call
    )
  }
  limits <- bounds_as_numbers(bounds, x, label, call)
  if (isTRUE(limits[1] > limits[2])) {
    cli::cli_abort(
      "{.arg bounds} of column {.val {label}} must give the lower limit first, not
       {format(bounds[1])} and then {format(bounds[2])}.",
      call = call
    )
  }
  outside <- which(cells < limits[1] | cells > limits[2])
  if (length(outside) > 0) {
    cli::cli_abort(c(
      "{.arg bounds} of column {.val {label}} must include its observed values, but row
       {outside[1]} holds {format(x[outside[1]])}.",
      i = "Widen the bounds, or set such cells to {.code NA} to have them filled."
    ), call = call)
  }
  limits
}

bounds_as_numbers <- function(bounds, x, label, call) {
  if (identical(unname(bounds), c(NA, NA))) {
    return(c(NA_real_, NA_real_))
  }
  if (inherits(bounds, "POSIXlt")) bounds <- as.POSIXct(bounds)
  if (length(bounds) != 2 || column_family(bounds) != column_family(x)) {
    rule <- paste0("two ", column_family(x), " (lower, upper) for ", dQuote(label, FALSE))
    abort_argument("bounds", rule, bounds, call)
  }
  if (inherits(x, "difftime")) units(bounds) <- units(x)
  as.double(unclass(bounds))
}
