# The values that rules allow one cell, given the rest of its row. Rules are any R code, so they are
# tried on candidates, and the edges between candidates are found by bisection.

search_quantiles <- 17
search_reaches <- c(0.25, 1, 10, 1e3) # beyond the observed range, in units of its width
search_shrinks <- c(0.5, 0.1, 1e-3, 1e-9) # towards zero, from the end of a column with one sign
bisections <- 55
edge_precision <- 1e-4 # of a stretch's end, relative to its size or to the column's spread

# What a column's cells may be: its `values` if they are few, in its `class`, and if it is numeric:
#   points       candidates, ascending
#   low, high    the observed range
#   least, most  the limits that its sign suggests; `lower` and `upper` are the user's bounds
#   grid, middle, spread
# NULL for a column that will not be filled.
rule_domain <- function(x) {
  cells <- column_cells(x)
  if (!is.na(reason_to_leave_out(x, cells, typed = FALSE)) && !is.factor(x)) {
    return(if (all(is.na(cells))) list(class = x[0], grid = no_grid))
  }
  observed <- cells[!is.na(cells)]
  domain <- list(class = x[0], grid = no_grid)
  if (is_text(x) || is.logical(cells)) {
    possible <- if (is.factor(x)) which(!is_blank(levels(x))) else if (!is_text(x)) c(FALSE, TRUE)
    distinct <- union(sorted_distinct(observed), possible)
    counts <- tabulate(match(observed, distinct), length(distinct))
    return(c(domain, list(values = distinct, counts = counts)))
  }
  distinct <- sorted_distinct(as.double(observed))
  domain$grid <- find_grid(distinct)
  codes <- if (length(distinct) > 2) few_codes(observed, distinct)
  if (length(distinct) == 2) codes <- distinct
  c(domain, numeric_domain(as.double(observed), !inherits(x, c("Date", "POSIXct"))), list(
    values = codes, counts = tabulate(match(observed, codes), length(codes))
  ))
}

numeric_domain <- function(observed, is_signed) {
  quantiles <- stats::quantile(observed, seq(0, 1, length.out = search_quantiles), type = 1)
  low <- min(observed)
  high <- max(observed)
  width <- if (high > low) high - low else max(abs(low), 1)
  beyond <- c(low - width * search_reaches, high + width * search_reaches)
  inner <- if (is_signed) c(0, search_shrinks * if (high < 0) high else max(low, 0))
  # The first number on the column's side of zero, which no observed cell reaches.
  tiny <- .Machine$double.xmin
  list(
    points = sort(unique(c(quantiles, beyond, inner))), low = low, high = high,
    least = if (is_signed && low >= 0) min(low, tiny) else -Inf,
    most = if (is_signed && high <= 0) max(high, -tiny) else Inf, lower = -Inf, upper = Inf,
    middle = stats::median(observed), spread = centre_and_scale(observed)$scale
  )
}

snap_to_grid <- function(values, grid) {
  if (grid$step > 0) grid_round(values, grid$anchor, grid$step, grid$divisor) else values
}

# One cell of each row of `state`, under some `rules` and, if it `heeds` them, the relations.
# `trial(values, rows)` gives those rows with these values in the cell, and `test(values, rows)`
# whether they are allowed.
new_cell <- function(keeper, rules, state, position, heeds = TRUE) {
  constraints <- keeper$constraints
  call <- keeper$call
  keeper <- keeper_around(keeper, position)
  moving <- union(position, related_positions(keeper))
  follows <- function(rule) is_derived(rule) && any(moving %in% rule$ancestors)
  derivations <- Filter(follows, constraints$rules)
  read <- c(moving, read_positions(c(rules, derivations)))
  state$cells[-read] <- state$gaps[-read] <- list(NULL)
  trial <- function(values, rows = seq_len(state$rows)) {
    part <- state_rows(state, rows)
    part$cells[[position]] <- values
    derive_gaps(derivations, follow_relations(keeper, part, position), call)
  }
  test <- function(values, rows = seq_len(state$rows)) {
    part <- trial(values, rows)
    broken <- broken_rules(rules, part, constraints$domains, call)
    !is.na(values) & rowSums(broken) == 0 & !(heeds & part$is_broken)
  }
  list(
    domain = constraints$domains[[position]], rules = rules, state = state, position = position,
    trial = trial, test = test, call = call
  )
}

# `use(values, rows)` for every entry of a matrix with a row for each of the cell's.
over_candidates <- function(candidates, use) {
  matrix(use(as.vector(candidates), as.vector(row(candidates))), nrow(candidates))
}

for_every_row <- function(values, cell) {
  matrix(values, cell$state$rows, length(values), byrow = TRUE)
}

# The few values of the cell's column, with any text that its rules name.
listed_values <- function(cell) {
  to <- cell$state$classes[[cell$position]]
  values <- translate_cells(cell$domain$values, cell$domain$class, to)
  if (is.character(to)) union(values, named_constants(cell$rules, is.character)) else values
}

named_constants <- function(rules, is_kind) {
  constants <- function(x) {
    is_negative <- rlang::is_call(x, "-", 1) && is.numeric(x[[2]])
    if (is_negative) {
      return(constants(-x[[2]]))
    }
    if (is.call(x) || is.list(x)) {
      return(unlist(lapply(as.list(x), constants)))
    }
    if (is_kind(unclass(x)) && !is.factor(x) && length(x) <= 100) as.vector(x)
  }
  unique(constants(lapply(rules, `[`, c("condition", "right", "objects"))))
}

