# A wide table is modelled in groups of related columns. Each group also sees the leading principal
# components of all other columns, which carry the table's low-rank structure.

grouping_tuning <- list(
  width = 32, # of a group; more sees more of a column's relatives, at a cubic cost
  components = 10, # more carries more of the other groups, and widens each
  cells = 5e5, # that the components are found from; more makes them steadier
  slab = 2500, # columns that are clustered together; more finds better groups, in quadratic time
  score_spread = 6 # of the first scores; more makes the ridge shrink them less than single columns
)

# `groups` has the columns of each. With more than one, there are the components' `centres` and
# `loadings` too.
group_columns <- function(table, run) {
  width <- ncol(table$values)
  if (width <= most_features) {
    return(list(groups = list(seq_len(width))))
  }
  sample <- training_sample(table, max(grouping_tuning$cells %/% width, 300), run$seed)
  count <- min(grouping_tuning$components, nrow(sample$values))
  components <- core_principal_components(sample, count, run)
  slabs <- ceiling(seq_len(width) * ceiling(width / grouping_tuning$slab) / width)
  groups <- lapply(split(seq_len(width), slabs), function(slab) {
    split(slab, cluster_columns(core_correlations(column_subset(sample, slab), run)))
  })
  list(
    groups = unname(unlist(groups, recursive = FALSE)), centres = components$centres,
    loadings = components$loadings * grouping_tuning$score_spread / max(components$spread, 1e-3)
  )
}

# Orders the columns by a clustering of their correlations, and cuts where neighbours differ most.
cluster_columns <- function(correlations) {
  width <- grouping_tuning$width
  distances <- 1 - abs(correlations)
  order <- stats::hclust(stats::as.dist(distances), "average")$order
  gaps <- distances[cbind(order[-length(order)], order[-1])]
  ends <- 0
  while (length(order) - ends[1] > width) {
    choices <- ends[1] + seq(width * 3 / 4, width)
    ends <- c(choices[which.max(gaps[choices])], ends)
  }
  findInterval(order(order) - 1, rev(ends))
}

# A function from a group's number to its table: its own columns, then the scores of the others.
group_tables <- function(table, grouping, run) {
  if (is.null(grouping$loadings)) {
    return(function(group) table)
  }
  scores <- core_component_scores(grouping, table, run)
  observed <- rowSums(!is.na(table$values))
  function(group) {
    columns <- grouping$groups[[group]]
    own <- column_subset(table, columns)
    part <- list(
      centres = grouping$centres[columns], loadings = grouping$loadings[columns, , drop = FALSE]
    )
    others <- scores - core_component_scores(part, own, run)
    # Missing cells count as zeros, so a row with many of them needs scaling up.
    share <- (observed - rowSums(!is.na(own$values))) / (ncol(table$values) - length(columns))
    bind_tables(own, new_table(others / pmax(share, 0.1)))
  }
}

# The part of a set of held-out cells that falls in a group whose table is `table`.
group_held <- function(held, columns, table) {
  scores <- rep(list(integer()), ncol(table$values) - length(columns))
  parts <- lapply(held[c("rows", "truth", "positions")], function(part) c(part[columns], scores))
  c(list(table = table), parts)
}

# The groups' fills as fills of the whole table.
join_groups <- function(fills, grouping) {
  order <- order(unlist(grouping$groups))
  join <- function(part) {
    own <- Map(function(group, columns) group[[part]][seq_along(columns)], fills, grouping$groups)
    do.call(c, own)[order]
  }
  list(values = join("values"), probabilities = join("probabilities"))
}
