# Candidate mixtures, and their training. One of fewer than 16 components is fitted from several
# random starts at once, which are averaged.

# With more Gaussian dimensions than this, a mixture no longer fits the processor's cache.
most_features <- 64

mixture_tuning <- list(
  # src/core/mixture/train.h says what raising each of these does.
  smooth = list(prior_per_feature = 1 / 8, sharpness = 0.75),
  sharp = list(prior_per_feature = 1 / 32, sharpness = 1),
  every = list(prior_scale = 1, dirichlet_rows = 4, degrees = 6, steps = 10),
  sharp_ridge = 0.05, # more leaves more candidates unsmoothed, for tight curves
  most_codes = 20, # more makes more numbers multinomial under "codes"
  gaussian_rows = 2000, # that observe the rarest column; more steadies the start
  rows_per_component = c(base = 60, per_feature = 5) # more is slower, and hardly more accurate
)

# `encoding` is "raw", "warped" (skew removed), "contrasts" (categories inside the Gaussians, where
# the others make them multinomial in each component) or "codes" (numbers with few values are
# multinomial too). `ridge` shrinks the correlations.
new_candidate <- function(components, encoding, ridge) {
  smoothing <- mixture_tuning[[if (ridge < mixture_tuning$sharp_ridge) "sharp" else "smooth"]]
  own <- list(components = components, encoding = encoding, ridge = ridge)
  c(own, smoothing, mixture_tuning$every)
}

# The contrasts of each categorical column: one for each level but the last, rare levels pooled.
contrast_counts <- function(table) {
  columns <- which(table$levels > 0)
  shares <- lapply(columns, function(column) {
    counts <- tabulate(table$values[, column] + 1, table$levels[column])
    sort(counts / max(sum(counts), 1), decreasing = TRUE)
  })
  # A contrast is worth the share of the rows on its smaller side.
  worth <- lapply(shares, function(share) pmin(share, 1 - cumsum(share)))
  room <- most_features - sum(table$levels == 0)
  least <- max(sort(unlist(worth), decreasing = TRUE)[room + 1], 0.005, na.rm = TRUE)
  counts <- vapply(worth, function(own) sum(own > least), numeric(1))
  # A column whose contrasts would lump most rows together is better off as a multinomial.
  pooled <- 1 - vapply(seq_along(shares), function(at) sum(shares[[at]][0:counts[at] + 1]), 0)
  replace(integer(length(table$levels)), columns, counts * (pooled < 0.5))
}

# The numeric columns with few values, each of which is seen several times on average.
coded_columns <- function(table) {
  Filter(function(column) {
    cells <- table$values[, column]
    cells <- cells[!is.na(cells)]
    count <- length(unique.default(cells))
    count > 1 && count <= min(mixture_tuning$most_codes, length(cells) / 5)
  }, which(table$levels == 0))
}

# `shares` has the share of the rows that observe each column.
encoding_options <- function(encoding, table, shares) {
  counts <- if (encoding == "contrasts") contrast_counts(table) else 0L * table$levels
  coded <- if (encoding == "codes") coded_columns(table) else integer()
  rare <- is_rare(shares)
  best_first <- order(-shares)
  list(
    least_gain = if (encoding == "warped") 0 else Inf, contrast_counts = counts,
    coded_columns = coded - 1L, features = sum(table$levels == 0, counts) - length(coded),
    gaussian = gaussian_options(table, min(shares)),
    rare_columns = best_first[rare[best_first]] - 1L,
    common_gaussian = gaussian_options(table, min(shares[!rare]))
  )
}

gaussian_options <- function(table, sparsest) {
  gaussian <- new_candidate(1, 1, ridge = 1)
  gaussian[c("degrees", "prior_rows", "prior_scale")] <- list(1000, 1, 0)
  gaussian$steps <- em_steps(6, sparsest, most = 25)
  gaussian$most_steps <- 300
  gaussian$rows <- min(mixture_tuning$gaussian_rows / sparsest, nrow(table$values))
  gaussian
}

# A step of EM closes only the observed share of the distance that is left.
em_steps <- function(steps, sparsest, most) {
  round(steps * min(max(0.4 / sparsest, 1), most))
}

# For each candidate, one of the stored `mixtures` and one of their `influences`.
train_mixtures <- function(table, candidates, run) {
  shares <- pmax(colMeans(!is.na(table$values)), 1e-3)
  sparsest <- min(shares)
  names <- unique(vapply(candidates, `[[`, "", "encoding"))
  encodings <- lapply(names, encoding_options, table, shares)
  mixtures <- lapply(candidates, function(mixture) {
    mixture$encoding <- match(mixture$encoding, names)
    features <- encodings[[mixture$encoding]]$features
    mixture$prior_rows <- mixture$prior_per_feature * max(features, 6)
    mixture$steps <- mixture$most_steps <- em_steps(mixture$steps, sparsest, most = 2)
    each <- sum(mixture_tuning$rows_per_component * c(1, features))
    enough <- each * max(mixture$components, 16) / sparsest
    mixture$rows <- min(enough, nrow(table$values))
    mixture
  })
  core_train_mixtures(table, encodings, mixtures, run)
}
