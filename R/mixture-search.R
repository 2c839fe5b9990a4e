# Chooses an ensemble's sizes, encodings and shrinkage on held-out cells, then trains more of them.

search_tuning <- list(
  groups = 4, # past this many, each gets only a few small candidates; more is slower
  growth_weight = 0.25, # that the largest mixtures must earn; more stops the doubling sooner
  rows_per_component = 12, # more stops it sooner too
  most_components = 512,
  # The sizes and encodings that suit the well observed columns say little about a rare one.
  rare_lean = 0.1, # more ties a rare column's weights to the others'
  least_weight = c(quick = 0.1, left_out = 0.05, usual = 0.02) # more keeps fewer candidates
)

first_candidates <- function(table, components, groups) {
  if (groups > search_tuning$groups) {
    return(Map(new_candidate, components[1] %||% c(2, 1, 1), "raw", c(0.1, 3, 20)))
  }
  sizes <- components %||% 2^(1:5)
  sizes <- sizes[sizes <= max(nrow(table$values) / 6, 4, min(components %||% 0))]
  c(
    if (all(table$levels == 0)) numeric_candidates(sizes) else mixed_candidates(sizes, components),
    if (length(coded_columns(table)) > 0) list(new_candidate(max(sizes), "codes", 0.08))
  )
}

numeric_candidates <- function(sizes) {
  sizes <- rep(sizes, each = 2)
  ridges <- rep_len(c(0.02, 1, 0.12), max(length(sizes), 6))
  Map(new_candidate, rep_len(sizes, length(ridges)), c("raw", "warped"), ridges)
}

mixed_candidates <- function(sizes, components) {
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
  most <- min(rows / search_tuning$rows_per_component, search_tuning$most_components)
  if (sum(weights[largest]) < search_tuning$growth_weight || max(sizes) >= most) {
    return(list())
  }
  best <- search$candidates[[which.max(weights * largest)]]
  Map(new_candidate, 2 * best$components, best$encoding, c(0.03, 0.12))
}

# Trains each candidate without the held-out cells, and weighs them on those cells.
search_ensemble <- function(held, components, groups, run) {
  candidates <- first_candidates(held$table, components, groups)
  grow <- is.null(components) && groups == 1
  probe <- held_out_rows(held)
  search <- list()
  while (length(candidates) > 0) {
    trained <- train_mixtures(held$table, candidates, branch_run(run, length(search$mixtures)))
    fills <- core_predict_each_mixture(trained$mixtures, probe$table, run)
    search$candidates <- c(search$candidates, candidates)
    search$mixtures <- c(search$mixtures, trained$mixtures)
    search$influences <- c(search$influences, trained$influences)
    search$fills <- c(search$fills, lapply(fills, held_out_fills, held = probe))
    search$weights <- stacking_weights(search$fills, held, rare_lean = search_tuning$rare_lean)
    candidates <- if (grow) larger_candidates(search, nrow(held$table$values))
  }
  search
}

# The searched mixtures that earned weight, and more like them that are trained on all cells.
finish_ensemble <- function(search, table, effort, run) {
  least <- search_tuning$least_weight[[if (effort < 0.1) "quick" else "usual"]]
  weights <- prune_weights(search$weights, least)
  means <- rowMeans(weights)
  sizes <- vapply(search$candidates, `[[`, 0, "components")
  # Costly mixtures come from large tables, where one mixture differs less from the next.
  costs <- lengths(search$mixtures) / 64 / sqrt(pmax(sizes / 16, 1))
  cost <- nrow(table$values) * sum(means * costs)
  count <- floor(effort * min(max(16 * sqrt(1e6 / cost), 3), 16))
  # A small mixture is an average of several starts already, and gains less from company.
  needs <- cumsum(means * sqrt(pmin(sizes, 16)))
  added <- findInterval((seq_len(count) - 0.5) / count * max(needs), needs) + 1
  mixtures <- if (length(added) > 0) train_mixtures(table, search$candidates[added], run)$mixtures
  origin <- c(which(means > 0), added)
  list(
    mixtures = c(search$mixtures[means > 0], mixtures),
    weights = t(weights[origin, , drop = FALSE] / tabulate(origin)[origin])
  )
}
