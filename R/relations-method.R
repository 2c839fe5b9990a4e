# Any method, made to keep a system of relations.
#
# Its fills also have `exact`: for each related column, the same fills in the column's own units.
# They are final, since rounding them or holding them in range would break the relations.

# Draws that break a relation are made again, first this many times a row and then more often.
redraw_copies <- c(2, 8, 40)
most_redrawn_cells <- 4e6 # in one round; more leaves fewer rows of a long table to be mended
most_probabilities <- 2e7 # more lets best guesses of a long table weigh their categories

with_relations <- function(method, system, schema) {
  if (is.null(system)) {
    return(method)
  }
  method <- with_leaders(method, system$leaders)
  # Holds nothing else, since a method travels to the workers of a plan().
  related <- list(method = method, system = system, schema = schema)
  recode <- function(table) prepare_table(related, table, one_thread())$recoded
  replace_present(method, list(
    check = function(table, ...) related$method$check(recode(table), ...),
    tune = function(table, ...) related$method$tune(recode(table), ...),
    latent = function(model, table) related$method$latent(model, recode(table)),
    fit = function(table, settings, run) {
      prepared <- prepare_table(related, table, run)
      result <- related$method$fit(prepared$recoded, settings, weighing_run(prepared, run))
      finish_fit(related, prepared, result, settings, run)
    },
    fit_each = function(table, settings, run, seeds) {
      prepared <- prepare_table(related, table, run)
      Map(function(result, seed) {
        finish_fit(related, prepared, result, settings, replace(run, "seed", seed))
      }, related$method$fit_each(prepared$recoded, settings, run, seeds), seeds)
    },
    predict = function(model, table, settings, run) {
      related$system <- with_open_dates(system, schema)
      prepared <- prepare_table(related, table, run)
      fill <- function(table, run) related$method$predict(model, table, settings, run)
      fills <- fill(prepared$recoded, weighing_run(prepared, run))
      finish_fills(related, prepared, fills, fill, run)
    }
  ))
}

replace_present <- function(parts, others) {
  present <- intersect(names(others), names(Filter(Negate(is.null), parts)))
  replace(parts, present, others[present])
}

# The `table`, the related columns' `numbers` with what can be deduced, and the `recoded` table.
prepare_table <- function(related, table, run) {
  system <- related$system
  numbers <- deduce_numbers(system, own_numbers(related$schema, table, system$columns), run)
  recoded <- recode_table(system, related$schema, table, numbers)
  list(table = table, numbers = numbers, recoded = recoded, columns = system$columns)
}

# A best guess that must change its category takes the next likeliest.
weighing_run <- function(prepared, run) {
  levels <- prepared$recoded$levels
  count <- sum(levels * colSums(is.na(prepared$recoded$values)))
  needed <- !run$draws && any(levels[prepared$columns] > 0) && count <= most_probabilities
  run$probabilities <- run$probabilities || needed
  run
}

finish_fit <- function(related, prepared, result, settings, run) {
  model <- result$model
  fill <- function(table, run) related$method$predict(model, table, settings, run)
  result$fills <- finish_fills(related, prepared, result$fills, fill, run)
  # What stood in for a column is not on its scale.
  result$trace <- trace_without(result$trace, prepared$columns[replaced_places(related$system)])
  result
}

trace_without <- function(trace, columns) {
  if (is.null(trace[["column"]])) {
    return(trace)
  }
  is_kept <- !trace$column %in% columns
  if (any(is_kept)) trace[is_kept, ]
}

