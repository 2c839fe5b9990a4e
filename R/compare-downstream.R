# How well a filled table predicts an outcome, by cross-validation.

# `outcome` is a named list of one column. It becomes `y`: numbers or a factor, with NA if unknown.
new_downstream <- function(outcome, learner, folds, refill, call) {
  y <- read_outcome(outcome[[1]], names(outcome), call)
  if (!is.function(learner)) {
    if (!rlang::is_string(learner) || !learner %in% c("linear", "svm")) {
      abort_argument("learner", '"linear", "svm" or a function', learner, call)
    }
    if (learner == "svm") check_available("e1071", NULL, "svm", 'use `learner = "linear"`', call)
    learner <- switch(learner, linear = learn_linear, svm = learn_svm)
  }
  list(
    y = y, score = if (is.factor(y)) "accuracy" else "r_squared", learner = learner,
    folds = check_count(folds, min = 2, max = sum(!is.na(y)), call = call),
    refill = check_flag(refill, call = call)
  )
}

read_outcome <- function(x, label, call) {
  read <- read_column(x, NULL, label, reading_options(limit_levels = FALSE), call)
  reason <- left_out_reasons[read$left_out]
  if (is.na(reason) && is_constant(read$cells)) reason <- "it has one value only"
  if (!is.na(reason)) {
    cli::cli_abort("{.arg outcome} cannot be column {.val {label}}: {reason}.", call = call)
  }
  codec <- read$codec
  if (codec$levels == 0) {
    return(as.double(read$cells))
  }
  names <- if (is.factor(x)) levels(x)[codec$categories] else codec$categories
  factor(encode_cells(codec, read$cells), seq_len(codec$levels) - 1, as.character(names))
}

# Each row's fold, or 0 where the outcome is unknown. Categories are spread evenly over the folds.
assign_folds <- function(downstream, seed) {
  y <- downstream$y
  known <- which(!is.na(y))
  strata <- if (is.factor(y)) y[known] else integer(length(known))
  shuffled <- known[order(strata, draw_uniform(length(known), seed))]
  replace(integer(length(y)), shuffled, rep_len(seq_len(downstream$folds), length(known)))
}

# `filled` is `fill(gappy)`.
cross_validate <- function(study, folds, gappy, filled, fill) {
  downstream <- study$downstream
  y <- downstream$y
  whole <- predictor_matrix(filled, study$truth)
  predicted <- as.vector(y)
  for (fold in seq_len(downstream$folds)) {
    test <- folds == fold
    x <- if (downstream$refill) {
      predictor_matrix(fill(vctrs::vec_slice(gappy, !test)), study$truth)
    } else {
      whole[!test, , drop = FALSE]
    }
    predicted[test] <- predict_fold(downstream$learner, x, y[!test], whole[test, , drop = FALSE])
  }
  if (is.factor(y)) {
    return(mean((predicted == as.vector(y))[folds > 0]))
  }
  1 - sum((predicted - y)[folds > 0]^2) / sum((y - mean(y, na.rm = TRUE))^2, na.rm = TRUE)
}

# Numbers as they are, and an indicator for each of the categories in `truth`.
predictor_matrix <- function(filled, truth) {
  blocks <- Map(function(x, original) {
    codec <- new_codec(original, two_valued = FALSE)
    values <- encode_cells(codec, translate_cells(column_cells(x), x, original))
    if (codec$levels == 0) {
      return(values)
    }
    one_hot(replace(values, is.na(values), -1), codec$levels) + 0
  }, table_columns(filled), table_columns(truth))
  do.call(cbind, unname(blocks))
}

# The training rows alone decide which predictors vary, and their scale.
predict_fold <- function(learner, x, y, new_x) {
  x <- x[!is.na(y), , drop = FALSE]
  y <- y[!is.na(y), drop = TRUE]
  varies <- apply(x, 2, function(values) any(values != values[1]))
  centre <- colMeans(x)
  spread <- column_spreads(x)
  standardise <- function(rows) scale(rows, centre, spread)[, varies, drop = FALSE]
  predicted <- as.vector(learner(standardise(x), y, standardise(new_x)))
  if (length(predicted) != nrow(new_x) || anyNA(predicted)) {
    cli::cli_abort(
      "{.arg learner} must predict each of the {nrow(new_x)} new rows, not
       {sum(!is.na(predicted))}.",
      call = NULL
    )
  }
  predicted
}

learn_linear <- function(x, y, new_x) {
  if (!is.factor(y)) {
    return(mean(y) + new_x %*% solve_ridge(x, crossprod(x, y - mean(y))))
  }
  # Class k scores x'w - m'w / 2 + log(count), with mean m and w = (pooled covariance)^-1 m.
  counts <- tabulate(y)
  means <- rowsum(x, y) / counts
  weights <- nrow(x) * solve_ridge(x - means[as.integer(y), , drop = FALSE], t(means))
  offsets <- log(counts) - colSums(t(means) * weights) / 2
  levels(y)[max.col(sweep(new_x %*% weights, 2, offsets, `+`), "first")]
}

# (x'x + I)^-1 b. By Woodbury's identity, a wide `x` costs no more than a long one.
solve_ridge <- function(x, b) {
  if (ncol(x) > nrow(x)) {
    return(b - crossprod(x, solve_ridge(t(x), x %*% b)))
  }
  matrix(core_solve_ridge(x, b, one_thread()), nrow(b), ncol(b))
}

learn_svm <- function(x, y, new_x) {
  # e1071 scales a numeric outcome only together with the predictors.
  stats::predict(e1071::svm(x, y, scale = !is.factor(y), fitted = FALSE), new_x)
}
