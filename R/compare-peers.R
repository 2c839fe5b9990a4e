# Other packages' imputers. Each `fill` takes a data frame of doubles and factors, a number of
# threads and the user's settings, and gives the filled columns.
peer_imputers <- function() {
  list(
    mean = list(package = "stats", fill = function(data, threads) fill_centres(data)),
    mice = list(package = "mice", fill = peer_mice),
    missForest = list(package = "missForest", version = "1.6", fill = peer_missforest),
    missRanger = list(package = "missRanger", fill = peer_missranger),
    mixgb = list(package = "mixgb", fill = peer_mixgb),
    softImpute = list(package = "softImpute", fill = peer_softimpute),
    kNN = list(package = "VIM", fill = peer_knn),
    Amelia = list(package = "Amelia", runner = "callr", fill = peer_amelia)
  )
}

# Gaps in `rows` get their column's mean or mode.
fill_centres <- function(data, rows = TRUE) {
  data[] <- lapply(data, function(x) {
    centre <- if (is.factor(x)) levels(x)[which.max(tabulate(x))] else mean(x, na.rm = TRUE)
    replace(x, is.na(x) & rows, centre)
  })
  data
}

# `data` with the mean or mode of several imputations in each gap. A tie goes to the first of them.
pool_fills <- function(data, imputations) {
  data[] <- lapply(names(data), function(name) {
    x <- data[[name]]
    rows <- which(is.na(x))
    if (length(rows) == 0) {
      return(x)
    }
    fills <- do.call(cbind, lapply(imputations, function(table) as.vector(table[[name]][rows])))
    if (!is.factor(x)) {
      return(replace(x, rows, rowMeans(fills)))
    }
    votes <- do.call(cbind, lapply(seq_along(imputations), \(i) rowSums(fills == fills[, i])))
    replace(x, rows, fills[cbind(seq_along(rows), max.col(votes, "first"))])
  })
  data
}

peer_mice <- function(data, threads, ...) {
  pool_fills(data, mice::complete(mice::mice(data, ...), "all"))
}

peer_missforest <- function(data, threads, ...) {
  missForest::missForest(data, ..., num.threads = threads)$ximp
}

peer_missranger <- function(data, threads, ...) {
  settings <- utils::modifyList(list(num.trees = 100, verbose = 0), list(...))
  rlang::inject(missRanger::missRanger(data, !!!settings, num.threads = threads))
}

peer_mixgb <- function(data, threads, ...) {
  settings <- utils::modifyList(list(...), list(xgb.params = list(nthread = threads)))
  pool_fills(data, rlang::inject(mixgb::mixgb(data, !!!settings)))
}

peer_knn <- function(data, threads, ...) {
  # VIM computes with data.table, which otherwise takes half of the machine's cores.
  before <- data.table::setDTthreads(threads)
  on.exit(data.table::setDTthreads(before))
  VIM::kNN(data, ..., imp_var = FALSE)
}

peer_amelia <- function(data, threads, ...) {
  named <- function(is_kind) if (any(found <- vapply(data, is_kind, NA))) names(data)[found]
  result <- amelia_apart(list(
    data, ...,
    noms = named(function(x) is.factor(x) && !is.ordered(x)), ords = named(is.ordered),
    parallel = "no"
  ))
  # Amelia reports most failures in its result.
  if (result$code != 1) rlang::abort(result$message, call = NULL)
  fill_centres(pool_fills(data, result$imputations), rows = rowSums(!is.na(data)) == 0)
}

# Amelia aborts R when a covariance matrix turns singular, so it gets a process of its own.
amelia_apart <- function(arguments) {
  run <- function(arguments, seed) {
    set.seed(seed)
    tryCatch(
      unclass(do.call(Amelia::amelia, arguments))[c("code", "message", "imputations")],
      error = function(error) list(code = 0, message = conditionMessage(error))
    )
  }
  tryCatch(
    callr::r(run, list(arguments, sample.int(.Machine$integer.max, 1)), user_profile = FALSE),
    callr_error = function(error) {
      list(code = 0, message = "Amelia crashed. If columns are nearly collinear, set its `empri`.")
    }
  )
}

softimpute_tuning <- list(
  rank = 50, # raising it fits wide tables more closely and more slowly
  hidden = 0.1, # raising this share of cells steadies the choice of `lambda`, and biases it upwards
  halvings = 7 # raising it tries smaller values of `lambda`
)

peer_softimpute <- function(data, threads, lambda = NULL, ...) {
  levels <- vapply(data, nlevels, 0L)
  values <- feature_rows(new_table(sweep(data.matrix(data), 2, levels > 0), levels))
  owner <- rep(seq_along(data), pmax(levels, 1))
  centre <- colMeans(values, na.rm = TRUE)
  spread <- column_spreads(values)
  values <- scale(values, centre, spread)
  rank <- min(dim(values) - 1, softimpute_tuning$rank)
  settings <- utils::modifyList(list(rank.max = rank, type = "svd"), list(...))
  complete <- function(values, lambda) {
    fit <- rlang::inject(softImpute::softImpute(values, lambda = lambda, !!!settings))
    as.matrix(fit$u) %*% (fit$d * t(fit$v))
  }
  attributes(values) <- list(dim = dim(values))
  lambda <- lambda %||% choose_shrinkage(values, owner, complete)
  fitted <- t(t(complete(values, lambda)) * spread + centre)
  lapply(rlang::set_names(seq_along(data), names(data)), function(column) {
    block <- fitted[, owner == column, drop = FALSE]
    if (is.factor(data[[column]])) levels(data[[column]])[max.col(block, "first")] else block[, 1]
  })
}

# The `lambda` that best restores hidden cells. A category's indicators share an `owner`,
# and are hidden together.
choose_shrinkage <- function(values, owner, complete) {
  chosen <- matrix(stats::runif(nrow(values) * max(owner)) < softimpute_tuning$hidden, nrow(values))
  hidden <- chosen[, owner] & !is.na(values)
  rest <- replace(values, hidden, NA)
  lambdas <- softImpute::lambda0(rest) * 2^-seq_len(softimpute_tuning$halvings)
  loss <- function(lambda) sum((complete(rest, lambda) - values)[hidden]^2)
  lambdas[which.min(vapply(lambdas, loss, 0))]
}

# Standard deviations, with 1 for a constant column.
column_spreads <- function(values) {
  spreads <- apply(values, 2, stats::sd, na.rm = TRUE)
  replace(spreads, is.na(spreads) | spreads == 0, 1)
}
