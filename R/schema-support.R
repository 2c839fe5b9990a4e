# The support of each numeric column: the values that its fills may take.
#
# A support has an entry for each modelled column in:
#   lower, upper           the least and the greatest draw
#   anchor, step, divisor  its grid (see new_grid())
#   codes                  its sorted values, if it has only a few; otherwise NULL
#   signed                 whether its zero means something
#   unit                   whether it lies in the unit interval
# and for best guesses, which unlike draws often fall between two groups of values:
#   holes                  the ends of each stretch that holds no value, in order; or NULL

# Draws pass the observed range by at most `reach` times its width. The more cells are missing for
# each one observed, the further a full sample would have gone.
least_reach <- 0.5
most_reach <- 3
# A normal sample ends about this many times as far from its median as its quartile lies. The reach
# of a longer tail grows with the root of its excess, up to the second number.
usual_tail <- 5
most_stretch <- 3
decades_per_reach <- 2 # how far draws go towards an open end, on the log scale

most_codes <- 20
least_cells_for_codes <- 10
# The share of cells whose value is seen once estimates the chance of a new value (Good-Turing).
most_singletons <- 0.1
most_short_scale <- 7
most_long_scale <- 11
most_tail_cells <- 3

# A hole is an empty stretch wider than `hole_neighbours` distinct values span on either side.
hole_neighbours <- 10
least_cells_for_holes <- 30
least_cells_beside_hole <- 5
narrowest_hole <- 0.01 # of the observed range

# `bounds` has the `lower` and `upper` bound of each modelled column, or NA where none is given.
infer_support <- function(schema, columns, bounds) {
  synthetic <- synthetic_rows(columns)
  described <- lapply(seq_along(schema$modelled), function(index) {
    if (schema$codecs[[index]]$levels > 0) {
      return(c(no_grid, list(reach = Inf, stretch = c(1, 1), signed = FALSE)))
    }
    describe_support(schema, index, columns[[schema$modelled[index]]], synthetic)
  })
  gather <- function(field, type) vapply(described, .subset2, type, field)
  support <- list(
    anchor = gather("anchor", 0), step = gather("step", 0), divisor = gather("divisor", 0),
    codes = lapply(described, .subset2, "codes"), signed = gather("signed", NA)
  )
  if (!is.null(schema$wild)) support$holes <- lapply(described, .subset2, "holes")
  support$unit <- support$signed & schema$low >= 0 & schema$high <= 1
  varies <- schema$low < schema$high
  support$codes[which(varies & (bounds$lower < schema$low | bounds$upper > schema$high))] <-
    list(NULL)
  stretch <- gather("stretch", c(0, 0))
  c(support, support_limits(support, schema, bounds, gather("reach", 0), stretch))
}

describe_support <- function(schema, index, x, synthetic) {
  cells <- column_cells(x)
  distinct <- schema$known[[index]]
  if (!is.null(synthetic) && !all(is.na(cells[!synthetic]))) {
    cells <- cells[!synthetic]
    distinct <- NULL
  }
  observed <- as.double(cells[!is.na(cells)])
  distinct <- distinct %||% sorted_distinct(observed)
  c(find_grid(distinct), list(
    codes = few_codes(observed, distinct),
    holes = if (!is.null(schema$wild)) find_holes(observed, distinct, schema$wild[, index]),
    reach = min(least_reach + length(cells) / length(observed) - 1, most_reach),
    stretch = tail_stretch(distinct),
    signed = !inherits(x, c("Date", "POSIXct"))
  ))
}

# Fills stop at the last value that is not `wild`, as if a hole began there and had no other end.
find_holes <- function(observed, distinct, wild) {
  distinct <- distinct[distinct >= wild[1] & distinct <= wild[2]]
  count <- length(distinct)
  widths <- distinct[-1] - distinct[-count]
  before <- which(widths > narrowest_hole * (distinct[count] - distinct[1]))
  below <- distinct[before] - distinct[pmax.int(before - hole_neighbours, 1)]
  above <- distinct[pmin.int(before + 1 + hole_neighbours, count)] - distinct[before + 1]
  before <- before[widths[before] > pmax.int(below, above)]
  cells_below <- vapply(distinct[before], function(end) sum(observed <= end), 0)
  is_sure <- pmin.int(cells_below, length(observed) - cells_below) >= least_cells_beside_hole
  before <- before[is_sure & length(observed) >= least_cells_for_holes]
  c(
    if (is.finite(wild[1])) c(-Inf, distinct[1]),
    if (length(before) > 0) rbind(distinct[before], distinct[before + 1]),
    if (is.finite(wild[2])) c(distinct[count], Inf)
  )
}

# For the lower and the upper tail of sorted values.
tail_stretch <- function(distinct) {
  count <- length(distinct)
  if (count <= most_codes) {
    return(c(1, 1))
  }
  centre <- distinct[(count + 1) %/% 2]
  quartiles <- distinct[c(count %/% 4, count + 1 - count %/% 4)]
  tails <- (distinct[c(1, count)] - centre) / (quartiles - centre)
  sqrt(pmin.int(pmax.int(tails / usual_tail, 1), most_stretch^2))
}

