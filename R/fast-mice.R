#' Multiple imputation by chained equations, with the interface of mice
#'
#' A script that calls `mice::mice()` runs with only the name changed. The result is a `mids` for
#' the installed version of mice, so `complete()`, `with()`, `pool()`, the plots, `ibind()` and
#' `mice.mids()` work on it. The draws are not those that mice gives for the same seed.
#'
#' @section Methods:
#' These are native, run their chains on threads and do not need mice:
#'
#' | Method | Columns | Options, in `...` or `blots` |
#' |---|---|---|
#' | `pmm` | any | `donors`, `matchtype`, `exclude`, `quantify`, `trim`, and those of `norm` |
#' | `norm`, `norm.nob`, `norm.boot`, `norm.predict` | numbers | `ls.meth`, `ridge`, `eps` |
#' | `mean` | numbers | |
#' | `sample` | any | |
#' | `logreg` | two categories, or 0 and 1 | |
#' | `polyreg`, `polr` | categories | |
#' | `cart` | any | `minbucket`, `minsplit`, `cp` |
#' | `rf` | any | `ntree`, `mtry`, `min.node.size` or `nodesize`, `min.bucket` |
#'
#' Passive formulas, `post` and every other `mice.impute.*` function, whether from mice, another
#' package or the caller, run in R, one chain at a time. So does the model matrix of a formula that
#' holds more than column names. As in mice, options that a method does not know are passed over.
#'
#' @section Departures from mice:
#' * Units do not matter. No predictor or target is dropped for having a small variance. A method
#'   that is not native gets dates, times and predictors with a standard deviation under 0.0001
#'   standardised, unless a formula gives its model.
#' * A copy or near copy of a column is imputed, and is used as a predictor. Where both are missing,
#'   the first is drawn without the second; `loggedEvents` lists it as `"collinear"`. `threshold`
#'   sets the correlation from which this applies, and `remove.collinear = FALSE` turns it off.
#'   `maxcor` and `eps` drop predictors only if you give them. A factor also counts as a copy of
#'   a column with the same categories under other labels or codes.
#' * A regression with more coefficients than rows, or with over 500 predictors or 2,500
#'   coefficients, keeps its strongest predictors, and `loggedEvents` says so.
#' * `pmm` breaks ties among donors anew for each cell.
#' * `polyreg` and `polr` draw their coefficients. They and `logreg` meet separation with the prior
#'   of `vignette("algorithms")` in place of added rows. They take up to 5,000 levels, never impute
#'   a level that was not observed, and `polr` keeps the order of the levels.
#' * `cart` and `rf` split factors by subsets of levels, and numbers at up to 255 cuts. `cp` stops
#'   a split as the tree grows; nothing is pruned afterwards.
#' * Character, logical, date, time and constant columns are imputed and keep their class. Any
#'   column name works. mice's own sampler cannot take gaps in text, dates or times, so after one
#'   sweep or more the `mids` leaves such columns out of `visitSequence` and `predictorMatrix`, and
#'   `mice.mids()` keeps their imputations as they are.
#' * A cell that stays `NA` although its column is visited comes with a warning that names the
#'   column and the reason. So do empty, identifier-like and list columns, and text with over 5,000
#'   distinct values, which are not modelled.
#' * A method that does not fit its column is an error, not a warning. So is a name in
#'   `visitSequence`, `blots` or `post` that matches nothing. Messages have their own wording.
#' * `predictorMatrix` and `method` are matched by name, and a `calltype` that you give is kept.
#' * A formula's response is dropped from its right side without a warning, and `ls.meth = "svd"`
#'   gives the same as `"qr"`.
#' * A passive column is by default visited after the columns that it is made from, also under
#'   versions of mice before 3.18.
#'
#' @param data A data frame or matrix with at least two columns, named uniquely.
#' @param m The number of imputations, each from its own chain.
#' @param method One method for all blocks, or one for each. `""` skips a block, and a formula such
#'   as `"~ I(weight / height^2)"` derives it. By default it goes by `defaultMethod`.
#' @param predictorMatrix A row for each block and a column for each variable: not 0 where the
#'   variable predicts the block. By default all the other variables do.
#' @param ignore A logical vector that marks rows to impute but not to learn from.
#' @param where A logical matrix of the cells to impute, or one of `"missing"` (the default),
#'   `"all"`, `"none"` and `"observed"`.
#' @param blocks A list of groups of variables that share a method and predictors. By default each
#'   variable is a block.
#' @param visitSequence The order of the blocks in a sweep: names, column numbers, or one of
#'   `"roman"`, `"arabic"`, `"monotone"` and `"revmonotone"`.
#' @param formulas A list of formulas that give the models, in place of `predictorMatrix`.
#' @param calltype For each block, `"pred"` or `"formula"`: which of the two gives its model.
#' @param blots A list, named by block, of lists of options for that block's method.
#' @param post For each variable, R code as text to run after it is imputed. The code can use
#'   `imp`, `j`, `i`, `k`, `data`, `r` and `where`, as in mice.
#' @param defaultMethod The methods for numeric, binary, nominal and ordinal columns.
#' @param maxit The number of sweeps. With 0 the chains are only set up and started.
#' @param printFlag Whether to print each sweep.
#' @param seed A number for [set.seed()], or `NA` to leave the random stream as it is.
#' @param data.init A table like `data` with the values that every chain starts from. By default
#'   they start from random observed values.
#' @param ... Options for the methods, and `remove.constant`, `remove.collinear`, `threshold`,
#'   `allow.na`, `eps` and `maxcor`.
#' @inheritParams infill
#' @return An object of class `mids`.
#' @seealso [as_mids()] for the draws of [infill()].
#' @examples
#' imp <- fast_mice(airquality, m = 5, printFlag = FALSE, seed = 1)
#' head(imp$imp$Ozone)
#' if (requireNamespace("mice", quietly = TRUE)) {
#'   mice::pool(with(imp, lm(Ozone ~ Wind + Temp)))
#' }
#' @export
# nolint start: object_name_linter. The arguments are named as in mice.
fast_mice <- function(data, m = 5, method = NULL, predictorMatrix, ignore = NULL, where = NULL,
                      blocks, visitSequence = NULL, formulas, calltype = NULL, blots = NULL,
                      post = NULL, defaultMethod = c("pmm", "logreg", "polyreg", "polr"),
                      maxit = 5, printFlag = TRUE, seed = NA, data.init = NULL, ...,
                      threads = NULL) {
  # nolint end
  call <- rlang::current_env()
  data <- check_mice_data(data, call)
  setup <- mice_model(
    data,
    predictors = if (!missing(predictorMatrix)) predictorMatrix,
    blocks = if (!missing(blocks)) blocks,
    formulas = if (!missing(formulas)) formulas,
    calltype, call
  )
  setup$data <- data
  setup$m <- as.double(check_rounded_count(m))
  setup$maxit <- as.double(check_count(maxit, min = 0, call = call))
  setup$print <- check_switch(printFlag)
  setup$caller <- parent.frame()
  setup$dots <- check_mice_dots(list(...), call)
  setup$gaps <- mice_gaps(data)
  setup$where <- check_where(where, setup, call)
  setup$ignore <- check_ignore(ignore, nrow(data), call)
  setup$post <- check_post(post, names(data), call)
  setup$blots <- check_blots(blots, names(setup$blocks), call)
  setup <- describe_mice_columns(setup, call)
  setup <- choose_methods(setup, method, defaultMethod, call)
  setup <- choose_visits(setup, visitSequence, call)
  check_needed_columns(setup, call)
  check_mice_reading(setup, call)
  setup <- set_columns_aside(setup, call)
  visits <- schedule_visits(setup, call)
  starts <- check_data_init(data.init, setup, call)

  largest <- .Machine$integer.max
  if (!isTRUE(is.na(seed))) set.seed(check_number(seed, -largest, largest))
  run <- new_run(NULL, threads, FALSE, draws = TRUE, call = call)
  chains <- run_mice_chains(setup, visits, starts, run)
  warn_about_chains(setup, chains, call)
  if (setup$maxit > 0) setup <- hide_from_mice(setup, beyond_mice(data, setup$gaps))
  new_mids(setup, chains, match.call(), seed, globalenv()$.Random.seed)
}
