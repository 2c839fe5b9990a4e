# Warns of columns about which a table says too little for draws: those with a handful of observed
# cells, and those whose gaps lie where the column is never observed.

least_observed <- 10
least_outside <- 0.25 # of a column's gaps
outside_errors <- 2 # standard errors by which the share must pass that
outside_chance <- 0.001 # of a warning about a table whose gaps are completely at random
least_relation <- 0.5 # the correlation from which a column's range matters
relation_errors <- 3 # standard errors that it must also pass
screened_rows <- 64 # of each region
most_screened_pairs <- 1e6 # of columns
rows_sorted_whole <- 5000

warn_about_thin_columns <- function(table, schema, ruled, call) {
  gaps <- is.na(table$values)
  missing <- colSums(gaps)
  observed <- nrow(gaps) - missing
  checked <- missing > 0 & !schema$modelled %in% ruled
  label <- function(index) quote_text(schema$labels[schema$modelled[index]])
  few <- which(checked & observed < least_observed)
  lines <- vapply(few, function(index) {
    sprintf("Column %s has only %s.", label(index), count_of(observed[index], "observed cell"))
  }, "")
  for (found in find_outside(table, gaps, missing, which(checked & observed >= least_observed))) {
    where <- if (table$levels[found$by] > 0) "at levels of %s" else "beyond the range of %s"
    lines <- c(lines, sprintf(
      paste("Column %s has %d%% of its gaps", where, "where it is %s."),
      label(found$target), round(100 * found$count / missing[found$target]), label(found$by),
      if (table$levels[found$by] > 0) "never observed" else "observed"
    ))
  }
  if (length(lines) > 0) warn_lines(too_little, lines, call)
}

too_little <- "The table says too little about some columns, so their draws rest on assumptions."

# For each of the `targets` that has many gaps outside its observed region: the column `by` which
# most of them are outside, and their `count`.
find_outside <- function(table, gaps, missing, targets) {
  if (length(targets) == 0) {
    return(NULL)
  }
  # In a very wide table, only the best observed columns mark out regions.
  markers <- seq_along(missing)
  most <- most_screened_pairs %/% length(targets)
  if (length(markers) > most) markers <- order(missing)[seq_len(most)]
  regions <- find_regions(table, markers, nrow(gaps) - missing)
  log_chance <- log(outside_chance / max(length(regions$by), 1) / length(targets))
  runs <- unlikely_run(missing / nrow(gaps), log_chance)
  suspects <- screen_regions(regions, gaps, targets[runs[targets] <= missing[targets]], runs)
  found <- lapply(unique(suspects$target), function(target) {
    by <- unique(suspects$by[suspects$target == target])
    counts <- vapply(by, count_outside, 0, table, target, gaps[, target], log_chance)
    if (max(counts) < many_of(missing[target])) {
      return(NULL)
    }
    list(target = target, by = by[which.max(counts)], count = max(counts))
  })
  found[lengths(found) > 0]
}

many_of <- function(gaps) {
  least_outside * gaps + outside_errors * sqrt(least_outside * (1 - least_outside) * gaps)
}

# So many given rows are all gaps with at most this chance, if `share` of all rows are.
unlikely_run <- function(share, log_chance) {
  ceiling(log_chance / log(share))
}

# A region is an end of a numeric column, from the outside in, or a level of a categorical one.
# Region k is column `by[k]`, and has `size[k]` rows: `rows[first[k]]`, then on in `direction[k]`.
find_regions <- function(table, markers, observed) {
  sorted <- sort_rows(table, markers, observed)
  starts <- cumsum(sorted$counts) - sorted$counts + 1
  numeric <- table$levels[markers] == 0
  sizes <- lapply(markers[!numeric], function(column) tabulate(table$values[, column] + 1))
  firsts <- Map(function(start, size) start + cumsum(size) - size, starts[!numeric], sizes)
  list(
    rows = sorted$rows,
    by = c(rep(markers[numeric], 2), rep(markers[!numeric], lengths(sizes))),
    first = c(starts[numeric], (starts + sorted$counts - 1)[numeric], unlist(firsts)),
    direction = rep(c(1, -1, 1), c(sum(numeric), sum(numeric), sum(lengths(sizes)))),
    size = c(rep(observed[markers[numeric]], 2), unlist(sizes))
  )
}

