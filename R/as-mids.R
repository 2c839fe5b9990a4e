#' Hand a fit's draws to mice, for pooled analyses
#'
#' Turns the imputations of a fit into a `mids`, so that `with()`, `mice::pool()`,
#' `mice::complete()` and mice's plots work on them.
#'
#' The `mids` holds a plain data frame without synthetic rows. Blank text and declared missing
#' codes are `NA` in it, and columns that had no name or shared one are given their own. Carried
#' columns, and cells that `applies` rules out, stay missing. A `Surv` column is kept for the
#' analyses.
#'
#' `mice::mice.mids()` carries on from the draws with mice's own default methods, which is what the
#' field `method` lists. It leaves as they are the columns that it cannot take (text, dates and
#' times with gaps) and those in `applies`, in `rules` or in a relation.
#'
#' @param fit A fit from [infill()] or [tdm()] with `draws = TRUE`, which is the default for
#'   `m > 1`. Best guesses are refused, since standard errors from them would be too small.
#' @return An object of class `mids`, with one iteration.
#' @examples
#' fit <- infill(airquality, method = "chained", m = 5, seed = 1)
#' imp <- as_mids(fit)
#' if (requireNamespace("mice", quietly = TRUE)) {
#'   mice::pool(with(imp, lm(Ozone ~ Wind + Temp)))
#' }
#' @export
as_mids <- function(fit) {
  check_fit(fit)
  if (!fit$draws) {
    cli::cli_abort(c(
      "{.arg fit} must hold random draws, not best guesses: pooled standard errors would be too
       small.",
      i = "Fit it again with {.code m = 5} or more and {.code draws = TRUE}."
    ))
  }
  data <- mids_data(fit$data, fit$schema)
  gaps <- mice_gaps(data)
  modelled <- names(data) %in% mids_names(fit$schema)[fit$schema$modelled]
  where <- gaps
  where[, !modelled] <- FALSE
  fills <- lapply(seq_len(fit$m), function(i) {
    filled <- mids_data(completed(fit, i), fit$schema)
    lapply(seq_along(data), function(column) {
      if (any(where[, column])) vctrs::vec_slice(filled[[column]], where[, column]) else logical()
    })
  })
  imp <- lapply(seq_along(data), function(column) {
    imp_frame(rownames(where)[where[, column]], lapply(fills, .subset2, column))
  })
  names(imp) <- names(data)

  setup <- c(mice_model(data, NULL, NULL, NULL, NULL, call = NULL), list(
    data = data, m = as.double(fit$m), maxit = 1, gaps = gaps, where = where,
    ignore = logical(nrow(data)), visits = names(data),
    post = rlang::set_names(character(ncol(data)), names(data)),
    blots = check_blots(NULL, names(data))
  ))
  setup <- continue_by_default(setup, fit, modelled, imp)
  moments <- function(summarise) {
    values <- Map(fill_moments, imp, data, list(summarise))
    array(do.call(rbind, values), c(ncol(data), 1, fit$m))
  }
  chains <- list(imp = imp, means = moments(mean), variances = moments(stats::var))
  new_mids(setup, chains, match.call(), fit$seed, generator_state(fit$seed))
}

# A state of R's default generator (kind, position, 624 words) that depends on `seed` alone, so
# that making it leaves the global stream alone.
generator_state <- function(seed) {
  c(10403L, 624L, as.integer((2 * draw_uniform(624, seed) - 1) * .Machine$integer.max))
}

mids_names <- function(schema) {
  if (is.null(schema$names)) paste0("V", seq_along(schema$labels)) else make.unique(schema$labels)
}

# The real rows of a table as a plain data frame, with NA in every gap of a modelled column.
mids_data <- function(table, schema) {
  columns <- table_columns(table)
  real <- real_rows(columns)
  for (position in schema$modelled) {
    x <- columns[[position]]
    # scale() leaves a matrix of one column.
    if (!is.null(dim(x))) dim(x) <- NULL
    columns[[position]] <- fill_column(x, which(is.na(column_cells(x))), NA)
  }
  names(columns) <- mids_names(schema)
  # mice needs one flag a row from is.na(), which a Surv gives.
  is_nested <- function(x) is.data.frame(x) || (length(dim(x)) > 1 && length(is.na(x)) != NROW(x))
  nested <- names(columns)[vapply(columns, is_nested, NA)]
  if (length(nested) > 0) {
    cli::cli_abort(c(
      "A mids cannot hold a matrix or a data frame as a column, such as {.val {nested[1]}}.",
      i = "Leave it out of the data."
    ), call = caller_env())
  }
  data <- vctrs::new_data_frame(columns[!schema$left_out %in% "synthetic"], n = nrow(table))
  named <- if (is.data.frame(table)) .row_names_info(table) > 0 else !is.null(rownames(table))
  if (named) rownames(data) <- make.unique(rownames(table))
  if (length(real) == nrow(table)) data else data[real, , drop = FALSE]
}

# The methods and predictors that mice.mids() would carry on with.
continue_by_default <- function(setup, fit, modelled, imp) {
  data <- setup$data
  levels <- vapply(data, function(x) if (is.logical(x)) 2L else nlevels(x), 0L)
  # mice's regressions for categories stop at 50 levels.
  levels[levels > 50] <- 0L
  kinds <- column_kinds(levels, vapply(data, is.ordered, NA))
  setup$method <- rlang::set_names(c("pmm", "logreg", "polyreg", "polr")[kinds], names(data))
  related <- fit$schema$modelled[fit$system$columns]
  ruled <- c(read_positions(c(fit$rules, fit$constraints$rules)), related)
  ruled <- names(data) %in% mids_names(fit$schema)[ruled]
  constant <- modelled & vapply(data, function(x) sum(!is.na(unique(x))) < 2, NA)
  hidden <- !modelled | names(data) %in% beyond_mice(data, setup$gaps) |
    vapply(imp, function(frame) any(vapply(frame, anyNA, NA)), NA)
  setup$method[colSums(setup$where) == 0 | ruled | constant | hidden] <- ""
  setup$predictors[, constant] <- 0
  hide_from_mice(setup, names(data)[hidden])
}

# One number for each imputation of a column. Categories count by their codes.
fill_moments <- function(frame, x, summarise) {
  categories <- if (is.character(x) && nrow(frame) > 0) sorted_distinct(x)
  vapply(frame, function(values) {
    numbers <- if (is.null(categories)) as.double(mice_cells(values)) else match(values, categories)
    summarise(numbers[!is.na(numbers)])
  }, 0)
}
