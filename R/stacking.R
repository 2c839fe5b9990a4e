# Stacks of several learners' fills, weighted column by column on held-out cells.

# Hides a tenth of the observed cells, or fewer where that is more than weights need.
hold_out_for_stacking <- function(table, seed) {
  hold_out_cells(table, 0.1, seed, most = max(6000 %/% ncol(table$values), 50))
}

# A learners-by-columns matrix whose columns sum to 1. `learners` has each learner's fills for the
# hidden cells. Few cells cannot tell learners apart, so a column leans on the whole table's errors,
# and the table on `prior`, as if on some multiple of `caution` more cells. A rarely observed
# column leans `rare_lean` times as hard.
stacking_weights <- function(learners, held, prior = rep(1, length(learners)), caution = 100,
                          rare_lean = 1) {
  size <- length(learners)
  cells <- lengths(held$truth)
  grams <- error_grams(learners, held)
  # Numbers and categories favour different learners, so each leans mostly on its own kind.
  kind <- held$table$levels > 0
  lean <- cbind(ifelse(kind, 0.1, 1), ifelse(kind, 1, 0.1))
  pooled <- grams %*% lean / rep(pmax(cells %*% lean, 1), each = size^2)
  # On weights that sum to 1, this Gram matrix gives the squared distance from the prior.
  towards_prior <- as.vector(crossprod(diag(size) - prior / sum(prior)))
  typical <- min(rowMeans(pooled[diag(size) == 1, , drop = FALSE])) + 1e-12
  pooled <- pooled + towards_prior * typical * caution / max(sum(cells), 1)
  lent <- 3 * caution * ifelse(is_rare(colSums(!is.na(held$table$values))), rare_lean, 1)
  core_stacking_weights(grams + rep(lent, each = size^2) * pooled[, kind + 1, drop = FALSE])
}

error_grams <- function(learners, held) {
  size <- length(learners)^2
  matrix(vapply(seq_along(held$truth), error_gram, numeric(size), learners, held), size)
}

# The cross-products of the learners' errors in one column: of values, or of probabilities (Brier score).
error_gram <- function(column, learners, held) {
  levels <- held$table$levels[column]
  if (length(held$truth[[column]]) == 0) {
    return(numeric(length(learners)^2))
  }
  target <- judged_truth(held, column)
  errors <- unlist(lapply(learners, judged_part, held, column)) - target
  dim(errors) <- c(length(target), length(learners))
  if (levels == 0) {
    # A few outliers must not decide the weights.
    sizes <- sqrt(rowMeans(errors^2))
    errors <- errors / sqrt(1 + sizes / (2 * mean(sizes) + 1e-12))
  }
  # Halfway to equal say for each column, whatever its error.
  as.vector(crossprod(errors)) / sqrt(mean(errors^2) * max(levels, 1) + 1e-6)
}

# The weighted mean of the learners' fills. Categories are stacked by their probabilities.
stack_fills <- function(learners, weights) {
  stack <- function(column, part) {
    total <- 0
    for (learner in seq_along(learners)) {
      total <- total + weights[learner, column] * learners[[learner]][[part]][[column]]
    }
    total
  }
  fills <- learners[[1]]
  for (column in seq_along(fills$values)) {
    if (length(fills$probabilities[[column]]) == 0) {
      fills$values[[column]] <- stack(column, "values")
    } else {
      fills$probabilities[[column]] <- stack(column, "probabilities")
      fills$values[[column]] <- max.col(t(fills$probabilities[[column]]), "first") - 1
    }
  }
  fills
}

# Drops the learners whose mean weight is under `least`, and gives their weight to the others.
prune_weights <- function(weights, least) {
  means <- rowMeans(weights)
  kept <- means >= min(least, max(means))
  weights <- (weights + 1e-9) * kept
  weights / rep(colSums(weights), each = nrow(weights))
}
