# From a method's fills to the cells that the user gets, for the fitted table and for new rows.

# A fit's method, as it is applied to encoded tables.
fit_method <- function(fit, call = NULL) {
  method <- augmented_method(find_method(fit$method, call), fit$augmentation, call)
  with_relations(method, fit$system, fit$schema)
}

predict_fills <- function(fit, imputation, table, run) {
  method <- with_relations(find_method(fit$method, call = NULL), fit$system, fit$schema)
  gate <- new_gate(fit)
  if (is.null(gate)) {
    return(method$predict(imputation$model, table, fit$settings, run))
  }
  predict_gated(method, imputation, gate, table, fit$settings, run)
}

# The model's cells for the gaps of new `columns`, whose encoded form is `table`.
predict_cells <- function(fit, imputation, columns, table, run, call) {
  fills <- with_stored_model(predict_fills(fit, imputation, table, run), call)
  check_fills(fills, table, fit$method, call)
  cells <- with_exact_cells(decode_fills(fit$schema, fills, fit$draws), fills, fit$schema)
  newdata_cells(fit$schema, columns, table, cells)
}

# `cells` for the gaps of `columns` that keep the fit's `rules` and `applies`, and the `regressions`
# of the rules, which are learnt here if the imputation has none yet.
finish_cells <- function(fit, imputation, columns, cells, run, call) {
  keeper <- new_keeper(fit, imputation, run, call)
  if (!is.null(fit$constraints)) {
    state <- with_derived_skips(fit, columns, filled_state(keeper, columns, cells), call)
    keeper$regressions <- imputation$regressions %||% learn_regressions(keeper, state)
    cells <- gap_cells(fit$schema, columns, keep_rules(keeper, state)$cells)
  }
  skipped <- keep_skips(fit$rules, fit$schema, columns, cells, run, call)
  if (length(c(fit$constraints, fit$system)) > 0 && length(fit$rules) > 0) {
    # What decides a skip is now final, and other cells give way to it.
    state <- with_derived_skips(fit, columns, filled_state(keeper, columns, skipped), call)
    decisive <- unlist(lapply(fit$rules, .subset2, "ancestors"))
    state$gaps[decisive] <- lapply(state$gaps[decisive], `&`, FALSE)
    for (position in utils::head(intersect(decisive, related_positions(keeper)), 1)) {
      state <- derive_gaps(fit$constraints$rules, follow_relations(keeper, state, position), call)
    }
    skipped <- gap_cells(fit$schema, columns, mend_rows(keeper, state)$cells)
  }
  list(cells = skipped, regressions = keeper$regressions)
}

# A derived cell may be undefined where it does not apply, as a rate is without hours. There it is
# no gap.
with_derived_skips <- function(fit, columns, state, call) {
  for (skip in fit$rules) {
    if (!skip$target %in% derived_positions(fit$constraints)) next
    own <- skip_state(list(skip), columns, call)
    filled <- intersect(skip$parents, fit$schema$modelled)
    own$cells[filled] <- state$cells[filled]
    is_wanted <- !is.na(state$cells[[skip$target]]) | skip_holds(skip, own, seq_len(own$rows), call)
    state$gaps[[skip$target]] <- own$gaps[[skip$target]] & is_wanted
    state <- derive_gaps(fit$constraints$rules, state, call)
  }
  state
}

new_keeper <- function(fit, imputation, run, call) {
  schema <- fit$schema
  run <- replace(branch_run(run, seed_keys$rules), "progress", FALSE)
  list(
    constraints = fit$constraints, schema = schema, run = run, call = call,
    system = with_ruled_durations(fit$system, schema, fit$constraints$rules),
    fill = function(columns, run) {
      predict_cells(fit, imputation, columns, encode_newdata(schema, columns), run, call)
    },
    probabilities = function(columns, run) {
      run$probabilities <- TRUE
      predict_fills(fit, imputation, encode_newdata(schema, columns), run)$probabilities
    }
  )
}

# What `filled`, a list of cells by position, has in the gaps of each modelled column.
gap_cells <- function(schema, columns, filled) {
  lapply(schema$modelled, function(position) {
    gaps <- is.na(column_cells(columns[[position]]))
    if (any(gaps)) filled[[position]][gaps]
  })
}

# The columns of a table with the cells that its `rules` determine.
with_deduced_cells <- function(fit, columns, call) {
  if (is.null(fit$constraints)) {
    return(columns)
  }
  deduce_columns(fit$constraints, columns, unlist(lapply(fit$rules, .subset2, "target")), call)
}

# The encoded table that a fit learned from.
training_table <- function(fit, call) {
  encode_table(fit$schema, with_deduced_cells(fit, table_columns(fit$data), call))
}