# A fixed value is a number that the rule names, another cell of the row, or an equation's root.
candidate_numbers <- function(cell, near) {
  others <- setdiff(read_positions(cell$rules), cell$position)
  others <- Filter(is.numeric, cell$state$cells[others])
  equations <- Filter(function(rule) isTRUE(rule$is_numeric), cell$rules)
  common <- unique(c(cell$domain$points, named_constants(cell$rules, is.numeric)))
  roots <- lapply(equations, function(rule) find_roots(cell, rule, near)$values)
  do.call(cbind, c(list(for_every_row(common, cell)), others, roots))
}

is_within <- function(values, lower, upper) {
  !is.na(values) & values >= lower & values <= upper
}

# For each row, the allowed stretch that is nearest to `near`, from `lower` to `upper`; NA if there
# is none. An end that no rule sets is infinite. The column's sign gives way only if it must.
allowed_stretch <- function(cell, near) {
  domain <- cell$domain
  candidates <- cbind(candidate_numbers(cell, near), near)
  is_usable <- is_within(candidates, domain$lower, domain$upper)
  is_allowed <- is_usable & over_candidates(candidates, cell$test)
  has_sign <- is_within(candidates, domain$least, domain$most)
  is_usable <- is_usable & (has_sign | rowSums(is_allowed & has_sign) == 0)
  nearest <- row_minima(ifelse(is_allowed & is_usable, abs(candidates - near), Inf))
  start <- replace(candidates[nearest$cells], is.infinite(nearest$values), NA)
  ends <- lapply(c(lower = -1, upper = 1), function(direction) {
    beyond <- direction * (candidates - start)
    barred <- row_minima(ifelse(is_usable & !is_allowed & beyond > 0, beyond, Inf))
    outside <- replace(candidates[barred$cells], is.infinite(barred$values), NA)
    end <- bisect(start, outside, cell$test, function(end) edge_tolerance(end, domain))
    ifelse(is.na(outside) & !is.na(start), direction * Inf, end)
  })
  c(ends, list(start = start))
}

row_minima <- function(x) {
  x[is.na(x)] <- Inf
  cells <- cbind(seq_len(nrow(x)), max.col(-pmin(x, .Machine$double.xmax), "first"))
  list(cells = cells, values = x[cells])
}

edge_tolerance <- function(ends, domain) {
  step <- domain$grid$step / domain$grid$divisor
  if (domain$grid$step > 0) step / 100 else edge_precision * pmin(abs(ends), domain$spread)
}

# The last value from `inside` towards `outside` at which `test(values, rows)` holds, to within
# `tolerance(values)`.
bisect <- function(inside, outside, test, tolerance = function(values) 0) {
  rows <- seq_along(inside)
  for (step in seq_len(bisections)) {
    rows <- rows[which(abs(outside[rows] - inside[rows]) > tolerance(inside[rows]))]
    if (length(rows) == 0) break
    middle <- inside[rows] / 2 + outside[rows] / 2
    holds <- test(middle, rows) %in% TRUE
    inside[rows[holds]] <- middle[holds]
    outside[rows[!holds]] <- middle[!holds]
  }
  inside
}

# For each row, the root of an equation that is nearest to `near` (`values`), and their `counts`.
# Only roots on the column's side of zero count.
find_roots <- function(cell, rule, near) {
  domain <- cell$domain
  points <- domain$points[is_within(domain$points, domain$least, domain$most)]
  side <- function(values, rows) sign(side_difference(rule, cell$trial(values, rows), cell$call))
  signs <- over_candidates(for_every_row(points, cell), side)
  is_root <- signs == 0 | signs * cbind(signs[, -1, drop = FALSE], 0) < 0
  nearest <- row_minima(ifelse(is_root, abs(for_every_row(points, cell) - near), Inf))
  place <- replace(nearest$cells[, 2], is.infinite(nearest$values), NA)
  first <- signs[nearest$cells]
  following <- replace(points[place + 1], first %in% 0, NA)
  is_before <- function(values, rows) side(values, rows) == first[rows]
  roots <- bisect(points[place], following, is_before)
  list(values = roots, counts = rowSums(is_root, na.rm = TRUE))
}

# Allowed `values`, each moved to a point of the column's grid nearby if that is allowed too.
onto_grid <- function(cell, values) {
  grid <- cell$domain$grid
  if (grid$step == 0) {
    return(values)
  }
  points <- snap_to_grid(outer(values, c(0, 1, -1) * grid$step / grid$divisor, `+`), grid)
  domain <- cell$domain
  keeps_sign <- is_within(points, domain$least, domain$most) |
    !is_within(values, domain$least, domain$most)
  is_allowed <- over_candidates(points, cell$test) & is_within(points, domain$lower, domain$upper)
  nearest <- row_minima(ifelse(is_allowed & keeps_sign, abs(points - values), Inf))
  ifelse(is.finite(nearest$values), points[nearest$cells], values)
}

# A root goes to its column's grid if the target still rounds to what was observed. In a column of
# whole numbers it goes there anyway.
root_on_grid <- function(cell, rule, roots) {
  grid <- cell$domain$grid
  points <- snap_to_grid(roots, grid)
  sides <- rule_sides(rule, cell$trial(points), cell$call)
  is_near <- abs(sides$left - sides$right) <= rule$step / 2 + rule_noise * abs(sides$left)
  is_whole <- is.integer(cell$state$cells[[cell$position]])
  if (is_whole) round(points) else ifelse(is_near %in% TRUE, points, roots)
}
