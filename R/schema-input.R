# The one reader of users' tables: which columns are modelled, how each maps to numbers, and what
# the user is told about them.

# The checked table as `columns`, its `schema` and its encoded `table`. `fills_gaps` says whether
# the caller promises to fill every gap, and so must name the columns where it will not.
# The schema then has each column's support, and with `draws` so has the table.
read_input <- function(data, types = NULL, carry = NULL, bounds = NULL, fills_gaps = TRUE,
                       call = caller_env(), draws = FALSE) {
  columns <- checked_columns(data, call)
  schema <- new_schema(columns, types, carry, bounds, call, draws, fills_gaps && !draws)
  # Columns in `types` are as the user wants them.
  report_reading(schema, columns, call, !schema$labels %in% names(types), fills_gaps)
  table <- encode_table(schema, columns)
  if (fills_gaps) note_blank_rows(table$values)
  list(columns = columns, schema = schema, table = table)
}

checked_columns <- function(data, call, arg = "data") {
  check_table(data, arg = arg, call = call)
  check_size(data, arg, call)
  columns <- table_columns(data)
  check_separator(columns, call, arg)
  columns
}

# The defaults are how infill() treats columns. The compatible functions follow their originals.
reading_options <- function(
  cells = column_cells, # gives a column's cells, and so decides what is a gap
  two_valued = TRUE, # numbers with two values are categories
  by_class = FALSE, # see class_codec(); an empty column has a codec too
  factor_identifiers = TRUE, # a factor, like text, may be left out as an identifier
  limit_levels = TRUE, # `max_levels` applies
  refuse_faults = TRUE # infinite values and too many levels are errors, not reasons to leave out
) {
  as.list(environment())
}

# `labels`, `left_out`, `cells` and `codecs` for every column, and the positions of the `modelled`
# ones. A column that already has a reason in `left_out` is not read.
read_columns <- function(columns, options, call, types = NULL,
                         left_out = rep(NA_character_, length(columns))) {
  labels <- column_labels(columns)
  cells <- codecs <- vector("list", length(columns))
  for (position in which(is.na(left_out))) {
    read <- read_column(columns[[position]], types[[position]], labels[position], options, call)
    left_out[position] <- read$left_out
    cells[position] <- list(read$cells)
    codecs[position] <- list(read$codec)
  }
  list(
    labels = labels, left_out = left_out, modelled = which(is.na(left_out)),
    cells = cells, codecs = codecs
  )
}

read_column <- function(x, type, label, options, call) {
  cells <- if (is_supported_column(x)) options$cells(x)
  typed <- !is.null(type) || (!options$factor_identifiers && is.factor(x))
  left_out <- reason_to_leave_out(x, cells, typed)
  if (!left_out %in% c(NA, if (options$by_class) "empty")) {
    return(list(left_out = left_out))
  }
  if (!is.null(type)) check_type(type, x, label, call)
  codec <- if (options$by_class) {
    class_codec(x, cells)
  } else {
    new_codec(x, type, options$two_valued, cells)
  }
  fault <- find_fault(cells, codec$levels, label, options, call)
  list(left_out = fault %||% left_out, cells = cells, codec = if (is.null(fault)) codec)
}

find_fault <- function(cells, levels, label, options, call) {
  if (!options$refuse_faults) {
    return(if (levels > max_levels) "levels" else if (any(is.infinite(cells))) "infinite")
  }
  if (is.double(cells)) check_finite(cells, label, call)
  way_out <- "Merge its rare categories, or list it in `carry`."
  if (options$limit_levels) check_levels(levels, label, way_out, call)
  NULL
}

# One warning for all that the user should know, or an error if nothing can be modelled. `schema`
# needs `labels`, `left_out`, and the `codecs` of the `modelled` columns.
report_reading <- function(schema, columns, call, checked = TRUE, fills_gaps = TRUE, arg = "data") {
  problems <- signs_of_misreading(schema, columns, checked)
  if (length(schema$modelled) == 0) {
    headline <- sprintf("`%s` has no column that can be modelled.", arg)
    abort_lines(headline, c(problems, describe_left_out(schema, seq_along(columns))), call)
  }
  unfilled <- if (fills_gaps) unfilled_columns(schema, columns)
  if (length(problems) + length(unfilled) > 0) {
    headline <- if (length(problems) > 0) maybe_misread else not_all_filled
    warn_lines(headline, c(problems, describe_left_out(schema, unfilled)), call)
  }
}

not_all_filled <- "Some missing cells are not filled."

# Positions of the columns that keep gaps although the user did not ask for that. `positions` says
# where each of the schema's columns is in `columns`.
unfilled_columns <- function(schema, columns, positions = seq_along(columns)) {
  skipped <- which(schema$left_out %in% c("unsupported", "empty", "identifier") & !is.na(positions))
  real <- !(synthetic_rows(columns) %||% FALSE)
  skipped[vapply(columns[positions[skipped]], function(x) any(column_gaps(x) & real), NA)]
}

describe_left_out <- function(schema, positions) {
  reasons <- left_out_reasons[schema$left_out[positions]]
  sprintf("Column %s is left as it is: %s.", quote_text(schema$labels[positions]), reasons)
}
