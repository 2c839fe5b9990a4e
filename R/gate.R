# Some columns are filled first, by a model of their own, and the rest by a second model.
#
# * The columns that `applies` reads. Whether a question was answered is the best evidence on the
#   question that gates it: among people with no `hours`, few work. So the first model also sees
#   which targets are observed. The second is free of these flags, which are constant where it
#   learns.
# * The inputs of derived columns. The first model does not see the derived columns, so they never
#   feed back. They are then computed, and serve the second model as predictors.

# As columns of the encoded table: the `targets` of `applies`, the `derived` columns and the
# `parents` of both. NULL if nothing is to be filled first.
new_gate <- function(fit) {
  schema <- fit$schema
  derivations <- Filter(is_derived, fit$constraints$rules)
  encoded <- function(rules, part) which(schema$modelled %in% unlist(lapply(rules, `[[`, part)))
  derived <- encoded(derivations, "target")
  ancestors <- c(encoded(derivations, "ancestors"), encoded(fit$rules, "parents"))
  parents <- sort(setdiff(ancestors, derived))
  if (length(parents) == 0) {
    return(NULL)
  }
  is_computable <- function(rule) all(c(rule$target, rule$ancestors) %in% schema$modelled)
  list(
    targets = encoded(fit$rules, "target"), parents = parents, derived = derived,
    derivations = Filter(is_computable, derivations), schema = if (length(derived) > 0) schema
  )
}

fit_gated <- function(job, run) {
  gate_run <- branch_run(run, seed_keys$gate)
  first <- job$method$fit(first_table(job$table, job$gate), job$gate_settings, gate_run)
  second <- second_table(job$table, job$gate, first$fills)
  result <- job$method$fit(second, job$settings, run)
  result$fills <- gated_fills(job$table, job$gate, first$fills, second, result$fills)
  result$gate <- list(model = first$model, settings = job$gate_settings)
  result
}

predict_gated <- function(method, imputation, gate, table, settings, run) {
  stored <- imputation$gate
  gate_run <- branch_run(run, seed_keys$gate)
  first <- method$predict(stored$model, first_table(table, gate), stored$settings, gate_run)
  second <- second_table(table, gate, first)
  gated_fills(table, gate, first, second, method$predict(imputation$model, second, settings, run))
}

first_table <- function(table, gate) {
  flags <- new_table(1 - is.na(table$values[, gate$targets, drop = FALSE]), levels = 2L)
  bind_tables(blank_columns(table, gate$derived), flags)
}

second_table <- function(table, gate, fills) {
  for (column in gate$parents) {
    table$values[, column] <- fill_gaps(table$values[, column], fills$values[[column]])
  }
  if (length(gate$derivations) == 0) {
    return(table)
  }
  schema <- gate$schema
  read <- match(read_positions(gate$derivations), schema$modelled)
  columns <- vector("list", length(schema$labels))
  columns[schema$modelled[read]] <- Map(function(codec, numbers) {
    new_column(codec, decode_cells(codec, numbers))
  }, schema$codecs[read], own_numbers(schema, table, read))
  state <- derive_gaps(gate$derivations, row_state(columns, schema$modelled[read]), NULL)
  for (column in intersect(read, gate$derived)) {
    numbers <- encode_cells(schema$codecs[[column]], state$cells[[schema$modelled[column]]])
    table$values[, column] <- (numbers - schema$centre[column]) / schema$scale[column]
  }
  table
}

# The fills of `table`, from the `first` model's and from the `fills` of the `second` table.
gated_fills <- function(table, gate, first, second, fills) {
  for (part in intersect(c("values", "probabilities", "exact"), names(first))) {
    fills[[part]][gate$parents] <- first[[part]][gate$parents]
  }
  for (column in gate$derived) {
    whole <- fill_gaps(second$values[, column], fills$values[[column]])
    fills$values[[column]] <- whole[is.na(table$values[, column])]
  }
  fills
}
