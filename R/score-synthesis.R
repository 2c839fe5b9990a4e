#' Compare synthetic rows with real ones
#'
#' Measures how well a synthetic table matches a real one, and how close its rows come to real
#' rows. Columns are matched by name, and those that [infill()] would not model are left out. So
#' are the rows of `real` that a `.synthetic` column marks.
#'
#' Distances between rows add up the squared differences of standardised numbers, and one for each
#' category that differs. Gaps are left out of `marginal` and `pairwise`; for the other measures
#' they are filled with random draws. On large tables, `pairwise` uses 20,000 rows of each and 40
#' columns, `auc` 5,000 rows of each, and the distances 500 to 2,000 against all real rows, or
#' against at most 100,000 if they have gaps.
#'
#' Synthetic data is no guarantee of privacy, and neither is any score here. A `distance_ratio`
#' near 1 says that a typical row is not a copy; single rows may still be, and may still reveal who
#' was in the table.
#'
#' @inheritParams infill
#' @param synthetic,real Tables with the same columns, of at least 2 rows each.
#' @param ... Must be empty.
#' @return A data frame of one row:
#' \describe{
#'   \item{`marginal`}{The mean over columns of the distance between the two distributions: total
#'     variation for categories, Kolmogorov-Smirnov for numbers. 0 is best and 1 is worst.}
#'   \item{`pairwise`}{The mean over pairs of columns of the total variation between their joint
#'     shares, with numbers cut at the real quintiles. `NA` for a table of one column.}
#'   \item{`auc`}{The out-of-bag AUC of a forest that tells real rows from equally many synthetic
#'     ones. 0.5 is best, 1 is worst, and well under 0.5 is a sign of copying.}
#'   \item{`distance_ratio`}{The median distance from a synthetic row to its nearest real row, over
#'     that from a real row to its nearest other. Well under 1 is a sign of copying.}
#'   \item{`copies`}{The share of synthetic rows that equal a real row.}
#' }
#' @export
#' @examples
#' synthetic <- synthesize(ctgan(iris, steps = 500, seed = 1), 150, seed = 1)
#' score_synthesis(synthetic, iris, seed = 1)
#'
#' shuffled <- as.data.frame(lapply(iris, sample))
#' score_synthesis(shuffled, iris, seed = 1)
score_synthesis <- function(synthetic, real, ..., types = NULL, carry = NULL, seed = NULL,
                            threads = NULL) {
  rlang::check_dots_empty()
  call <- environment()
  run <- new_run(seed, threads, progress = FALSE)
  tables <- encode_pair(synthetic, real, types, carry, call)
  # Any real row may be the one that was copied, so all are kept unless they are dear to fill.
  compared <- list(
    synthetic = training_sample(tables$synthetic, 10000, branch_seed(run, seed_keys$scored)),
    real = if (anyNA(tables$real$values)) gan_sample(tables$real, run$seed) else tables$real
  )
  fill <- function(table, key) with_drawn_fills(table, branch_run(run, key), call)
  filled <- Map(fill, compared, seed_keys[c("synthetic_fills", "real_fills")])
  data.frame(
    marginal = marginal_distance(tables$synthetic, tables$real),
    pairwise = pairwise_distance(tables$synthetic, tables$real, branch_seed(run, seed_keys$pairs)),
    auc = detection_auc(filled$synthetic, filled$real, branch_run(run, seed_keys$detection)),
    distance_ratio = distance_ratio(
      filled$synthetic, filled$real, branch_run(run, seed_keys$distances)
    ),
    copies = mean(vctrs::vec_in(tables$synthetic$values, tables$real$values))
  )
}

# Both tables in the real one's encoding. Levels that it lacks share one further code.
encode_pair <- function(synthetic, real, types, carry, call) {
  check_table(synthetic, call = call)
  check_table(real, call = call)
  if (min(nrow(synthetic), nrow(real)) < 2) {
    cli::cli_abort("{.arg synthetic} and {.arg real} must have 2 rows or more, not 1.", call = call)
  }
  input <- read_input(real, types, carry, fills_gaps = FALSE, call = call)
  schema <- input$schema
  hint <- "It is compared with that column of `real`."
  numbers <- schema_numbers(schema, table_columns(synthetic), TRUE, "synthetic", hint, call)
  levels <- input$table$levels
  has_unseen <- levels > 0 & rowSums(t(numbers) == levels, na.rm = TRUE) > 0
  as_scored <- function(values) new_table(values, levels + has_unseen, input$table$ordered)
  list(
    synthetic = as_scored(t((t(numbers) - schema$centre) / schema$scale)),
    real = as_scored(without_synthetic_rows(input$table)$values)
  )
}

