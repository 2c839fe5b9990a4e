# Makes decoded fills obey the rules of `applies`.

# `cells` (see decode_fills()), with NA wherever a rule does not hold on the filled values.
keep_skips <- function(rules, schema, columns, cells, run, call) {
  if (length(rules) == 0) {
    return(cells)
  }
  state <- skip_state(rules, columns, call)
  touched <- which(lengths(state$cells[schema$modelled]) > 0 & lengths(cells) > 0)
  for (index in touched) {
    position <- schema$modelled[index]
    state$cells[[position]][state$gaps[[position]]] <- cells[[index]]
  }
  judged <- judge_skips(rules, state, call)
  for (number in rev(seq_along(rules))) {
    if (!any(judged$broken[, number])) next
    state <- repair_skip(rules, number, state, judged$broken, schema, branch_run(run, number), call)
    judged <- judge_skips(rules, state, call)
    left <- which(judged$broken[, number])
    if (length(left) > 0) abort_unmet_skip(rules[[number]], state, left, call)
  }
  cells[touched] <- lapply(schema$modelled[touched], function(position) {
    judged$cells[[position]][state$gaps[[position]]]
  })
  cells
}

# Goes down the rules. Gives `cells` without the fills that do not apply, and `broken`, a
# rows-by-rules matrix that marks observed targets whose rule does not hold.
judge_skips <- function(rules, state, call) {
  broken <- matrix(FALSE, state$rows, length(rules))
  for (number in seq_along(rules)) {
    target <- rules[[number]]$target
    skipped <- !skip_holds(rules[[number]], state, seq_len(state$rows), call)
    state$cells[[target]][skipped & state$gaps[[target]]] <- NA
    # A gap that is never filled leaves the rule unknown, which contradicts nothing.
    excused <- Reduce(`|`, state$gaps[c(target, rules[[number]]$carried)])
    broken[, number] <- skipped & !excused
  }
  list(cells = state$cells, broken = broken)
}

# Someone with hours of work does work. Where fills say otherwise, donors' values are tried in
# their place until the rule holds and no other rule suffers.
repair_skip <- function(rules, number, state, broken, schema, run, call) {
  rule <- rules[[number]]
  free <- !rule$ancestors %in% rule$carried
  positions <- rule$ancestors[free]
  donors <- Map(function(donor, position) {
    translate_cells(donor$cells, donor$class, state$classes[[position]])
  }, rule$donors[free], positions)
  rows <- which(broken[, number])
  ranking <- rank_donors(donors, positions, state_rows(state, rows), schema, run)
  for (rank in seq_len(ncol(ranking))) {
    trial <- state_rows(state, rows)
    for (place in seq_along(positions)) {
      offered <- donors[[place]][ranking[, rank]]
      taken <- trial$gaps[[positions[place]]] & !is.na(offered)
      trial$cells[[positions[place]]][taken] <- offered[taken]
    }
    after <- judge_skips(rules, trial, call)$broken
    mended <- !after[, number] & rowSums(after & !broken[rows, , drop = FALSE]) == 0
    for (position in positions) {
      state$cells[[position]][rows[mended]] <- trial$cells[[position]][mended]
    }
    rows <- rows[!mended]
    ranking <- ranking[!mended, , drop = FALSE]
    if (length(rows) == 0) break
  }
  state
}

# For each row, the donors in the order to try them: at random for draws, and otherwise from the
# nearest to the row's values.
rank_donors <- function(donors, positions, state, schema, run) {
  count <- max(lengths(donors), 0)
  distance <- if (run$draws) {
    matrix(draw_uniform(state$rows * count, run$seed), state$rows, count)
  } else {
    donor_distances(donors, positions, state, schema, count)
  }
  matrix(col(distance)[order(row(distance), distance)], state$rows, count, byrow = TRUE)
}

donor_distances <- function(donors, positions, state, schema, count) {
  distance <- matrix(0, state$rows, count)
  for (place in seq_along(positions)) {
    index <- match(positions[place], schema$modelled)
    own <- state$cells[[positions[place]]]
    apart <- if (schema$codecs[[index]]$levels > 0) {
      outer(own, donors[[place]], `!=`)
    } else {
      abs(outer(as.double(own), donors[[place]], `-`)) / schema$scale[index]
    }
    distance <- distance + ifelse(is.na(apart), 1, apart)
  }
  distance
}
