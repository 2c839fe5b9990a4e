#' missForest's algorithm and interface on native forests
#'
#' Takes the arguments of `missForest::missForest()` (version 1.6) and gives its value, so a script
#' needs only the name changed. For new work, [infill()] is more accurate and can fill new rows.
#'
#' `vignette("algorithms")` states the algorithm and its stopping rule.
#' [set.seed()] fixes the result, whatever the number of threads.
#'
#' @section Departures from missForest:
#' * The random numbers differ, so results agree only up to the noise between seeds.
#' * Tibbles and character, logical, date, date-time, duration and labelled columns are filled, and
#'   keep their class. Dates are whole days. Blank cells of a character column are missing.
#' * A column with no observed value stays in `ximp`, with a warning, where missForest deletes it.
#'   So do list columns, and character columns that are identifiers or free text.
#' * A factor may have any number of levels. An unordered predictor's levels are ordered by the
#'   target, for numeric targets too. Numeric predictors are cut into at most 256 bins.
#' * `OOBerror` averages over the columns that have gaps, where missForest counts a complete column
#'   as an error of 0. An error that no column estimates is `NA`.
#' * `maxnodes` and `strata` take effect under either `backend`, and `sampsize` can exceed the
#'   observed rows when drawing with replacement.
#' * `classwt` weighs rows: with the lightest class at 1, a row of weight 3 counts as 3 rows, also
#'   towards `nodesize`.
#' * Of tied modes, the first is the start.
#' * `parallelize` needs no foreach set-up and never changes the result. A failure in a thread is
#'   an error.
#' * An `mtry` above the number of predictors is an error under either `backend`.
#'
#' @param xmis A data frame or matrix with missing values.
#' @param maxiter The most iterations to run.
#' @param ntree Trees in each forest.
#' @param variablewise Give an out-of-bag error for each column?
#' @param decreasing Visit the column with the most gaps first, in place of the one with the fewest?
#' @param verbose Print each iteration's errors, changes and time?
#' @param mtry Predictors tried at each split. `NULL` means the default.
#' @param replace Draw each tree's rows with replacement? If not, a tree gets 63.2% of them.
#' @param classwt,cutoff Lists with an entry for each column: `NULL`, or for a categorical column a
#'   number for each level, in the order of the levels or named by them. `classwt` weighs the
#'   classes. The class with the highest probability over its `cutoff` is the fill. Entries for
#'   numeric columns are ignored.
#' @param strata A list with an entry for each column: `NULL`, or the stratum of each row (or of
#'   each row in which the column is observed). Each tree draws from every stratum.
#' @param sampsize A list with an entry for each column: `NULL`, the rows that each tree draws, or
#'   the rows that it draws from each stratum. The default strata are the column's own levels. A
#'   vector with a number for each column serves too.
#' @param nodesize Two numbers, for numeric and for categorical columns; `NULL` means `c(5, 1)`.
#'   See `backend`.
#' @param maxnodes The most leaves in a tree.
#' @param xtrue The complete table, to measure the true error. It is not used if it has gaps.
#' @param parallelize Accepted for compatibility. Trees always grow on `num.threads` threads.
#' @param num.threads The number of threads. The default is the option `infill.threads`, or 2.
#' @param backend Whose meaning `nodesize` has: the smallest leaf for `"ranger"`, or the largest
#'   node that is not split for `"randomForest"`. Neither package is used.
#' @return A list of class `missForest`:
#' * `ximp`: the filled table. Integer columns that had gaps come back as unrounded doubles.
#' * `OOBerror`: the out-of-bag `NRMSE` of the numeric columns and `PFC` (the share of wrong
#'   classes) of the categorical ones; with `variablewise`, each column's `MSE` or `PFC`.
#' * `error`: the true `NRMSE` and `PFC`, if `xtrue` is given.
#' @references Stekhoven, D. J. and Bühlmann, P. (2012). MissForest: non-parametric missing value
#'   imputation for mixed-type data. *Bioinformatics*, 28(1), 112-118.
#' @examples
#' set.seed(1)
#' gappy <- iris
#' gappy[matrix(runif(750) < 0.2, 150)] <- NA
#' result <- fast_missforest(gappy, xtrue = iris)
#' head(result$ximp)
#' result$OOBerror
#' result$error
#' @export
fast_missforest <- function(xmis, maxiter = 10, ntree = 100, variablewise = FALSE,
                            decreasing = FALSE, verbose = FALSE, mtry = floor(sqrt(ncol(xmis))),
                            replace = TRUE, classwt = NULL, cutoff = NULL, strata = NULL,
                            sampsize = NULL, nodesize = NULL, maxnodes = NULL, xtrue = NA,
                            parallelize = c("no", "variables", "forests"),
                            num.threads = NULL, # nolint: object_name_linter.
                            backend = c("ranger", "randomForest")) {
  call <- environment()
  columns <- checked_columns(xmis, call, "xmis")
  maxiter <- check_count(maxiter)
  variablewise <- check_switch(variablewise)
  verbose <- check_switch(verbose)
  match_keyword(parallelize, c("no", "variables", "forests"))
  if (!is.null(num.threads)) check_count(num.threads, min = 0, max = 1024)
  default_mtry <- missing(mtry) || is.null(mtry)
  if (is.numeric(sampsize) && length(sampsize) == ncol(xmis)) sampsize <- as.list(sampsize)
  arguments <- list(
    ntree = check_count(ntree, max = 1e6),
    mtry = if (!default_mtry) check_rounded_count(mtry, max = max(ncol(xmis) - 1, 1)),
    decreasing = check_switch(decreasing),
    replace = check_switch(replace),
    classwt = check_column_list(classwt, ncol(xmis)),
    cutoff = check_column_list(cutoff, ncol(xmis)),
    strata = check_column_list(strata, ncol(xmis)),
    sampsize = check_column_list(sampsize, ncol(xmis)),
    nodesize = check_nodesize(nodesize),
    maxnodes = if (!is.null(maxnodes)) check_count(maxnodes),
    backend = match_keyword(backend, c("ranger", "randomForest"))
  )
  input <- read_missforest_input(columns, call)
  if (default_mtry) arguments$mtry <- floor(sqrt(length(input$modelled)))
  truth <- read_truth(xtrue, input, call)
  settings <- list(
    max_sweeps = maxiter,
    visits = missforest_visits(input, arguments, call),
    report = if (verbose) sweep_printer(input, truth, variablewise)
  )
  check_missforest_size(input, arguments, call)
  run <- new_run(threads = if (isTRUE(num.threads > 0)) num.threads, progress = if (verbose) FALSE)
  sweep <- core_missforest(input$table, settings, with_progress(run, "Growing forests"))
  cells <- missforest_cells(input, sweep)
  columns[input$modelled] <- Map(fill_column, columns[input$modelled], input$gaps, cells)
  result <- list(
    ximp = restore_table(columns, xmis),
    OOBerror = out_of_bag_errors(input, sweep, variablewise)
  )
  result$error <- true_errors(input, cells, truth)
  structure(result, class = "missForest")
}

check_missforest_size <- function(input, arguments, call) {
  rows <- as.double(nrow(input$table$values))
  # One forest is held at a time, with about 1.3 nodes of 12 bytes for each leaf's worth of rows.
  smallest <- min(arguments$nodesize[c(any(input$numeric), !all(input$numeric))])
  leaves <- min(rows / smallest, arguments$maxnodes)
  check_memory(
    arguments$ntree * (rows + 16 * leaves), "One forest",
    "Lower `ntree`, raise `nodesize`, or use `infill()`, which learns from a sample.", call
  )
}
