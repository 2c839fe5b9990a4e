# The grid that a column's values lie on: whole numbers, recorded decimals, or any even steps.

# The points are (anchor + k * step) / divisor for whole k. With decimals, all three are whole
# numbers, so that a point is the double that one would type: 3 / 10 is 0.3, and 3 * 0.1 is not.
new_grid <- function(anchor, step, divisor = 1) {
  list(anchor = anchor, step = step, divisor = divisor)
}

no_grid <- new_grid(0, 0)

grid_noise <- 256 * .Machine$double.eps # what arithmetic may have added, relative to the values
grid_clearance <- 1000 # a step is at least this many times the noise
grid_chance <- 0.001 # values on a finer grid would fall on the one found at most this often
most_grid_points <- 1e6 # in the observed range, if the step is no round number
grid_probe <- 8 # so few values rule out most grids
exact_powers_of_ten <- 10^(1:22)
largest_exact_whole <- 2^50

# `values` are sorted and distinct.
find_grid <- function(values) {
  count <- length(values)
  if (count < 2) {
    return(no_grid)
  }
  size <- max(-values[1], values[count])
  probe <- values[seq_len(min(count, grid_probe)) + max(count - grid_probe, 0) %/% 2]
  whole <- all(probe == trunc(probe)) && all(values == trunc(values))
  if (whole && size < largest_exact_whole) {
    return(whole_grid(values, 1))
  }
  noise <- grid_noise * size
  decimal_grid(values, probe, noise) %||% even_grid(values, probe, noise) %||%
    if (whole) new_grid(0, 1) else no_grid
}

decimal_grid <- function(values, probe, noise) {
  fits <- function(x, divisor) abs(x * divisor - round(x * divisor)) <= noise * divisor
  divisors <- c(1, exact_powers_of_ten)
  divisors <- divisors[divisors * noise * grid_clearance < 1]
  for (divisor in divisors[fits(probe[1], divisors) & fits(probe[length(probe)], divisors)]) {
    if (all(fits(probe, divisor)) && all(fits(values, divisor))) {
      return(whole_grid(unique.default(round(values * divisor)), divisor))
    }
  }
  NULL
}

# Sorted whole numbers have steps of 1, unless their differences or they themselves share a factor.
whole_grid <- function(values, divisor) {
  gaps <- values[-1] - values[-length(values)]
  step <- if (length(gaps) > 0) common_step(gaps, 0, 1) else 1
  if (step > 1 && !is_rare_factor(step, length(gaps))) {
    step <- common_step(c(step, abs(values[values != 0][1])), 0, 1)
    if (!is_rare_factor(step, sum(values != 0))) step <- 1
  }
  new_grid(values[1] %% step, step, divisor)
}

# The chance that `count` whole numbers share a factor this large is under the sum of k^-count
# from k = `factor` on.
is_rare_factor <- function(factor, count) {
  factor^-count * (1 + factor / (count - 1)) < grid_chance
}

# A grid whose step is no round number, as after a change of units.
even_grid <- function(values, probe, noise) {
  count <- length(values)
  span <- values[count] - values[1]
  least <- max(span / most_grid_points, noise * grid_clearance)
  step_of <- function(x) {
    gaps <- x[-1] - x[-length(x)]
    if (any(gaps > noise)) common_step(gaps[gaps > noise], noise, least) else 0
  }
  if (count < 3 || step_of(probe) == 0 || (step <- step_of(values)) == 0) {
    return(NULL)
  }
  # Over the whole range, the noise in the step is least.
  places <- c(0, cumsum(round((values[-1] - values[-count]) / step)))
  step <- span / places[count]
  chance <- places[count] * (2 * noise / step)^(length(unique.default(places)) - 2)
  fits <- all(abs(values[1] + places * step - values) <= noise)
  if (fits && chance < grid_chance) new_grid(values[1], step)
}

# The greatest common divisor of positive `gaps`, each known to within `noise`, by Euclid's
# algorithm; or 0 if it is under `least`.
common_step <- function(gaps, noise, least) {
  step <- min(gaps)
  error <- noise
  while (step >= least && step > grid_clearance * error) {
    multiples <- round(gaps / step)
    rests <- abs(gaps - multiples * step)
    errors <- noise + multiples * error
    off <- which(rests > errors)
    if (length(off) == 0) {
      return(step)
    }
    surest <- off[which.min(multiples[off])]
    step <- rests[surest]
    error <- errors[surest]
  }
  0
}

grid_round <- function(x, anchor, step, divisor) {
  (anchor + round((x * divisor - anchor) / step) * step) / divisor
}

# For each of several grids, its first point from `x` on. A point that misses `x` by rounding alone
# counts, unless it is half of `room` away.
grid_ceiling <- function(x, grid, room) {
  width <- grid$step / grid$divisor
  slack <- pmin.int(width / grid_clearance^2, room / 2)
  point <- grid_round(x, grid$anchor, grid$step, grid$divisor)
  following <- grid_round(point + width, grid$anchor, grid$step, grid$divisor)
  ifelse(width > 0 & is.finite(point), pmax.int(ifelse(point < x - slack, following, point), x), x)
}
