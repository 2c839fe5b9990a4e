# Chooses the sizes, views and shrinkage of an ensemble on held-out cells, then trains more of them.

# With more panels than this, each gets only a few small candidates.
most_searched_panels <- 4

first_candidates <- function(table, components, panels) {
  if (panels > most_searched_panels) {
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
  views <- rep_len(c("raw", "warped"), length(sizes))
  c(
    Map(new_candidate, components %||% (2 * sizes), views, 0.08),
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
  Map(new_candidate, 2 * best$components, best$view, c(0.03, 0.12))
}

# Trains one bank of each candidate without the held-out cells, and weighs them on those cells.
search_ensemble <- function(held, components, panels, run) {
  candidates <- first_candidates(held$table, components, panels)
  grow <- is.null(components) && panels == 1
  probe <- held_out_rows(held)
  search <- list()
  while (length(candidates) > 0) {
    banks <- train_banks(held$table, candidates, branch_run(run, length(search$banks)))
    fills <- lapply(core_predict_banks(banks, probe$table, run), held_out_fills, held = probe)
    search$candidates <- c(search$candidates, candidates)
    search$banks <- c(search$banks, banks)
    search$fills <- c(search$fills, fills)
    # The sizes and views that suit the well observed columns say little about a rare one.
    search$weights <- blend_weights(search$fills, held, rare_lean = 0.1)
    candidates <- if (grow) larger_candidates(search, nrow(held$table$values))
  }
  search
}

# The searched banks that earned weight, and more like them that are trained on all cells.
finish_ensemble <- function(search, table, effort, run) {
  weights <- prune_weights(search$weights, if (effort < 0.1) 0.1 else 0.02)
  means <- rowMeans(weights)
  sizes <- vapply(search$candidates, `[[`, 0, "components")
  # Costly banks come from large tables, where one bank differs less from the next.
  cost <- nrow(table$values) * sum(means * lengths(search$banks) / 64 / sqrt(pmax(sizes / 16, 1)))
  count <- floor(effort * min(max(16 * sqrt(1e6 / cost), 3), 16))
  # A bank of small mixtures is an average already, and gains less from company.
  needs <- cumsum(means * sqrt(pmin(sizes, 16)))
  added <- findInterval((seq_len(count) - 0.5) / count * max(needs), needs) + 1
  banks <- if (length(added) > 0) train_banks(table, search$candidates[added], run)
  origin <- c(which(means > 0), added)
  list(
    banks = c(search$banks[means > 0], banks),
    weights = t(weights[origin, , drop = FALSE] / tabulate(origin)[origin])
  )
}
