# The table that a method learns from under a system of relations, and its fills back again. It has
# the columns of the encoded table in their places, so that their numbers mean the same.

# `numbers` has the system's columns, with what can be deduced, and then its durations.
recode_table <- function(system, schema, table, numbers) {
  count <- length(system$columns)
  roots <- anchored_numbers(system, numbers)
  for (place in seq_len(count)) {
    index <- system$columns[place]
    table$values[, index] <- (roots[[place]] - schema$centre[index]) / schema$scale[index]
  }
  table <- blank_columns(table, system$columns[replaced_places(system)])
  for (number in seq_along(system$durations)) {
    duration <- system$durations[[number]]
    own <- encode_table(duration$schema, numbers[count + number])
    table <- replace_column(table, system$columns[duration$late], own)
  }
  for (members in system$one_hot) {
    own <- new_table(matrix(hot_level(numbers[members])), length(members))
    table <- replace_column(table, system$columns[members[1]], own)
  }
  table
}

# A missing start stands at its end less the typical duration, so that the row keeps its place.
anchored_numbers <- function(system, numbers) {
  for (pass in seq_along(system$durations)) {
    for (duration in system$durations) {
      gaps <- is.na(numbers[[duration$early]])
      numbers[[duration$early]][gaps] <- numbers[[duration$late]][gaps] - duration$typical
    }
  }
  numbers
}

hot_level <- function(indicators) {
  level <- indicators[[1]] + NA
  for (place in seq_along(indicators)) level[which(indicators[[place]] == 1)] <- place - 1
  level
}

# A first value for each gap of `numbers`, from the method's `fills` for the `recoded` table.
first_fills <- function(system, schema, recoded, numbers, fills, draws) {
  slots <- c(system$columns, system$columns[vapply(system$durations, .subset2, 0L, "late")])
  whole <- function(slot) fill_gaps(recoded$values[, slot], fills$values[[slot]])
  identities <- system$relations[kinds_of(system$relations) == "identity"]
  solved <- unlist(lapply(identities, .subset2, "columns"))
  first <- list(values = numbers, probabilities = vector("list", length(numbers)))
  for (place in seq_along(numbers)) {
    gaps <- is.na(numbers[[place]])
    domain <- system$domains[[place]]
    first$values[[place]] <- if (!domain$is_modelled) {
      rep(domain$mean, sum(gaps))
    } else if (place > length(system$columns)) {
      own <- system$durations[[place - length(system$columns)]]$schema
      decode_numbers(own, 1, whole(slots[place])[gaps], draws)
    } else if (!place %in% unlist(system$one_hot)) {
      first$probabilities[place] <- fills$probabilities[slots[place]]
      decode_numbers(schema, slots[place], whole(slots[place])[gaps], draws, place %in% solved)
    } else {
      double()
    }
  }
  for (members in system$one_hot) {
    slot <- slots[members[1]]
    first <- spread_level(first, members, numbers, recoded$values[, slot], whole(slot), fills, slot)
  }
  first
}

# The solver of identities does its own rounding, and a best guess says more before it.
decode_numbers <- function(schema, index, encoded, draws, is_solved = FALSE) {
  if (schema$codecs[[index]]$levels > 0) {
    return(encoded)
  }
  rounded <- as.double(decode_values(schema, index, encoded, draws))
  if (draws || !is_solved) {
    return(rounded)
  }
  numbers <- encoded * schema$scale[index] + schema$centre[index]
  step <- schema$support$step[index] / schema$support$divisor[index]
  ifelse(abs(numbers - rounded) <= step / 2, numbers, rounded)
}

# The indicators' first fills, from those of their factor. `known` and `level` have a value a row.
spread_level <- function(first, members, numbers, known, level, fills, slot) {
  probabilities <- fills$probabilities[[slot]]
  for (number in seq_along(members)) {
    gaps <- is.na(numbers[[members[number]]])
    chances <- as.double(level == number - 1)
    first$values[[members[number]]] <- chances[gaps]
    if (is.null(probabilities)) next
    chances[is.na(known)] <- probabilities[number, ]
    first$probabilities[[members[number]]] <- rbind(1 - chances, chances)[, gaps, drop = FALSE]
  }
  first
}
