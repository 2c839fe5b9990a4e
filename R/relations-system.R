# The relations that a fit keeps, as the core needs them, and how its method models through them.
#
# A system has:
#   columns    the modelled columns that relations join. After them come its `durations`
#   domains    for each of these, the fields of Domain in src/core/relations/keep.h
#   relations  whose `columns` count these
#   durations  each stands in for its `late` column, which follows an `early` one closely. It has a
#              `schema` of its own, and a `typical` value
#   one_hot    sets of indicators, each modelled as one factor in the place of its first member
#   dropped    members of identities that the model leaves out
#   leaders    the columns that a chain fills first; see find_leaders()

# A duration with at most this share of its columns' spread says nearly all about the later one.
tight_share <- 0.2

# `is_chain` says whether the fills come from a chain that visits the columns in turn.
new_system <- function(found, schema, table, draws, is_chain = draws) {
  relations <- Filter(function(relation) relation$is_kept, found)
  if (length(relations) == 0) {
    return(NULL)
  }
  columns <- sort(unique(unlist(lapply(relations, .subset2, "columns"))))
  relations <- lapply(relations, function(relation) {
    relation$columns <- match(relation$columns, columns)
    relation
  })
  numbers <- own_numbers(schema, table, columns)
  system <- list(
    columns = columns, relations = relations,
    domains = Map(new_domain, columns, numbers, MoreArgs = list(schema = schema, draws = draws))
  )
  gaps <- lapply(deduce_numbers(system, numbers, one_thread()), is.na)
  system <- add_durations(system, numbers, draws)
  for (identity in relations[kinds_of(relations) == "identity"]) {
    system <- untie_identity(system, identity, gaps, is_chain)
  }
  if (is_chain) system$leaders <- find_leaders(system, gaps)
  system
}

# Some columns of an encoded table, in their own units.
own_numbers <- function(schema, table, columns) {
  lapply(columns, function(index) {
    values <- table$values[, index]
    if (table$levels[index] > 0) {
      return(values)
    }
    numbers <- values * schema$scale[index] + schema$centre[index]
    tidy_numbers(schema, index, numbers)
  })
}

# Arithmetic leaves a number beside the grid point or the observed value that it stands for.
tidy_numbers <- function(schema, index, numbers) {
  slack <- 1e-10 * schema$scale[index] + grid_noise * abs(schema$centre[index])
  grid <- schema$support
  if (grid$step[index] > 0) {
    points <- grid_round(numbers, grid$anchor[index], grid$step[index], grid$divisor[index])
    near <- which(abs(points - numbers) <= slack)
    numbers[near] <- points[near]
  }
  restore_known(numbers, schema$known[[index]], function(known) abs(known - numbers) <= slack)
}

new_domain <- function(index, numbers, schema, draws) {
  support <- schema$support
  levels <- schema$codecs[[index]]$levels
  list(
    step = support$step[index] / support$divisor[index],
    anchor = support$anchor[index] / support$divisor[index],
    codes = as.double(support$codes[[index]]),
    low = (if (draws) support$lower else schema$low)[index],
    high = (if (draws) support$upper else schema$high)[index],
    lower = schema$lower[index], upper = schema$upper[index],
    mean = schema$centre[index], deviation = schema$scale[index],
    frequencies = if (levels > 0) proportions(tabulate(numbers + 1, levels)) else double(),
    is_modelled = TRUE
  )
}

# `numbers` with each cell that the identities determine. It may lack the system's durations.
deduce_numbers <- function(system, numbers, run) {
  added <- length(system$domains) - length(numbers)
  numbers <- c(numbers, rep(list(numbers[[1]] + NA), added))
  Map(fill_gaps, numbers, core_deduce_cells(system, numbers, run)$values)
}

fill_gaps <- function(x, fills) {
  replace(x, is.na(x), fills)
}

# The places whose column the model does not see as it is.
replaced_places <- function(system) {
  c(vapply(system$durations, .subset2, 0L, "late"), unlist(system$one_hot), system$dropped)
}

leave_unmodelled <- function(system, place) {
  system$domains[[place]]$is_modelled <- FALSE
  system
}

# New rows are often later than all that were fitted. A date then goes with the other end of its
# duration, not back into the observed range.
with_open_dates <- function(system, schema) {
  for (place in unlist(lapply(system$durations, `[`, c("early", "late")))) {
    if (!measure_of(schema$codecs[[system$columns[place]]]$attributes) %in% dated_classes) next
    domain <- system$domains[[place]]
    system$domains[[place]][c("low", "high")] <- domain[c("lower", "upper")]
  }
  system
}

