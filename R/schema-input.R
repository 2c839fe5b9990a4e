# The one place that reads a user's table for fitting.

# The checked table as `columns`, its `schema` and its encoded `table`. `fills_gaps` says whether
# the caller promises to fill every gap, and so must name the columns where it will not.
# With `draws`, the schema and the table have each column's support.
read_input <- function(data, types = NULL, carry = NULL, bounds = NULL, fills_gaps = TRUE,
                       call = caller_env(), draws = FALSE) {
  check_table(data, call = call)
  check_size(data, call = call)
  columns <- table_columns(data)
  check_separator(columns, call)
  schema <- new_schema(columns, types, carry, bounds, call, draws)
  unfilled <- if (fills_gaps) unfilled_columns(schema, columns)
  # Columns in `types` or `carry` are as the user wants them.
  checked <- schema$left_out %in% c(NA, "identifier") & !schema$labels %in% names(types)
  problems <- signs_of_misreading(columns, checked)
  if (length(schema$modelled) == 0) {
    reasons <- describe_left_out(schema, seq_along(columns))
    abort_lines("`data` has no column that can be modelled.", c(problems, reasons), call)
  }
  if (length(problems) + length(unfilled) > 0) {
    headline <- if (length(problems) > 0) maybe_misread else not_all_filled
    warn_lines(headline, c(problems, describe_left_out(schema, unfilled)), call)
  }
  table <- encode_table(schema, columns)
  if (fills_gaps) note_blank_rows(table$values)
  list(columns = columns, schema = schema, table = table)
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
