# Stacks of several learners' fills, weighted column by column on held-out cells.

stacking_tuning <- list(
  rows = 50000, # more lets the learners see more of a long table, and takes longer
  held_share = 0.1, # more judges the learners better, on a table less like the real one
  held_cells = 6000, # more does the same in a long table
  other_kind = 0.1, # more lets numbers and categories, which favour different learners, mix
  outclassed = 3, # times a numeric column's least loss, past which a learner gets no weight there
  chance = 3, # more raises that limit further in a column with few held-out cells
  easier_share = 0.6, # of a column's held-out cells; less allows for more rows that defeat all
  tie = 1.2, # more outclasses a learner on the easier cells although it is better on the rest
  decisive_weight = 0.6, # in one column, which keeps a learner that the others do not need
  column_caution = 3 # more keeps each column's weights nearer to those of the table
)

# Held-out cells of the `sample` of rows that the learners are to train on.
hold_out_for_stacking <- function(table, run) {
  sample <- training_sample(table, stacking_tuning$rows, branch_seed(run, seed_keys$sample))
  most <- max(stacking_tuning$held_cells %/% ncol(table$values), 50)
  seed <- branch_seed(run, seed_keys$hold_out)
  held <- hold_out_cells(sample, stacking_tuning$held_share, seed, most)
  c(keep_usual_predictors(held, sample), list(sample = sample))
}

# Real gaps have the columns that are seldom missing as predictors, so held-out cells must too. If
# not, the few that lack an exact predictor would have all the error, and would set the weights.
keep_usual_predictors <- function(held, table) {
  seldom_missing <- is_rare(colSums(is.na(table$values)))
  if (!any(seldom_missing)) {
    return(held)
  }
  taken <- logical(nrow(table$values))
  taken[unlist(held$rows[!seldom_missing])] <- TRUE
  hold_out(table, function(column, candidates) {
    rows <- held$rows[[column]]
    rows[!(seldom_missing[column] & taken[rows])]
  })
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
  kind <- held$table$levels > 0
  lean <- ifelse(cbind(!kind, kind), 1, stacking_tuning$other_kind)
  pooled <- grams %*% lean / rep(pmax(cells %*% lean, 1), each = size^2)
  # On weights that sum to 1, this Gram matrix gives the squared distance from the prior.
  towards_prior <- as.vector(crossprod(diag(size) - prior / sum(prior)))
  typical <- min(rowMeans(pooled[diag(size) == 1, , drop = FALSE])) + 1e-12
  pooled <- pooled + towards_prior * typical * caution / max(sum(cells), 1)
  rare <- is_rare(colSums(!is.na(held$table$values)))
  lent <- stacking_tuning$column_caution * caution * ifelse(rare, rare_lean, 1)
  borrowed <- rep(lent, each = size^2) * pooled[, kind + 1, drop = FALSE]
  core_stacking_weights(grams + borrowed)
}

without_outclassed <- function(weights, learners, held) {
  outclassed <- vapply(seq_along(held$truth), is_outclassed, logical(nrow(weights)), learners, held)
  keep_weights(weights, !outclassed)
}

# Whether each learner's loss in a numeric column is far above the best one's, beyond chance. There,
# even the little weight that the table lends it would make most of the error. Rows that lack an
# exact predictor defeat every learner, and can hide that, so the easier cells are judged alone too.
is_outclassed <- function(column, learners, held) {
  count <- length(held$truth[[column]])
  if (count == 0 || held$table$levels[column] > 0) {
    return(logical(length(learners)))
  }
  squares <- learner_errors(column, learners, held)^2
  easier <- order(rowSums(squares))[seq_len(ceiling(stacking_tuning$easier_share * count))]
  losses <- colSums(squares)
  easy_losses <- colSums(squares[easier, , drop = FALSE])
  best <- which.min(easy_losses)
  limit <- stacking_tuning$outclassed * exp(stacking_tuning$chance / sqrt(count))
  far <- losses > limit * min(losses)
  no_better <- losses > losses[best] / stacking_tuning$tie
  far | (!far[best] & no_better & easy_losses > limit^2 * easy_losses[best])
}

# A matrix with a column for each learner.
learner_errors <- function(column, learners, held) {
  errors <- unlist(lapply(learners, judged_part, held, column)) - judged_truth(held, column)
  matrix(errors, ncol = length(learners))
}

error_grams <- function(learners, held) {
  size <- length(learners)^2
  matrix(vapply(seq_along(held$truth), error_gram, numeric(size), learners, held), size)
}

# The cross-products of the learners' errors in one column. For categories that is the Brier score.
error_gram <- function(column, learners, held) {
  levels <- held$table$levels[column]
  if (length(held$truth[[column]]) == 0) {
    return(numeric(length(learners)^2))
  }
  errors <- learner_errors(column, learners, held)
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
  if (length(learners) == 1) {
    return(learners[[1]])
  }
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

# Drops the learners whose mean weight is under `least`, unless a column relies on them, and gives
# their weight to the others.
prune_weights <- function(weights, least) {
  means <- rowMeans(weights)
  kept <- means >= min(least, max(means)) | rowSums(weights >= stacking_tuning$decisive_weight) > 0
  keep_weights(weights, kept)
}

keep_weights <- function(weights, kept) {
  weights <- (weights + 1e-9) * kept
  weights / rep(colSums(weights), each = nrow(weights))
}
