# A wide table is modelled in groups of related columns. Each group also sees the leading principal
# components of all other columns, which carry the table's low-rank structure.

group_width <- 32
component_count <- 10

# `groups` has the columns of each. `loadings` is NULL when one group holds the whole table.
group_columns <- function(table, seed) {
  width <- ncol(table$values)
  if (width <= most_features) {
    return(list(groups = list(seq_len(width))))
  }
  sample <- training_sample(table, max(5e5 %/% width, 300), seed)
  grouping <- list(centres = colMeans(indicators(sample), na.rm = TRUE))
  centred <- centred_values(sample, grouping)
  rank <- min(component_count, nrow(centred))
  grouping$loadings <- leading_axes(centred, rank)
  # Comparing all pairs of columns takes quadratic time, so do it in slabs.
  slabs <- split(seq_len(width), ceiling(seq_len(width) * ceiling(width / 2500) / width))
  groups <- lapply(slabs, function(slab) split(slab, cluster_columns(centred[, slab, drop = FALSE])))
  grouping$groups <- unname(unlist(groups, recursive = FALSE))
  # The leading scores are scaled up, so that the ridge shrinks them less than single columns.
  spread <- sqrt(mean((centred %*% grouping$loadings[, 1])^2))
  grouping$loadings <- grouping$loadings * 6 / max(spread, 1e-3)
  grouping
}

# Numbers as they are, and each categorical column as whether its level is in the lower half.
indicators <- function(table) {
  values <- table$values
  for (column in which(table$levels > 0)) {
    values[, column] <- 2 * (values[, column] < table$levels[column] / 2)
  }
  values
}

centred_values <- function(table, grouping) {
  values <- indicators(table) - rep(grouping$centres, each = nrow(table$values))
  values[is.na(values)] <- 0
  values
}

# Orders the columns by a clustering of their correlations, and cuts where neighbours differ most.
cluster_columns <- function(centred) {
  unit <- centred / rep(sqrt(colSums(centred^2)) + 1e-12, each = nrow(centred))
  distances <- 1 - abs(cross_in_steps(unit, unit))
  order <- stats::hclust(stats::as.dist(distances), "average")$order
  gaps <- distances[cbind(order[-length(order)], order[-1])]
  ends <- 0
  while (length(order) - ends[1] > group_width) {
    choices <- ends[1] + seq(group_width * 3 / 4, group_width)
    ends <- c(choices[which.max(gaps[choices])], ends)
  }
  findInterval(order(order) - 1, rev(ends))
}

# A function from a group's number to its table: its own columns, then the scores of the others.
group_tables <- function(table, grouping) {
  if (is.null(grouping$loadings)) {
    return(function(group) table)
  }
  centred <- centred_values(table, grouping)
  scores <- centred %*% grouping$loadings
  observed <- rowSums(!is.na(table$values))
  function(group) {
    columns <- grouping$groups[[group]]
    own <- table$values[, columns, drop = FALSE]
    others <- scores - centred[, columns, drop = FALSE] %*% grouping$loadings[columns, , drop = FALSE]
    # Missing cells count as zeros, so a row with many of them needs scaling up.
    share <- (observed - rowSums(!is.na(own))) / (ncol(centred) - length(columns))
    padded <- function(field, value) c(table[[field]][columns], rep(value, ncol(scores)))
    new_table(
      cbind(own, others / pmax(share, 0.1)), padded("levels", 0), FALSE,
      padded("lower", -Inf), padded("upper", Inf)
    )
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
