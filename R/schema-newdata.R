# New rows, matched to the columns and classes that a schema was made from.

# `columns` has the new table's columns, each able to hold its fills, then any modelled column that
# it lacked. `positions` says where each of the schema's columns is among them.
read_newdata <- function(schema, newdata, call) {
  check_table(newdata, min_rows = 0, call = call)
  check_size(newdata, call = call)
  columns <- table_columns(newdata)
  positions <- match_columns(schema, columns, call)
  absent <- which(is.na(positions[schema$modelled]))
  if (length(absent) > 0) {
    added <- lapply(schema$codecs[absent], missing_column, nrow(newdata))
    names(added) <- schema$names[schema$modelled[absent]]
    lines <- sprintf("Column %s is added, with every cell filled.", quote_text(names(added)))
    spare <- column_labels(columns)[!seq_along(columns) %in% positions]
    hints <- sprintf("Column %s is not in the fit. Rename it if it is meant.", quote_text(spare))
    warn_lines("`newdata` lacks columns that the fit uses.", c(lines, utils::head(hints, 3)), call)
    positions[schema$modelled[absent]] <- length(columns) + seq_along(absent)
    columns <- c(columns, added)
  }
  if (length(schema$modelled) < length(positions)) {
    unfilled <- unfilled_columns(schema, columns, positions)
    if (length(unfilled) > 0) warn_lines(not_all_filled, describe_left_out(schema, unfilled), call)
  }
  for (index in seq_along(schema$modelled)) {
    source <- schema$modelled[index]
    columns[[positions[source]]] <- conform_column(
      columns[[positions[source]]], schema$codecs[[index]], schema$labels[source], call
    )
  }
  list(columns = columns, positions = positions)
}

# By name, with repeated names in their order; by position if either table has no names.
match_columns <- function(schema, columns, call) {
  width <- length(schema$labels)
  if (is.null(schema$names) || is.null(names(columns))) {
    if (length(columns) != width) {
      cli::cli_abort(
        "{.arg newdata} must have {width} column{?s}, not {length(columns)}: without names,
         columns are matched by position.",
        call = call
      )
    }
    return(seq_len(width))
  }
  if (identical(schema$names, names(columns))) {
    return(seq_len(width))
  }
  positions <- match(make.unique(schema$labels), make.unique(column_labels(columns)))
  absent <- schema$labels[schema$modelled][is.na(positions[schema$modelled])]
  if (length(absent) > 0) {
    check_respelled_names(absent, column_labels(columns)[!seq_along(columns) %in% positions], call)
  }
  if (length(absent) == length(schema$modelled)) {
    check_separator(columns, call, "newdata")
    cli::cli_abort(c(
      "{.arg newdata} must have the fit's columns, such as {.val {absent[1]}}, and has none of
       them.",
      i = "Its first name is {.val {names(columns)[1]}}. If it comes from a file, check the
           separator, and that the header is the first line read."
    ), call = call)
  }
  positions
}

# Columns of one family can stand in for each other.
column_family <- function(x) {
  if (!is_supported_column(x)) {
    return(class(x)[1])
  }
  if (is_text(x)) {
    return("text or categories")
  }
  classes <- c(Date = "dates", POSIXct = "date-times", difftime = "durations")
  dated <- classes[inherits(x, names(classes), which = TRUE) > 0]
  if (length(dated) > 0) dated[[1]] else if (is.logical(x)) "logical values" else "numbers"
}

is_as_fitted <- function(x, codec) {
  typeof(x) == codec$storage && identical(attributes(x), codec$attributes)
}

conform_column <- function(x, codec, label, call) {
  if (is.double(x)) check_finite(unclass(x), label, call)
  if (is_as_fitted(x, codec)) {
    return(x)
  }
  if (all(column_gaps(x))) {
    return(missing_column(codec, NROW(x)))
  }
  fitted <- missing_column(codec, 0)
  if (column_family(x) != column_family(fitted)) {
    cause <- if (is_text(x)) misread_text(x) %||% unconverted_text(x)
    cli::cli_abort(c(
      "Column {.val {label}} of {.arg newdata} must hold {column_family(fitted)}, as in the fit,
       not {column_family(x)}.",
      i = if (!is.null(cause)) "It {cause}"
    ), call = call)
  }
  if (is.factor(x)) with_levels(x, levels(fitted) %||% codec$categories) else x
}

# A factor that has at least these levels, and has them first if it lacked any.
with_levels <- function(x, needed) {
  if (all(needed %in% levels(x))) {
    return(x)
  }
  merged <- union(needed, levels(x))
  x <- fill_column(x, seq_along(x), match(levels(x), merged)[as.integer(x)])
  attr(x, "levels") <- merged
  x
}

# The cells of a column of class `from`, as those of the same values in a column of class `to`.
translate_cells <- function(cells, from, to) {
  if (is.factor(from)) cells <- levels(from)[cells]
  if (is.factor(to)) {
    return(match(cells, levels(to), incomparables = NA))
  }
  if (inherits(from, "difftime") && units(from) != units(to)) {
    return(as.double(as.difftime(cells, units = units(from)), units = units(to)))
  }
  cells
}

encode_newdata <- function(schema, columns) {
  encode_table(schema, columns[schema$modelled[1]], function(index) {
    x <- columns[[schema$modelled[index]]]
    codec <- schema$codecs[[index]]
    cells <- column_cells(x)
    # A number that never varied in the fit has no scale, and says nothing about other columns.
    if (codec$levels == 0 && schema$low[index] == schema$high[index]) {
      return(ifelse(is.na(cells), NA, schema$centre[index]))
    }
    if (is_as_fitted(x, codec)) cells else translate_cells(cells, x, missing_column(codec, 0))
  })
}

# Decoded fills for `table`'s missing cells, as cells for the gaps of `columns`. The two differ
# where a category was unknown to the fit: it is missing in `table`, and is kept.
newdata_cells <- function(schema, columns, table, cells) {
  for (index in which(lengths(cells) > 0)) {
    x <- columns[[schema$modelled[index]]]
    codec <- schema$codecs[[index]]
    if (codec$levels > 0) {
      cells[[index]] <- cells[[index]][is.na(column_cells(x))[is.na(table$values[, index])]]
    }
    if (!is_as_fitted(x, codec)) {
      cells[[index]] <- translate_cells(cells[[index]], missing_column(codec, 0), x)
      if (is.integer(x) && schema$whole[index]) cells[[index]] <- as_integer_if_fits(cells[[index]])
    }
  }
  cells
}