# The observed `rows` of each column in the order of its values, joined, and their `counts`. A long
# numeric column keeps only its ends.
sort_rows <- function(table, columns, observed) {
  count <- nrow(table$values)
  if (count <= rows_sorted_whole) {
    values <- table$values[, columns, drop = FALSE]
    cells <- order(col(values), values, na.last = NA, method = "radix")
    return(list(rows = (cells - 1L) %% count + 1L, counts = observed[columns]))
  }
  rows <- lapply(columns, function(column) {
    x <- table$values[, column]
    kept <- if (table$levels[column] == 0) outer_rows(x) else which(!is.na(x))
    kept[order(x[kept], method = "radix")]
  })
  list(rows = unlist(rows), counts = lengths(rows))
}

# Rows that include the `screened_rows` most extreme at each end.
outer_rows <- function(x) {
  some <- sort.int(x[seq.int(1, length(x), by = length(x) %/% rows_sorted_whole)])
  if (length(some) < 2 * screened_rows) {
    return(which(!is.na(x)))
  }
  which(x <= some[screened_rows] | x >= some[length(some) + 1 - screened_rows])
}

# The pairs of a `target` and a column `by` with a region that starts with a run of the target's
# gaps. Each row that is looked at rules out most of the pairs that are left.
screen_regions <- function(regions, gaps, targets, runs) {
  usable <- which(regions$size >= min(runs[targets], Inf))
  starts <- which(gaps[regions$rows[regions$first[usable]], targets, drop = FALSE]) - 1L
  region <- usable[starts %% length(usable) + 1L]
  target <- targets[starts %/% length(usable) + 1L]
  kept <- regions$size[region] >= runs[target]
  for (depth in seq_len(screened_rows)) {
    region <- region[kept]
    target <- target[kept]
    open <- runs[target] > depth
    if (!any(open)) break
    rows <- regions$rows[regions$first[region] + regions$direction[region] * depth * open]
    kept <- gaps[cbind(rows, target)]
  }
  list(target = target, by = regions$by[region])
}

# How many of the target's gaps are outside its observed region in column `by`, beyond chance.
count_outside <- function(by, table, target, gaps, log_chance) {
  x <- table$values[, by]
  known <- !is.na(x)
  seen <- x[known & !gaps]
  unseen <- x[known & gaps]
  if (length(seen) == 0) {
    return(0)
  }
  run <- unlikely_run(length(unseen) / sum(known), log_chance)
  if (table$levels[by] > 0) {
    sizes <- tabulate(unseen + 1, table$levels[by])
    return(sum(sizes[sizes >= run & tabulate(seen + 1, table$levels[by]) == 0]))
  }
  beyond <- c(sum(unseen < min(seen)), sum(unseen > max(seen)))
  large <- max(beyond) >= run && sum(beyond) >= many_of(sum(gaps))
  related <- large && is_related(seen, table$values[known & !gaps, target], table$levels[target])
  if (related) sum(beyond) else 0
}

# By the correlation of `x` with `y`, or its correlation ratio if `y` has `levels`. Where `x` does
# not vary, nothing shows that `y` is free of it.
is_related <- function(x, y, levels) {
  if (min(x) == max(x)) {
    return(TRUE)
  }
  if (min(y) == max(y)) {
    return(FALSE)
  }
  explained <- if (levels > 0) stats::var(stats::ave(x, y)) / stats::var(x) else stats::cor(x, y)^2
  by_chance <- (max(levels - 2, 0) + relation_errors^2) / length(x)
  explained >= max(least_relation^2, by_chance)
}
