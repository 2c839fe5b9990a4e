# Cells to an encoded table by a schema, and fills back to cells.

# The encoded table of the modelled columns. `cells_of(index)` gives the cells of one of them.
encode_table <- function(schema, columns,
                         cells_of = function(index) column_cells(columns[[modelled[index]]])) {
  modelled <- schema$modelled
  for_draws <- !is.null(schema$support) && is.null(schema$wild)
  limits <- if (for_draws) encode_support(schema) else encode_bounds(schema)
  table <- encode_columns(schema$codecs, cells_of, NROW(columns[[1]]), schema$centre, schema$scale)
  table[names(limits)] <- limits
  table$synthetic <- synthetic_rows(columns)
  table
}

# Without `centre` and `scale`, numbers keep their own units. A column without a codec holds zeros.
encode_columns <- function(codecs, cells_of, rows, centre = NULL, scale = NULL) {
  values <- matrix(0, rows, length(codecs))
  levels <- integer(length(codecs))
  ordered <- logical(length(codecs))
  for (index in which(lengths(codecs) > 0)) {
    codec <- codecs[[index]]
    numbers <- encode_cells(codec, cells_of(index))
    values[, index] <- if (is.null(centre)) numbers else (numbers - centre[index]) / scale[index]
    levels[index] <- length(codec$categories)
    ordered[index] <- codec$ordered
  }
  new_table(values, levels, ordered)
}

encode_bounds <- function(schema) {
  # A whole number stands for everything that rounds to it, so a bound keeps its full share.
  margin <- schema$whole / 2
  encode <- function(x) (x - schema$centre) / schema$scale
  support <- no_support(length(margin))
  if (!is.null(schema$wild)) {
    support$wild_below <- encode(schema$wild[1, ])
    support$wild_above <- encode(schema$wild[2, ])
  }
  list(
    lower = encode(schema$lower - margin), upper = encode(schema$upper + margin), support = support
  )
}

# The cells that `encoded` stands for in modelled column `index`. They keep to the support, if the
# schema has one, and best guesses keep to the observed range too.
decode_values <- function(schema, index, encoded, draws = FALSE) {
  codec <- schema$codecs[[index]]
  if (!is.null(codec$categories)) {
    return(decode_cells(codec, encoded))
  }
  values <- (if (is.null(schema$support)) unscale else decode_in_support)(schema, index, encoded)
  largest <- if (codec$storage == "integer") .Machine$integer.max else .Machine$double.xmax
  limits <- if (draws) c(-largest, largest) else c(schema$low[index], schema$high[index])
  values <- pmin.int(pmax.int(values, limits[1]), limits[2])
  if ("haven_labelled_spss" %in% codec$attributes[["class"]]) {
    values <- avoid_missing_codes(schema, index, values)
  }
  decode_cells(codec, values)
}

decode_in_support <- function(schema, index, encoded) {
  support <- schema$support
  step <- support$step[index] / support$divisor[index]
  coded <- !is.null(support$codes[[index]])
  if (step == 0 && !coded) {
    return(nearest_in_support(unscale(schema, index, encoded), support, index))
  }
  values <- nearest_in_support(encoded * schema$scale[index] + schema$centre[index], support, index)
  if (coded) {
    return(values)
  }
  # Observed values may be off their grid points by a rounding error.
  restore_known(values, schema$known[[index]], function(known) abs(known - values) < step / 100)
}

# Hashing a column's values is quicker than searching them, unless few are looked up.
hashed_per_value <- 8

unscale <- function(schema, index, encoded) {
  centre <- schema$centre[index]
  scale <- schema$scale[index]
  values <- encoded * scale + centre
  if (schema$whole[index]) {
    return(round(values))
  }
  # Undoing the scaling is not exact, and a donor's value must come back as it was.
  known <- schema$known[[index]]
  if (length(known) > hashed_per_value * length(values)) {
    return(restore_known(values, known, function(known) (known - centre) / scale == encoded))
  }
  donors <- match(encoded, (known - centre) / scale, nomatch = 0L)
  replace(values, donors > 0L, known[donors])
}

