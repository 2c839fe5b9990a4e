# One column of any supported class, to numbers and back. Nothing here standardises or rounds.
#
# "Cells" are a column's bare storage (a factor's codes, a date's days) with NA in every gap.
# Writing cells under the column's own attributes is what returns each class as it came.

# A class such as Surv stores several numbers a row, although its length() is its rows.
is_supported_column <- function(x) {
  typeof(x) %in% c("logical", "integer", "double", "character") &&
    !isS4(x) && length(unclass(x)) == NROW(x) && !inherits(x, "integer64")
}

is_text <- function(x) {
  is.character(x) || is.factor(x)
}

is_blank <- function(text) {
  !is.na(text) & !grepl("[^ \t\r\n]", text, useBytes = TRUE)
}

# Blank text and the codes that an SPSS file declares missing are gaps too.
column_cells <- function(x) {
  cells <- x
  if (!is.null(attributes(x))) attributes(cells) <- NULL
  if (is.character(cells)) {
    distinct <- unique(cells)
    blanks <- distinct[is_blank(distinct)]
    if (length(blanks) > 0) cells[cells %in% blanks] <- NA
  }
  if (!is.object(x)) {
    return(cells)
  }
  if (is.factor(x)) {
    blanks <- which(is_blank(attr(x, "levels")))
    if (length(blanks) > 0) cells[cells %in% blanks] <- NA
  } else if (inherits(x, "haven_labelled_spss")) {
    cells[cells %in% attr(x, "na_values")] <- NA
    limits <- attr(x, "na_range")
    if (!is.null(limits)) cells[which(cells >= limits[1] & cells <= limits[2])] <- NA
  }
  cells
}

column_gaps <- function(x) {
  if (is_supported_column(x)) {
    return(is.na(column_cells(x)))
  }
  gaps <- is.na(x)
  if (is.null(dim(gaps))) gaps else rowSums(gaps) > 0
}

column_types <- c("numeric", "categorical", "ordinal")

# How a supported column maps to numbers. `categories` holds the cells that occur in it, in order,
# and is NULL for a numeric column. `type` is one of `column_types`, or NULL to go by the column.
# With `two_valued = FALSE`, numbers stay numeric even if they take just two values.
new_codec <- function(x, type = NULL, two_valued = TRUE, cells = column_cells(x),
                      categories = if (type != "numeric") sorted_distinct(cells)) {
  type <- type %||% guess_type(x, cells, two_valued)
  list(
    storage = typeof(x),
    attributes = class_attributes(x),
    categories = categories,
    levels = length(categories),
    ordered = type == "ordinal"
  )
}

# A codec by the column's class alone: numbers stay numbers, and unused levels count.
class_codec <- function(x, cells) {
  categories <- if (is.factor(x)) {
    seq_len(nlevels(x))
  } else if (is.character(x)) {
    sorted_distinct(cells)
  } else if (is.logical(x) && !all(is.na(x))) {
    c(FALSE, TRUE)
  }
  type <- if (is.ordered(x)) "ordinal" else "categorical"
  new_codec(x, type, categories = if (length(categories) > 0) categories)
}

guess_type <- function(x, cells, two_valued) {
  if (is.ordered(x)) {
    return("ordinal")
  }
  categorical <- is_text(x) || is.logical(cells) || is_fully_labelled(x, cells) ||
    (two_valued && has_two_values(cells))
  if (categorical) "categorical" else "numeric"
}

is_fully_labelled <- function(x, cells) {
  inherits(x, "haven_labelled") && all(is.na(cells) | cells %in% attr(x, "labels", exact = TRUE))
}

has_two_values <- function(cells) {
  count <- function(values) sum(!is.na(unique(values)))
  # The first cells settle it for nearly every numeric column.
  count(cells[seq_len(min(length(cells), 50))]) <= 2 && count(cells) == 2
}

is_constant <- function(cells) {
  all(cells == cells[which.min(is.na(cells))], na.rm = TRUE)
}

# Text sorts by its bytes, so that codes, and with them results, are the same in every locale.
sorted_distinct <- function(cells) {
  distinct <- unique(cells)
  distinct <- distinct[!is.na(distinct)]
  distinct[order(if (is.character(distinct)) enc2utf8(distinct) else distinct, method = "radix")]
}

# The attributes that do not depend on a column's length.
class_attributes <- function(x) {
  kept <- attributes(x)
  kept <- kept[!names(kept) %in% c("names", "dim", "dimnames", "tsp")]
  if (length(kept) > 0 && !inherits(x, "ts")) kept
}

# Doubles: the values of a numeric column, or categories coded from 0. An unknown category is NA.
encode_cells <- function(codec, cells) {
  if (is.null(codec$categories)) as.double(cells) else match(cells, codec$categories) - 1
}

encode_column <- function(codec, x) {
  encode_cells(codec, column_cells(x))
}

# Cells from numbers. An integer column gets integers back only if all the numbers fit.
decode_cells <- function(codec, numbers) {
  if (!is.null(codec$categories)) {
    return(codec$categories[numbers + 1])
  }
  if (codec$storage == "integer") as_integer_if_fits(numbers) else numbers
}

as_integer_if_fits <- function(numbers) {
  fits <- all(numbers == round(numbers) & abs(numbers) <= .Machine$integer.max, na.rm = TRUE)
  if (fits) as.integer(numbers) else numbers
}

# `x` with `cells` written at `rows`.
fill_column <- function(x, rows, cells) {
  if (length(rows) == 0) {
    return(x)
  }
  classes <- oldClass(x)
  oldClass(x) <- NULL
  x[rows] <- cells
  oldClass(x) <- classes
  x
}

# A column of the codec's class that holds just `cells`.
new_column <- function(codec, cells) {
  attributes(cells) <- codec$attributes
  cells
}

missing_column <- function(codec, rows) {
  new_column(codec, rep(as.vector(NA, codec$storage), rows))
}