# `fill(table, run)` gives the model's fills for more recoded rows.
finish_fills <- function(related, prepared, fills, fill, run) {
  run <- replace(branch_run(run, seed_keys$relations), "progress", FALSE)
  rows <- settle_rows(related, prepared, fills, run)
  if (run$draws) {
    rows <- redraw_forced_rows(related, prepared, rows, fill, run)
    rows <- redraw_uninformed_cells(related, prepared, rows, fill, run)
  }
  schema <- related$schema
  gaps <- is.na(prepared$table$values)
  values <- lapply(seq_len(ncol(gaps)), function(index) rows$values[gaps[, index], index])
  exact <- vector("list", length(values))
  for (place in seq_along(prepared$columns)) {
    index <- prepared$columns[place]
    numbers <- rows$numbers[gaps[, index], place]
    if (prepared$table$levels[index] == 0) numbers <- tidy_numbers(schema, index, numbers)
    exact[[index]] <- numbers
    values[[index]] <- (numbers - schema$centre[index]) / schema$scale[index]
  }
  c(without_probabilities(list(values = values)), list(exact = exact))
}

# Whole rows, as matrices: the method's `values`, and the related columns' `numbers`. `forced` marks
# the rows whose fills broke a relation.
settle_rows <- function(related, prepared, fills, run) {
  first <- first_fills(
    related$system, related$schema, prepared$recoded, prepared$numbers, fills, run$draws
  )
  kept <- core_keep_relations(related$system, prepared$numbers, first, run)
  list(
    values = filled_values(prepared$recoded, fills), forced = kept$forced == 1,
    numbers = do.call(cbind, Map(fill_gaps, prepared$numbers, kept$values))
  )
}

prepared_rows <- function(prepared, rows) {
  list(numbers = lapply(prepared$numbers, `[`, rows), recoded = table_rows(prepared$recoded, rows))
}

# Rejection sampling, so that draws follow the model given the relations and do not pile up at
# their edges.
redraw_forced_rows <- function(related, prepared, rows, fill, run) {
  for (round in seq_along(redraw_copies)) {
    chosen <- copies_of(which(rows$forced), redraw_copies[round], ncol(rows$values))
    if (length(chosen) == 0) break
    own <- branch_run(run, round)
    copies <- prepared_rows(prepared, chosen)
    again <- settle_rows(related, copies, fill(copies$recoded, own), own)
    taken <- which(!again$forced)
    taken <- taken[!duplicated(chosen[taken])]
    rows$values[chosen[taken], ] <- again$values[taken, ]
    rows$numbers[chosen[taken], ] <- again$numbers[taken, ]
    rows$forced[chosen[taken]] <- FALSE
  }
  rows
}

copies_of <- function(rows, wanted, width) {
  rep(rows, max(min(wanted, most_redrawn_cells %/% (length(rows) * width + 1)), 1))
}

# An observed total that the model left out has moved its row's items. The row's unrelated gaps were
# drawn without it, and so are drawn again.
redraw_uninformed_cells <- function(related, prepared, rows, fill, run) {
  system <- related$system
  gaps <- lapply(prepared$numbers, is.na)
  is_uninformed <- FALSE
  for (identity in system$relations[kinds_of(system$relations) == "identity"]) {
    for (dropped in intersect(identity$columns, system$dropped)) {
      is_uninformed <- is_uninformed | (!gaps[[dropped]] & Reduce(`|`, gaps[identity$columns]))
    }
  }
  chosen <- which(is_uninformed)
  others <- prepared$recoded$values[chosen, -prepared$columns, drop = FALSE]
  chosen <- chosen[rowSums(is.na(others)) > 0]
  if (length(chosen) > 0) {
    numbers <- table_columns(rows$numbers[chosen, , drop = FALSE])
    table <- recode_table(system, related$schema, table_rows(prepared$table, chosen), numbers)
    rows$values[chosen, ] <- filled_values(table, fill(table, branch_run(run, 0L)))
  }
  rows
}

# `cells` from decode_fills(), with the `exact` ones of the fills in their place.
with_exact_cells <- function(cells, fills, schema) {
  for (index in which(lengths(fills$exact) > 0)) {
    cells[[index]] <- decode_cells(schema$codecs[[index]], fills$exact[[index]])
  }
  cells
}
