#' Hide cells of a table
#'
#' Sets cells to `NA` by one of four mechanisms, to test an imputation against known values.
#'
#' * `"mcar"` hides each cell with probability `prop`.
#' * `"mar"` keeps 30% of the columns whole. Each other column loses `prop` of its cells, by a
#'   random logistic model of those. In all, about `0.7 * prop` of the cells go.
#' * `"mnar_logistic"` does the same, then hides `prop` of the model's inputs at random.
#' * `"mnar_quantile"` picks 70% of the columns, and hides each cell of their outer quartiles with
#'   probability `prop`; in a categorical column, each cell of the half with the rarest categories.
#'   In all, about `0.35 * prop` of the cells go.
#'
#' Columns that [infill()] would carry through, such as identifiers, stay as they are, and so do
#' synthetic rows. Gaps that the table already has remain.
#'
#' @param prop A probability, at least 0 and below 1.
#' @param mechanism One of the four above.
#' @param carry Names or positions of columns to leave whole and unused.
#' @inheritParams infill
#' @return `data`, with more cells missing.
#' @seealso [score_imputation()]
#' @export
#' @examples
#' colMeans(is.na(make_missing(iris, 0.2, seed = 1)))
#' colMeans(is.na(make_missing(iris, 0.2, "mar", seed = 1)))
make_missing <- function(data, prop = 0.3, mechanism = "mcar", carry = NULL, seed = NULL) {
  if (!is_number(prop) || prop < 0 || prop >= 1) {
    abort_argument("prop", "a number of at least 0 and below 1", prop, environment())
  }
  mechanism <- check_mechanism(mechanism)
  run <- new_run(seed)
  input <- read_input(data, carry = carry, fills_gaps = FALSE)
  table <- input$table
  own <- branch_run(run, seed_keys$mechanism)
  chance_of <- switch(mechanism,
    mcar = function(column) prop,
    mar = logistic_chances(table, prop, input_prop = 0, own),
    mnar_logistic = logistic_chances(table, prop, input_prop = prop, own),
    mnar_quantile = quantile_chances(table, prop, own)
  )
  columns <- input$columns
  real <- is_real(table)
  for (column in seq_len(ncol(table$values))) {
    hidden <- draw_uniform(nrow(data), branch_seed(run, column)) < chance_of(column)
    rows <- which(hidden & real & !is.na(table$values[, column]))
    position <- input$schema$modelled[column]
    columns[[position]] <- fill_column(columns[[position]], rows, NA)
  }
  restore_table(columns, data)
}

missing_mechanisms <- c("mcar", "mar", "mnar_logistic", "mnar_quantile")

check_mechanism <- function(mechanism, call = caller_env()) {
  if (rlang::is_string(mechanism)) mechanism <- chartr("-", "_", tolower(mechanism))
  check_choice(mechanism, missing_mechanisms, call = call)
}

pick_columns <- function(table, share, run) {
  width <- ncol(table$values)
  order(draw_uniform(width, run$seed))[seq_len(max(1, floor(share * width + 1e-9)))]
}

draw_normal <- function(count, run) {
  stats::qnorm(draw_uniform(count, run$seed))
}

# A function from a column to its rows' chances of being hidden, as is quantile_chances().
logistic_chances <- function(table, prop, input_prop, run, call = caller_env()) {
  if (ncol(table$values) < 2) {
    cli::cli_abort(
      "{.arg data} must have at least two usable columns for a logistic mechanism, not 1.",
      call = call
    )
  }
  inputs <- pick_columns(table, 0.3, run)
  scores <- table$values[, inputs, drop = FALSE]
  # Each category gets a random score, on the scale of a standardised number.
  for (place in which(table$levels[inputs] > 0)) {
    level_scores <- draw_normal(table$levels[inputs[place]], branch_run(run, -place))
    scores[, place] <- to_unit_scale(level_scores[scores[, place] + 1])
  }
  scores[is.na(scores)] <- 0
  function(column) {
    if (column %in% inputs) {
      return(input_prop)
    }
    predictor <- to_unit_scale(scores %*% draw_normal(length(inputs), branch_run(run, column)))
    stats::plogis(predictor + solve_intercept(predictor, prop))
  }
}

to_unit_scale <- function(x) {
  spread <- stats::sd(x, na.rm = TRUE)
  (as.vector(x) - mean(x, na.rm = TRUE)) / if (isTRUE(spread > 0)) spread else 1
}

# The intercept at which the mean chance is `prop`.
solve_intercept <- function(predictor, prop) {
  if (prop == 0) {
    return(-Inf)
  }
  # Every few rows of a long table give the mean closely enough.
  predictor <- predictor[seq(1, length(predictor), by = 1 + length(predictor) %/% 1e5)]
  excess <- function(intercept) mean(stats::plogis(predictor + intercept)) - prop
  stats::uniroot(excess, stats::qlogis(prop) + c(-1, 1), extendInt = "upX")$root
}

quantile_chances <- function(table, prop, run) {
  chosen <- pick_columns(table, 0.7, run)
  function(column) {
    if (!column %in% chosen) {
      return(0)
    }
    values <- table$values[, column]
    # Ties are broken at random, so that the tails hold half of the cells in any column.
    ties <- draw_uniform(length(values), branch_seed(run, column))
    is_numeric <- table$levels[column] == 0
    key <- if (is_numeric) values else tabulate(values + 1)[values + 1]
    rank <- numeric(length(values))
    rank[order(key, values, ties)] <- (seq_along(values) - 0.5) / sum(!is.na(values))
    prop * if (is_numeric) abs(rank - 0.5) > 0.25 else rank < 0.5
  }
}