# `values`, each replaced by a neighbour among the sorted `known` for which `is_same()` holds.
restore_known <- function(values, known, is_same) {
  if (length(known) < 2) {
    return(values)
  }
  below <- find_interval(values, known)
  for (neighbour in list(known[below], known[below + 1L])) {
    same <- which(is_same(neighbour))
    values[same] <- neighbour[same]
  }
  values
}

# A fill that equals a code declared missing would still be a gap. It moves to the nearest value
# within the observed range that is not one.
avoid_missing_codes <- function(schema, index, values) {
  codec <- schema$codecs[[index]]
  is_code <- function(numbers) is.na(column_cells(new_column(codec, numbers)))
  hit <- which(is_code(values))
  if (length(hit) == 0) {
    return(values)
  }
  codes <- c(codec$attributes[["na_values"]], codec$attributes[["na_range"]])
  limits <- c(schema$low[index], schema$high[index])
  step <- max(schema$support$step[index], 1)
  anchor <- schema$support$anchor[index] %||% 0
  places <- (codes - anchor) / step
  beside <- anchor + step * c(ceiling(places) - 1, floor(places) + 1)
  near <- c(limits, schema$known[[index]] %||% beside)
  near <- sort(near[near >= limits[1] & near <= limits[2] & !is_code(near)])
  midpoints <- near[-1] - diff(near) / 2
  replace(values, hit, near[findInterval(values[hit], midpoints) + 1])
}

# findInterval() first checks that all of `sorted` is in order, which is most of the time of filling
# one row from a large fit. For a few values, bisect instead.
find_interval <- function(values, sorted) {
  if (length(sorted) < 1e4 * length(values)) {
    return(findInterval(values, sorted, all.inside = TRUE))
  }
  below <- rep(1, length(values))
  for (step in 2^(floor(log2(length(sorted))):0)) {
    ahead <- pmin.int(below + step, length(sorted) - 1)
    below <- below + (ahead - below) * (sorted[ahead] <= values)
  }
  below
}

# A method's fills as cells: a list with an entry for each modelled column.
decode_fills <- function(schema, fills, draws = FALSE) {
  values <- fills$values
  cells <- vector("list", length(values))
  for (index in which(lengths(values) > 0)) {
    cells[[index]] <- decode_values(schema, index, values[[index]], draws)
  }
  cells
}

# decode_fills() of each of several imputations. On a small table the calls cost more than the
# cells, so a column's fills are decoded together.
decode_imputations <- function(schema, fills, draws) {
  values <- lapply(fills, .subset2, "values")
  counts <- lengths(values[[1]])
  cells <- rep(list(vector("list", length(counts))), length(fills))
  for (index in which(counts > 0)) {
    encoded <- unlist(lapply(values, .subset2, index), use.names = FALSE)
    decoded <- decode_values(schema, index, encoded, draws)
    count <- as.double(counts[index])
    for (i in seq_along(fills)) cells[[i]][[index]] <- decoded[((i - 1) * count + 1):(i * count)]
  }
  cells
}

# `columns` with decoded fills in their gaps. A fill of NA leaves its cell as it is.
fill_columns <- function(schema, columns, cells) {
  for (index in which(lengths(cells) > 0)) {
    position <- schema$modelled[index]
    rows <- which(is.na(column_cells(columns[[position]])))
    fills <- cells[[index]]
    if (length(fills) != length(rows)) abort_damaged(call = NULL)
    given <- !is.na(fills)
    columns[[position]] <- fill_column(columns[[position]], rows[given], fills[given])
  }
  columns
}

# Entirely new rows, from a matrix of encoded values, as a table like `template` (which needs no
# rows). Columns that are not modelled are missing.
decode_rows <- function(schema, values, template) {
  columns <- table_columns(template)
  for (position in which(!is.na(schema$left_out))) {
    columns[[position]] <- vctrs::vec_init(columns[[position]], nrow(values))
  }
  for (index in seq_along(schema$modelled)) {
    cells <- decode_values(schema, index, values[, index])
    columns[[schema$modelled[index]]] <- new_column(schema$codecs[[index]], cells)
  }
  restore_table(columns, template, new_rows = TRUE)
}
