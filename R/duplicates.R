# Repeated records. Where another row agrees with a row in all the cells that both have, and that
# is unlikely by chance, its value is a better fill than any model's.

# How much evidence it takes depends on the table, so these rules compete on held-out cells. A
# duplicate's weight is plogis(slope * evidence - offset - log(rows)).
duplicate_rules <- list(slope = c(0.5, 0.5, 0.5, 1, 1, 1), offset = c(0, 2, 4, 4, 7, 10))
least_duplicate_gain <- 0.003 # of the loss; more makes a chance gain rarer

# NULL unless duplicates improve `fills`, the best guesses for the held-out cells.
fit_duplicates <- function(held, fills, run) {
  table <- held$sample
  probe <- held_out_rows(held)
  votes <- core_ask_duplicates(core_index_duplicates(held$table), probe$table, run)
  votes <- lapply(votes, function(part) unlist(Map(`[`, part, probe$positions)))
  guesses <- unlist(fills$values)
  truth <- unlist(held$truth)
  categorical <- rep(table$levels > 0, lengths(held$truth))
  loss <- function(values) sum(ifelse(categorical, values != truth, (values - truth)^2))
  offsets <- duplicate_rules$offset + log(nrow(table$values))
  rules <- Map(list, slope = duplicate_rules$slope, offset = offsets)
  losses <- vapply(rules, function(rule) {
    loss(heed_duplicates(guesses, votes$values, votes$evidence, categorical, rule))
  }, numeric(1))
  if (min(losses) < (1 - least_duplicate_gain) * loss(guesses)) {
    list(rule = rules[[which.min(losses)]], index = core_index_duplicates(table))
  }
}

heed_duplicates <- function(guesses, votes, evidence, categorical, rule) {
  weights <- stats::plogis(rule$slope * evidence - rule$offset)
  weights[categorical] <- round(weights[categorical])
  guesses + weights * (votes - guesses)
}

apply_duplicates <- function(duplicates, table, fills, run) {
  if (is.null(duplicates)) {
    return(fills)
  }
  votes <- core_ask_duplicates(duplicates$index, table, run)
  values <- Map(function(guesses, values, evidence, levels) {
    heed_duplicates(guesses, values, evidence, rep(levels > 0, length(guesses)), duplicates$rule)
  }, fills$values, votes$values, votes$evidence, table$levels)
  # A category that a duplicate overrules must stay the likeliest.
  for (column in which(lengths(fills$probabilities) > 0)) {
    cells <- which(values[[column]] != fills$values[[column]])
    sure <- t(one_hot(values[[column]][cells], table$levels[column]))
    own <- fills$probabilities[[column]][, cells]
    fills$probabilities[[column]][, cells] <- (own + 2 * sure) / 3
  }
  fills$values <- values
  fills
}
