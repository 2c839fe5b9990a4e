# Where a number lies within the stretch that its rules allow: a normal regression on the other
# columns, on a power scale. It also serves a censored column, such as readings under a detection
# limit, whose gaps lie where no method has seen a value.

regression_tuning <- list(
  powers = c(1, 0.5, 0.25, 0), # that compete, for a column that is never negative
  rows = 5000, # more is steadier and slower
  predictors = 20, # likewise
  levels = 20, # of a factor among them
  quantiles = 32, # that a best guess averages
  # A column is censored if the method breaks its limits in this share of the rows where they bite.
  censored_share = 0.5
)

# A regression by position, for each numeric column that a rule limits to a stretch. Those of
# censored columns are learnt twice, since each predicts the other from its fills.
learn_regressions <- function(keeper, state) {
  constraints <- keeper$constraints
  regressions <- vector("list", length(state$cells))
  is_limited <- function(position) {
    !is.null(constraints$domains[[position]]$points) && length(limiting_rules(keeper, position)) > 0
  }
  positions <- Filter(is_limited, open_positions(keeper))
  censored <- Filter(function(position) is_censored(keeper, state, position), positions)
  for (position in c(if (length(censored) > 1) censored, positions)) {
    regressions[[position]] <- fit_regression(keeper, state, position, position %in% censored)
    keeper$regressions <- regressions
    if (length(censored) > 1 && position %in% censored) {
      state <- fill_censored(keeper, state, position)
    }
  }
  regressions
}

limiting_rules <- function(keeper, position) {
  is_limit <- function(rule) !isTRUE(rule$is_smooth) && position %in% rule$ancestors
  Filter(is_limit, keeper$constraints$rules)
}

# The `rows` in which the column's gap is limited: they bar its median, or its fill (`is_broken`).
limited_gaps <- function(keeper, state, position) {
  rows <- which(state$gaps[[position]])
  if (length(rows) == 0) {
    return(list(rows = rows, is_broken = logical()))
  }
  cell <- limited_cell(keeper, state, position, rows)
  is_broken <- !cell$test(state$cells[[position]][rows])
  is_limited <- is_broken | !cell$test(rep(cell$domain$middle, length(rows)))
  list(rows = rows[is_limited], is_broken = is_broken[is_limited])
}

limited_cell <- function(keeper, state, position, rows) {
  rules <- limiting_rules(keeper, position)
  new_cell(keeper, rules, state_rows(state, rows), position)
}

# A flag that marks the limited gaps settles it, since a method can only guess at what the flag
# means. Otherwise its fills are judged, where the other cells that the rules read are observed.
is_censored <- function(keeper, state, position) {
  limited <- limited_gaps(keeper, state, position)
  read <- unlist(lapply(limiting_rules(keeper, position), .subset2, "ancestors"))
  others <- setdiff(read, c(position, derived_positions(keeper$constraints)))
  flags <- others[vapply(keeper$constraints$domains[others], has_few_values, NA)]
  is_marked <- vapply(state$cells[flags], marks_rows, NA, limited$rows, !state$gaps[[position]])
  is_sure <- !Reduce(`|`, lapply(state$gaps[others], `[`, limited$rows), FALSE)
  any(is_marked) || isTRUE(mean(limited$is_broken[is_sure]) >= regression_tuning$censored_share)
}

has_few_values <- function(domain) {
  length(domain$values) > 0
}

# Whether most of `rows` have a value that none of the `others` has.
marks_rows <- function(values, rows, others) {
  isTRUE(mean(!values[rows] %in% values[others]) > 0.5)
}

fit_regression <- function(keeper, state, position, censored) {
  run <- branch_run(keeper$run, position)
  state <- state_rows(state, sort(some_of(state$rows, regression_tuning$rows, run$seed)))
  values <- as.double(state$cells[[position]])
  limits <- cbind(values, values)
  rows <- if (censored) limited_gaps(keeper, state, position)$rows
  if (length(rows) > 0) {
    stretch <- allowed_stretch(limited_cell(keeper, state, position, rows), values[rows])
    found <- !is.na(stretch$start)
    limits[rows[found], ] <- cbind(stretch$lower, stretch$upper)[found, ]
  }
  table <- encode_state(keeper$schema, state)
  terms <- choose_terms(keeper, table, position, limits[, 1] < limits[, 2])
  design <- term_features(terms, keeper$schema, table)
  terms$centres <- c(0, colMeans(design)[-1])
  terms$scales <- c(1, column_spreads(design)[-1])
  design <- scale(design, terms$centres, terms$scales)
  domain <- keeper$constraints$domains[[position]]
  powers <- if (domain$least >= 0 && min(values) >= 0) regression_tuning$powers else 1
  if (min(values) <= 0) powers <- setdiff(powers, if (length(powers) > 1) 0)
  fits <- lapply(powers, fit_on_power, design, limits, run)
  best <- fits[[which.max(vapply(fits, .subset2, 0, "log_likelihood"))]]
  c(best, list(terms = terms, censored = censored))
}

fit_on_power <- function(power, design, limits, run) {
  is_exact <- limits[, 1] == limits[, 2]
  exact <- limits[is_exact, 1]
  known <- if (length(exact) > 0) exact else limits[is.finite(limits) & limits != 0]
  scale <- c(list(power = power), centre_and_scale(to_power(known, power)))
  fit <- core_fit_censored(design, to_scale(limits, scale), run)
  # The Jacobian, under the likelihood's own weights: others would pick the power by chance.
  weights <- fit$weights[is_exact]
  # A zero counts as half of the least amount, where the slope of the power is finite.
  slopes <- (power - 1) * sum(weights * log(pmax(exact, min(exact[exact > 0], Inf) / 2, 1e-300)))
  if (power == 1 || !is.finite(slopes)) slopes <- 0
  fit$log_likelihood <- fit$log_likelihood + slopes - sum(weights) * log(scale$scale)
  c(fit[names(fit) != "weights"], list(scale = scale))
}