# Another table's `rows`, as a matrix of numbers with a column for each modelled one, found by name.
# A category that the schema lacks gets the code after its last.
schema_numbers <- function(schema, columns, rows, arg, hint, call) {
  labels <- modelled_labels(schema)
  columns <- columns[match(labels, make.unique(column_labels(columns)))]
  do.call(cbind, Map(function(x, codec, label) {
    fitted <- missing_column(codec, 0)
    family <- column_family(fitted)
    if (column_family(x) != family || all(column_gaps(x)[rows])) {
      cli::cli_abort(c(
        "{.arg {arg}} must have a column {.val {label}} of {family}.",
        i = hint
      ), call = call)
    }
    cells <- column_cells(x)[rows]
    if (is.double(cells)) check_finite(cells, label, call)
    numbers <- encode_cells(codec, translate_cells(cells, x, fitted))
    replace(numbers, is.na(numbers) & !is.na(cells), codec$levels)
  }, unname(columns), schema$codecs, labels))
}

total_variation <- function(first, second, levels) {
  shares <- function(codes) tabulate(codes + 1, levels) / sum(!is.na(codes))
  sum(abs(shares(first) - shares(second))) / 2
}

marginal_distance <- function(synthetic, real) {
  mean(vapply(seq_along(real$levels), function(column) {
    first <- synthetic$values[, column]
    second <- real$values[, column]
    if (real$levels[column] > 0) {
      return(total_variation(first, second, real$levels[column]))
    }
    first <- sort.int(first, method = "radix")
    second <- sort.int(second, method = "radix")
    below <- function(sorted) findInterval(c(first, second), sorted) / length(sorted)
    max(abs(below(first) - below(second)))
  }, 0))
}

some_rows <- function(table, most, seed) {
  table$values[some_of(nrow(table$values), most, seed), , drop = FALSE]
}

pairwise_distance <- function(synthetic, real, seed) {
  columns <- some_of(length(real$levels), 40, seed)
  if (length(columns) < 2) {
    return(NA_real_)
  }
  first <- some_rows(synthetic, 20000, seed)
  values <- rbind(first, some_rows(real, 20000, seed))
  is_first <- seq_len(nrow(values)) <= nrow(first)
  codes <- lapply(columns, function(column) {
    x <- values[, column]
    if (real$levels[column] > 0) {
      return(x)
    }
    cuts <- stats::quantile(real$values[, column], 1:4 / 5, na.rm = TRUE, names = FALSE, type = 1)
    findInterval(x, cuts, left.open = TRUE)
  })
  distances <- utils::combn(codes, 2, function(pair) {
    joint <- pair[[1]] * (max_levels + 1) + pair[[2]]
    cells <- match(joint, unique(joint), incomparables = NA) - 1
    total_variation(cells[is_first], cells[!is_first], max(cells, 0, na.rm = TRUE) + 1)
  })
  mean(distances, na.rm = TRUE)
}

detection_auc <- function(synthetic, real, run) {
  size <- min(nrow(synthetic$values), nrow(real$values), 5000)
  seeds <- derive_seeds(run$seed, 1:2)
  values <- rbind(some_rows(synthetic, size, seeds[1]), some_rows(real, size, seeds[2]))
  is_synthetic <- rep(1:0, each = size)
  table <- new_table(cbind(values, is_synthetic), c(real$levels, 2), c(real$ordered, FALSE))
  forest <- forest_settings(trees = 200, mtry = floor(sqrt(ncol(values))))
  ranks <- rank(core_forest_predictions(table, forest, run)[2, ])
  (mean(ranks[seq_len(size)]) - (size + 1) / 2) / size
}

distance_ratio <- function(synthetic, real, run) {
  rows <- nrow(real$values)
  queries <- round(min(max(2e8 / rows, 500), 2000))
  others <- some_rows(synthetic, queries, run$seed)
  table <- new_table(rbind(real$values, others), real$levels)
  from <- c(rows + seq_len(nrow(others)), some_of(rows, queries, run$seed))
  distances <- core_nearest_distances(table, from - 1L, rows, run)
  own <- stats::median(distances[seq_len(nrow(others))])
  spacing <- stats::median(distances[-seq_len(nrow(others))])
  # If most rows of both are repeats of real rows, the two are equally close.
  if (own == spacing) 1 else own / spacing
}
