#' Draw synthetic rows
#'
#' @section Conditions:
#' Every row has the values in `given`, and its other columns are drawn given them: rows are
#' generated until enough of them meet the condition. A number counts as met by the nearest few
#' percent of the column's values. If a condition is too rare for that, the rows that came closest
#' are used; a warning says so when they are the majority.
#'
#' A level, or a combination of levels, that no row of the data had is an error, as is a number
#' outside the observed range, or one between the values of a column that holds only a few.
#'
#' @inheritSection ctgan Privacy
#' @inheritParams ctgan
#' @param synthesizer From [ctgan()] or [tgan()].
#' @param n The number of rows.
#' @param given A named list with one value for each of some columns, as in
#'   `list(colour = "red", size = 3)`. A labelled column takes a code or its label.
#' @return A table of `n` rows with the class, columns and types of the data. Every modelled column
#'   is complete and within its observed range.
#' @export
#' @examples
#' synthesizer <- ctgan(iris, steps = 500, seed = 1)
#' synthesize(synthesizer, 3, seed = 1)
#' synthesize(synthesizer, 3, given = list(Species = "setosa", Sepal.Length = 5))
synthesize <- function(synthesizer, n, given = NULL, ..., seed = NULL, threads = NULL) {
  rlang::check_dots_empty()
  call <- environment()
  check_synthesizer(synthesizer)
  rlang::check_required(n)
  n <- check_count(n, min = 0)
  run <- new_run(seed, threads, progress = FALSE)
  schema <- synthesizer$schema
  wanted <- read_given(synthesizer, given, call)
  check_new_rows(n, length(schema$labels), "Ask for fewer rows at a time.", call)
  drawn <- core_synthesize(synthesizer_model(synthesizer), n, wanted$limits, run)
  if (anyNA(drawn$cells) || ncol(drawn$cells) != length(schema$modelled)) abort_damaged(call)
  if (drawn$met < n / 2) {
    warn_lines("The generator seldom meets `given`.", sprintf(
      "Only %d of the %d rows were drawn with it. The rest came closest, and were then given it.",
      drawn$met, n
    ), call)
  }
  columns <- table_columns(decode_rows(schema, drawn$cells, synthesizer$template))
  for (index in which(lengths(wanted$cells) > 0)) {
    position <- schema$modelled[index]
    columns[[position]] <- fill_column(columns[[position]], seq_len(n), wanted$cells[[index]])
  }
  columns[which(schema$left_out == "synthetic")] <- list(rep(TRUE, n))
  restore_table(columns, synthesizer$template, new_rows = TRUE)
}

check_new_rows <- function(rows, columns, way_out, call) {
  # The encoded rows, the decoded ones, and R's copies of them.
  bytes <- 40 * as.double(rows) * columns
  check_memory(bytes, paste("Drawing", format_count(rows), "rows"), way_out, call)
}