# Box and Cox's transformation. Zero as a lower limit stands for all that would lie below it.
to_power <- function(values, power) {
  if (power == 1) {
    return(values)
  }
  powered <- if (power == 0) log(pmax(values, 0)) else pmax(values, 0)^power / power
  replace(powered, values == -Inf, -Inf)
}

to_scale <- function(values, scale) {
  (to_power(values, scale$power) - scale$centre) / scale$scale
}

from_scale <- function(scaled, scale) {
  powered <- scaled * scale$scale + scale$centre
  if (scale$power %in% c(0, 1)) {
    return(if (scale$power == 0) exp(powered) else powered)
  }
  (pmax(powered, 0) * scale$power)^(1 / scale$power)
}

encode_state <- function(schema, state) {
  encode_newdata(schema, state_columns(schema, state))
}

# The modelled `columns` that predict. A flag of the censored rows would explain them away, and a
# derived column would feed back.
choose_terms <- function(keeper, table, position, is_censored) {
  schema <- keeper$schema
  is_flag <- vapply(seq_along(table$levels), function(column) {
    table$levels[column] > 0 && marks_rows(table$values[, column], is_censored, !is_censored)
  }, NA)
  barred <- schema$modelled %in% c(position, derived_positions(keeper$constraints))
  columns <- which(!barred & !is_flag & table$levels <= regression_tuning$levels)
  room <- min(regression_tuning$predictors, nrow(table$values) %/% 10)
  if (length(columns) > room) {
    target <- table$values[, match(position, schema$modelled)]
    strengths <- suppressWarnings(abs(stats::cor(table$values[, columns], target)))
    columns <- columns[order(-strengths)[seq_len(room)]]
  }
  list(columns = columns)
}

# An intercept, each level of a factor, and each number with its logarithm if it has one.
term_features <- function(terms, schema, table) {
  features <- lapply(terms$columns, function(column) {
    values <- table$values[, column]
    if (table$levels[column] > 0) {
      return(one_hot(replace(values, is.na(values), -1), table$levels[column]))
    }
    values[is.na(values)] <- 0
    amounts <- values * schema$scale[column] + schema$centre[column]
    is_skewed <- schema$low[column] > 0 && schema$scale[column] > schema$centre[column] / 4
    cbind(values, if (is_skewed) log(pmax(amounts, schema$low[column] / 100)))
  })
  unname(do.call(cbind, c(list(rep(1, nrow(table$values))), features)))
}

# The mean of the regression for each row of `state`, on its scale.
regression_means <- function(regression, schema, state) {
  design <- term_features(regression$terms, schema, encode_state(schema, state))
  drop(scale(design, regression$terms$centres, regression$terms$scales) %*% regression$coefficients)
}

# A draw from a normal that is truncated to each row's stretch, or its mean as the best guess.
value_in_stretch <- function(regression, means, stretch, domain, run) {
  has_sign <- is_within(stretch$start, domain$least, domain$most)
  lower <- pmax(stretch$lower, domain$lower, ifelse(has_sign, domain$least, -Inf))
  upper <- pmin(stretch$upper, domain$upper, ifelse(has_sign, domain$most, Inf))
  standard <- function(values) (to_scale(values, regression$scale) - means) / regression$deviation
  count <- regression_tuning$quantiles
  shares <- if (run$draws) list(draw_uniform(length(means), run$seed)) else (1:count - 0.5) / count
  values <- rowMeans(do.call(cbind, lapply(shares, function(share) {
    noise <- truncated_quantile(share, standard(lower), standard(upper))
    from_scale(means + regression$deviation * noise, regression$scale)
  })))
  ifelse(is.finite(values), pmin(pmax(values, lower), upper), stretch$start)
}

# Of the standard normal. Logarithms of the lower tail keep their precision far out.
truncated_quantile <- function(share, lower, upper) {
  sign <- ifelse(lower > 0, -1, 1)
  first <- stats::pnorm(pmin(sign * lower, sign * upper), log.p = TRUE)
  last <- stats::pnorm(pmax(sign * lower, sign * upper), log.p = TRUE)
  sign * stats::qnorm(last + log(share + (1 - share) * exp(first - last)), log.p = TRUE)
}

# The method knows nothing of a censored column's limited gaps, so all are filled again.
fill_censored <- function(keeper, state, position) {
  rows <- limited_gaps(keeper, state, position)$rows
  if (length(rows) == 0) {
    return(state)
  }
  cell <- limited_cell(keeper, state, position, rows)
  move_cells(keeper, state, position, rows, number_within(keeper, cell, state_rows(state, rows)))
}

# A value for the cell that its rules allow, or NA. `state` has all columns of the cell's rows. A
# best guess starts from the method's, where that is to be trusted.
number_within <- function(keeper, cell, state) {
  current <- as.double(state$cells[[cell$position]])
  stretch <- allowed_stretch(cell, current)
  regression <- keeper$regressions[[cell$position]]
  means <- if (keeper$run$draws || regression$censored) {
    regression_means(regression, keeper$schema, state)
  } else {
    to_scale(current, regression$scale)
  }
  run <- branch_run(keeper$run, -cell$position)
  values <- value_in_stretch(regression, means, stretch, cell$domain, run)
  # A stretch may have a hole between two candidates.
  onto_grid(cell, ifelse(cell$test(values), values, stretch$start))
}
