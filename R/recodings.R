# A categorical column that another column determines, as a code does its label. Smooth models blur
# such a link, and a look-up does not.

recoding_tuning <- list(
  rows = 5000, # in which a link must hold; more finds more of its codes
  most_pairs = 5000, # of columns; trying every pair of a wide table would take longer than the fit
  least_surprise = 25 # more finds fewer links
)

# For each link: its `source` and `target` columns, and the target's level (`labels`) for each of
# the source's values (`codes`).
find_recodings <- function(table, seed, run) {
  if (sum(table$levels > 0) * length(table$levels) > recoding_tuning$most_pairs) {
    return(list())
  }
  sample <- training_sample(table, recoding_tuning$rows, seed)
  core_find_recodings(sample, recoding_tuning$least_surprise, run)
}

# `fills` must have probabilities.
apply_recodings <- function(recodings, table, fills) {
  for (link in recodings) {
    codes <- table$values[is.na(table$values[, link$target]), link$source]
    labels <- link$labels[match(codes, link$codes)]
    cells <- which(!is.na(labels))
    if (length(cells) == 0) next
    fills$values[[link$target]][cells] <- labels[cells]
    fills$probabilities[[link$target]][, cells] <- 0
    fills$probabilities[[link$target]][cbind(labels[cells] + 1, cells)] <- 1
  }
  fills
}
