# A categorical column that another column determines, as a code does its label. Smooth models blur
# such a link, and a look-up does not.

# For each link that holds in all of a sample's rows: its `source` and `target` columns, and the
# target's level (`labels`) for each of the source's values (`codes`).
find_recodings <- function(table, seed) {
  targets <- which(table$levels > 0)
  width <- length(table$levels)
  # Trying every pair of a wide table would take longer than the fit.
  if (length(targets) * width > 5000) {
    return(list())
  }
  values <- training_sample(table, 5000, seed)$values
  sources <- rep(seq_len(width), length(targets))
  links <- Map(find_recoding, sources, rep(targets, each = width), list(values))
  links[lengths(links) > 0]
}

find_recoding <- function(source, target, values) {
  both <- !is.na(values[, source] + values[, target])
  codes <- values[both, source]
  labels <- values[both, target]
  first <- match(codes, codes)
  if (source == target || any(labels != labels[first])) {
    return(NULL)
  }
  # Each repeat of a code agrees by chance as often as its label occurs.
  repeats <- first != seq_along(first)
  log_chance <- sum(log(tabulate(labels + 1)[labels[repeats] + 1] / length(labels)))
  if (log_chance < -25) {
    list(source = source, target = target, codes = codes[!repeats], labels = labels[!repeats])
  }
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
