# Chooses the sizes, encodings and shrinkage of an ensemble on held-out cells, then trains more of them.

# With more groups than this, each gets only a few small candidates.
most_searched_groups <- 4

first_candidates <- function(table, components, groups) {
  if (groups > most_searched_groups) {
    return(Map(new_candidate, components[1] %||% c(2, 1, 1), "raw", c(0.1, 3, 20)))
  }
  sizes <- components %||% 2^(1:5)
  sizes <- sizes[sizes <= max(nrow(table$values) / 6, 4, min(components %||% 0))]
  ridges <- c(0.02, 1, 0.12)
  if (all(table$levels == 0)) {
    sizes <- rep(sizes, each = 2)
    ridges <- rep_len(ridges, max(length(sizes), 6))
    return(Map(new_candidate, rep_len(sizes, length(ridges)), c("raw", "warped"), ridges))
  }
  encodings <- rep_len(c("raw", "warped"), length(sizes))
  c(
    Map(new_candidate, components %||% (2 * sizes), encodings, 0.08),
    Map(new_candidate, rep_len(utils::head(sizes, 3), 4), "contrasts", c(0.7, 6, 0.12, 6))
  )
}

# While the largest mixtures earn weight, two of the best of them with twice the components.
larger_candidates <- function(search, rows) {
  sizes <- vapply(search$candidates, `[[`, 0, "components")
  weights <- rowMeans(search$weights)
  largest <- sizes == max(sizes)
  if (sum(weights[largest]) < 0.25 || max(sizes) >= min(rows / 12, 512)) {
    return(list())
  }
  best <- search$candidates[[which.max(weights * largest)]]
  Map(new_candidate, 2 * best$components, best$encoding, c(0.03, 0.12))
}

# Trains one mixture of each candidate without the held-out cells, and weighs them on those cells.
search_ensemble <- function(held, components, groups, run) {
  candidates <- first_candidates(held$table, components, groups)
  grow <- is.null(components) && groups == 1
  probe <- held_out_rows(held)
  search <- list()
  while (length(candidates) > 0) {
    mixtures <- train_mixtures(held$table, candidates, branch_run(run, length(search$mixtures)))
    fills <- lapply(core_predict_each_mixture(mixtures, probe$table, run), held_out_fills, held = probe)
    search$candidates <- c(search$candidates, candidates)
    search$mixtures <- c(search$mixtures, mixtures)
    search$fills <- c(search$fills, fills)
    # The sizes and encodings that suit the well observed columns say little about a rare one.
    search$weights <- stacking_weights(search$fills, held, rare_lean = 0.1)
    candidates <- if (grow) larger_candidates(search, nrow(held$table$values))
  }
  search
}

# The searched mixtures that earned weight, and more like them that are trained on all cells.
finish_ensemble <- function(search, table, effort, run) {
  weights <- prune_weights(search$weights, if (effort < 0.1) 0.1 else 0.02)
  means <- rowMeans(weights)
  sizes <- vapply(search$candidates, `[[`, 0, "components")
  # Costly mixtures come from large tables, where one mixture differs less from the next.
  cost <- nrow(table$values) * sum(means * lengths(search$mixtures) / 64 / sqrt(pmax(sizes / 16, 1)))
  count <- floor(effort * min(max(16 * sqrt(1e6 / cost), 3), 16))
  # A mixture of small mixtures is an average already, and gains less from company.
  needs <- cumsum(means * sqrt(pmin(sizes, 16)))
  added <- findInterval((seq_len(count) - 0.5) / count * max(needs), needs) + 1
  mixtures <- if (length(added) > 0) train_mixtures(table, search$candidates[added], run)
  origin <- c(which(means > 0), added)
  list(
    mixtures = c(search$mixtures[means > 0], mixtures),
    weights = t(weights[origin, , drop = FALSE] / tabulate(origin)[origin])
  )
}