# Models learn a stay of days far better than its end, a date among years. The tightest go first.
add_durations <- function(system, numbers, draws) {
  orders <- system$relations[kinds_of(system$relations) == "order"]
  spreads <- vapply(orders, function(order) {
    pair <- numbers[order$columns]
    stats::sd(pair[[2]] - pair[[1]], na.rm = TRUE) / system$domains[[order$columns[1]]]$deviation
  }, 0)
  for (pair in lapply(orders[order(spreads)][sort(spreads) <= tight_share], .subset2, "columns")) {
    if (pair[2] %in% replaced_places(system)) next
    values <- zapsmall(numbers[[pair[2]]] - numbers[[pair[1]]], 10)
    schema <- new_schema(list(duration = values), c(duration = "numeric"),
      draws = draws, guesses = !draws
    )
    place <- length(system$domains) + 1L
    system$domains[[place]] <- new_domain(1, values, schema, draws)
    system$relations <- c(system$relations, list(new_identity(c(pair, place), c(1, -1, 1))))
    duration <- list(early = pair[1], late = pair[2], schema = schema, typical = schema$centre)
    system$durations <- c(system$durations, list(duration))
    system <- leave_unmodelled(system, pair[2])
  }
  system
}

new_identity <- function(columns, coefficients) {
  list(
    kind = match("identity", relation_kinds), columns = columns, coefficients = coefficients,
    constant = 0, limits = double(), mass = NA_real_, usual = NA_real_, tolerance = 0
  )
}

# Where two members of an identity are missing, each decides the other, and a chain would never
# move. So one member is left out: the total, unless leaving out another loses much less.
untie_identity <- function(system, identity, gaps, is_chain) {
  members <- identity$columns
  is_tied <- Reduce(`|`, gaps[members])
  if (!any(is_tied) || any(members %in% replaced_places(system))) {
    return(system)
  }
  domains <- system$domains[members]
  if (is_one_hot(identity, domains)) {
    system$one_hot <- c(system$one_hot, list(members))
    return(system)
  }
  if (!is_chain) {
    return(system)
  }
  lost <- vapply(gaps[members], function(own) mean(is_tied & !own), 0)
  spreads <- abs(identity$coefficients) * vapply(domains, .subset2, 0, "deviation")
  dropped <- members[which.max(spreads * (lost <= 1.5 * min(lost) + 0.02))]
  system$dropped <- c(system$dropped, dropped)
  leave_unmodelled(system, dropped)
}

is_one_hot <- function(identity, domains) {
  are_indicators <- lengths(lapply(domains, .subset2, "frequencies")) == 2
  length(domains) > 2 && all(are_indicators & identity$coefficients == identity$constant)
}

# The part of a system that a change of its `column` can reach, for settle_numbers().
system_around <- function(system, column) {
  members <- lapply(system$relations, .subset2, "columns")
  places <- match(column, system$columns)
  repeat {
    is_reached <- vapply(members, function(own) any(own %in% places), NA)
    reached <- sort(unique(c(places, unlist(members[is_reached]))))
    if (length(reached) == length(places)) break
    places <- reached
  }
  renumber <- function(part, fields) replace(part, fields, lapply(part[fields], match, places))
  durations <- Filter(function(duration) duration$late %in% places, system$durations)
  list(
    columns = system$columns[places[places <= length(system$columns)]],
    domains = system$domains[places],
    relations = lapply(system$relations[is_reached], renumber, "columns"),
    durations = lapply(durations, renumber, c("early", "late"))
  )
}

# Whole rows of the system's columns, with their `open` cells moved to keep its relations, and which
# rows are still `broken`. A cell that is NA may be anything.
settle_numbers <- function(system, numbers, open) {
  for (duration in system$durations) {
    numbers <- c(numbers, list(numbers[[duration$late]] - numbers[[duration$early]]))
    open <- c(open, TRUE)
  }
  fixed <- Map(function(values, is_open) replace(values, is_open, NA), numbers, open)
  fills <- Map(function(values, own, domain) {
    replace(values, is.na(values), domain$low)[is.na(own)]
  }, numbers, fixed, system$domains)
  run <- c(one_thread(), seed = 0, draws = FALSE)
  kept <- core_keep_relations(system, fixed, without_probabilities(list(values = fills)), run)
  list(numbers = Map(fill_gaps, fixed, kept$values), broken = kept$broken == 1)
}
