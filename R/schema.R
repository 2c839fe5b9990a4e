# The schema: which columns of a table are modelled, and on what scale.
#
# `names`, `labels` and `left_out` (why a column is not modelled, or NA) cover every column.
# `modelled` has the positions of the rest, and these have an entry for each of them:
#   codecs         see new_codec()
#   centre, scale  encoded = (value - centre) / scale; 0 and 1 for categories
#   low, high      the observed range
#   lower, upper   the user's bounds
#   whole          whether every observed value is a whole number
#   known          the sorted observed values of a column, unless rounding restores them
# A schema for `draws` or for best `guesses` also has a `support`: see infer_support(). One for best
# guesses has `wild` too: see set_wild_values_aside().

new_schema <- function(columns, types = NULL, carry = NULL, bounds = NULL, call = caller_env(),
                       draws = FALSE, guesses = FALSE) {
  types <- by_column(types, columns, "types", 'c(grade = "ordinal")', call)
  bounds <- by_column(bounds, columns, "bounds", "list(age = c(0, 120))", call)
  left_out <- rep(NA_character_, length(columns))
  left_out[select_columns(carry, columns, "carry", call)] <- "carry"
  if (!is.null(synthetic_rows(columns))) left_out[names(columns) == ".synthetic"] <- "synthetic"
  read <- read_columns(columns, reading_options(), call, types, left_out)
  described <- lapply(read$modelled, function(position) {
    cells <- read$cells[[position]]
    label <- read$labels[position]
    limits <- check_bounds(bounds[[position]], columns[[position]], cells, label, call)
    describe_column(cells, read$codecs[[position]]$levels, limits, label, call)
  })
  gather <- function(field, type) vapply(described, .subset2, type, field)
  bounds <- list(lower = gather("lower", 0), upper = gather("upper", 0))
  schema <- list(
    names = names(columns), labels = read$labels, left_out = read$left_out,
    modelled = read$modelled, codecs = read$codecs[read$modelled],
    known = lapply(described, .subset2, "known"),
    centre = gather("centre", 0), scale = gather("scale", 0), whole = gather("whole", NA),
    low = gather("low", 0), high = gather("high", 0)
  )
  schema$lower <- closed_bound(bounds$lower, schema$whole, ceiling, -Inf)
  schema$upper <- closed_bound(bounds$upper, schema$whole, floor, Inf)
  if (guesses) schema <- set_wild_values_aside(schema, columns)
  if (draws || guesses) schema$support <- infer_support(schema, columns, bounds)
  schema
}

closed_bound <- function(bound, whole, inwards, none) {
  bound[whole] <- inwards(bound[whole])
  replace(bound, is.na(bound), none)
}

# The marks that ctgan_augment() leaves, or NULL.
synthetic_rows <- function(columns) {
  marks <- columns[[".synthetic"]]
  if (is.logical(marks)) marks %in% TRUE
}

real_rows <- function(columns) {
  which(!(synthetic_rows(columns) %||% logical(NROW(columns[[1]]))))
}

left_out_reasons <- c(
  carry = "listed in `carry`",
  synthetic = "marks synthetic rows",
  unsupported = "its class is none of double, integer, logical, text, factor, Date and POSIXct",
  empty = "no observed value",
  infinite = "it holds infinite values",
  levels = "too many categories",
  identifier = "an identifier or free text (over 90% of its values are distinct)"
)

# Text is an identifier if more than `cells` are observed and more than the share `distinct` of them
# differ. Raising either one has more columns modelled.
identifier_limits <- list(cells = 20, distinct = 0.9)

reason_to_leave_out <- function(x, cells, typed) {
  if (is.null(cells)) {
    return("unsupported")
  }
  observed <- if (anyNA(cells)) sum(!is.na(cells)) else length(cells)
  if (observed == 0) {
    return("empty")
  }
  identifier <- !typed && is_text(x) && observed > identifier_limits$cells &&
    sum(!is.na(unique(cells))) > identifier_limits$distinct * observed
  if (identifier) "identifier" else NA_character_
}

describe_column <- function(cells, levels, limits, label, call) {
  if (levels > 0) {
    return(list(
      centre = 0, scale = 1, whole = TRUE, low = 0, high = levels - 1, lower = -Inf, upper = Inf
    ))
  }
  observed <- as.double(cells[!is.na(cells)])
  low <- min(observed)
  high <- max(observed)
  if (high - low == Inf) {
    cli::cli_abort(c(
      "Column {.val {label}} must span less than the largest number, not {low} to {high}.",
      i = "Rescale it, or set values that stand for missing to {.code NA}."
    ), call = call)
  }
  whole <- all(observed == trunc(observed))
  exact <- whole && max(-low, high) < largest_exact_whole
  c(centre_and_scale(observed, low, high), list(
    whole = whole, low = low, high = high, lower = limits[1], upper = limits[2],
    known = if (!exact) sort.int(unique(observed), method = "radix")
  ))
}

# The mean and the standard deviation, which is taken as 1 for a constant.
centre_and_scale <- function(observed, low = min(observed), high = max(observed)) {
  if (high == low) {
    return(list(centre = low, scale = 1))
  }
  # Squares are taken on a unit scale, where they neither overflow nor vanish.
  size <- max(high, -low)
  unit <- observed / size
  middle <- mean.default(unit)
  list(centre = size * middle, scale = size * sqrt(sum((unit - middle)^2) / (length(unit) - 1)))
}

check_type <- function(type, x, label, call) {
  if (!rlang::is_string(type) || !type %in% column_types) {
    rule <- paste("one of", toString(dQuote(column_types, FALSE)), "for", dQuote(label, FALSE))
    abort_argument("types", rule, type, call)
  }
  if (type == "numeric" && (is_text(x) || is.logical(x))) {
    cli::cli_abort(c(
      "{.arg types} cannot make column {.val {label}} numeric: it is {.cls {class(x)}}.",
      i = 'Convert it to numbers first, or use "ordinal".'
    ), call = call)
  }
}

check_finite <- function(cells, label, call) {
  if (!any(is.infinite(cells))) {
    return()
  }
  cli::cli_abort(c(
    "Column {.val {label}} must hold finite values, not {cells[is.infinite(cells)][1]}
     (row {which(is.infinite(cells))[1]}).",
    i = "Set such cells to {.code NA} to have them filled."
  ), call = call)
}