few_codes <- function(observed, distinct) {
  if (length(distinct) == 1) {
    return(distinct)
  }
  if (length(distinct) > most_codes || length(observed) < least_cells_for_codes) {
    return(NULL)
  }
  counts <- tabulate(match(observed, distinct))
  closed <- sum(counts == 1) <= most_singletons * length(observed)
  if (closed && !has_count_tail(distinct, counts)) distinct
}

# Counts thin out towards their largest value, which a further sample would pass. A rating scale may
# too, but it is short and skips no step. A code such as 99 lies far beyond the others.
has_count_tail <- function(distinct, counts) {
  top <- length(distinct) - 2:0
  if (length(distinct) <= most_short_scale || any(counts[top[-1]] > most_tail_cells)) {
    return(FALSE)
  }
  skips <- diff(distinct[top]) > min(diff(distinct))
  distinct[top[3]] < 3 * distinct[top[1]] && (any(skips) || length(distinct) > most_long_scale)
}

# The upper limit is the lower limit of the column's mirror image.
support_limits <- function(support, schema, bounds, reach, stretch) {
  low <- schema$low
  high <- schema$high
  span <- ifelse(low < high, reach * (high - low), 0)
  ends <- support_ends(support, schema)
  mirrored <- list(anchor = -support$anchor, step = support$step, divisor = support$divisor)
  lower <- lower_limit(low, span * stretch[1, ], ends$lower, bounds$lower, reach, support)
  upper <- -lower_limit(-high, span * stretch[2, ], -ends$upper, -bounds$upper, reach, mirrored)
  coded <- lengths(support$codes) > 0
  # Adding zero turns a negative zero into the usual one.
  list(lower = ifelse(coded, low, lower) + 0, upper = ifelse(coded, high, upper) + 0)
}

# What a column's sign and the unit interval allow.
support_ends <- function(support, schema) {
  list(
    lower = ifelse(support$signed & schema$low >= 0, 0, -Inf),
    upper = ifelse(support$signed & schema$high <= 0, 0, ifelse(support$unit, 1, Inf))
  )
}

lower_limit <- function(low, span, end, bound, reach, grid) {
  near_end <- end + (low - end) * 10^(-decades_per_reach * reach)
  # An end that is never observed stays out of reach, even where the sum above rounds to it.
  near_end <- ifelse(is.finite(end), ifelse(near_end > end, near_end, low), end)
  limit <- ifelse(is.na(bound), pmax.int(low - span, near_end), bound)
  at_end <- which(bound == end)
  limit[at_end] <- near_end[at_end]
  pmin.int(grid_ceiling(limit, grid, room = ifelse(limit > end, limit - end, Inf)), low)
}

# The `lower`, `upper` and `support` of an encoded table (see new_table()).
encode_support <- function(schema) {
  support <- schema$support
  encode <- function(x) (x - schema$centre) / schema$scale
  step <- support$step / support$divisor
  # A grid point or a code stands for everything that rounds to it, so a limit keeps its full share.
  below <- above <- step / 2
  codes <- support$codes
  for (index in which(lengths(codes) > 0)) {
    own <- codes[[index]]
    count <- length(own)
    below[index] <- if (count > 1) (own[2] - own[1]) / 2 else 0.5
    above[index] <- if (count > 1) (own[count] - own[count - 1]) / 2 else 0.5
    codes[[index]] <- (own - schema$centre[index]) / schema$scale[index]
  }
  ends <- support_ends(support, schema)
  encoded <- list(
    zero = replace(encode(0), !support$signed, NA), one = replace(encode(1), !support$unit, NA),
    step = step / schema$scale, anchor = encode(support$anchor / support$divisor), codes = codes
  )
  list(
    lower = encode(widen_limit(support$lower, below, ends$lower)),
    upper = encode(-widen_limit(-support$upper, above, -ends$upper)),
    support = replace(no_support(length(step)), names(encoded), encoded)
  )
}

# A margin goes at most half of the way to an open end, so that the log of a draw exists.
widen_limit <- function(limit, margin, end) {
  open <- which(limit > end)
  margin[open] <- pmin.int(margin[open], (limit[open] - end[open]) / 2)
  limit - margin
}

# The values of column `index` that are nearest to `values`, within its support.
nearest_in_support <- function(values, support, index) {
  values <- leave_holes(values, support$holes[[index]])
  codes <- support$codes[[index]]
  if (!is.null(codes)) {
    return(codes[findInterval(values, codes[-1] - (codes[-1] - codes[-length(codes)]) / 2) + 1L])
  }
  if (support$step[index] > 0) {
    values <- grid_round(values, support$anchor[index], support$step[index], support$divisor[index])
  }
  pmin.int(pmax.int(values, support$lower[index]), support$upper[index])
}

# A value within a hole moves to its nearer end.
leave_holes <- function(values, ends) {
  if (is.null(ends)) {
    return(values)
  }
  places <- findInterval(values, ends)
  inside <- which(places %% 2 == 1)
  first <- places[inside]
  is_later <- values[inside] - ends[first] > ends[first + 1] - values[inside]
  replace(values, inside, ends[first + is_later])
}
