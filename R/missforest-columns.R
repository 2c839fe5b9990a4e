# The columns of fast_missforest(), to numbers and back.

# The table in its own units, which missForest's stopping rule and errors depend on. `codecs`,
# `gaps` (their rows) and `numeric` have an entry for each `modelled` column.
read_missforest_input <- function(columns, call) {
  options <- reading_options(
    cells = missforest_column_cells, two_valued = FALSE, factor_identifiers = FALSE,
    limit_levels = FALSE
  )
  input <- read_columns(columns, options, call)
  input$codecs <- input$codecs[input$modelled]
  report_reading(input, columns, call, arg = "xmis")
  cells <- input$cells[input$modelled]
  table <- encode_columns(input$codecs, \(index) cells[[index]], NROW(columns[[1]]))
  note_blank_rows(table$values)
  c(input[c("labels", "modelled", "codecs")], list(
    columns = columns, table = table,
    gaps = lapply(cells, \(x) which(is.na(x))), numeric = table$levels == 0
  ))
}

# To missForest, a factor's blank level is a level like any other.
missforest_column_cells <- function(x) {
  if (is.factor(x)) as.integer(x) else column_cells(x)
}

missforest_cells <- function(input, sweep) {
  Map(function(codec, values) {
    if (codec$levels > 0) {
      return(decode_cells(codec, values))
    }
    if ("Date" %in% codec$attributes$class) round(values) else values
  }, input$codecs, sweep$fills$values)
}
