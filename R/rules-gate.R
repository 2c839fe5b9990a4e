# Whether a question was answered is the best evidence on the question that gates it: among people
# with no `hours`, few work. A model that sees only values would miss this and fill in too many
# workers. So the columns that rules read are filled first, by a model that also sees which targets
# are observed; a second model fills the rest, free of flags that are constant where it learns.

# The `targets` and `parents` of the rules as columns of the encoded table, or NULL if no rule reads
# a modelled column.
rule_gate <- function(rules, schema) {
  if (length(rules) == 0) {
    return(NULL)
  }
  encoded <- function(part) which(schema$modelled %in% unlist(lapply(rules, `[[`, part)))
  parents <- encoded("parents")
  if (length(parents) > 0) list(targets = encoded("target"), parents = parents)
}

fit_gated <- function(job, run) {
  flagged <- with_flags(job$table, job$gate)
  gate_run <- branch_run(run, seed_keys$gate)
  settings <- tune_settings(job$method, flagged, job$given_settings, gate_run)
  first <- job$method$fit(flagged, settings, gate_run)
  result <- job$method$fit(with_parents(job$table, job$gate, first$fills), job$settings, run)
  result$fills$values[job$gate$parents] <- first$fills$values[job$gate$parents]
  result$gate <- list(model = first$model, settings = settings)
  result
}

predict_gated <- function(method, imputation, gate, table, settings, run) {
  stored <- imputation$gate
  flagged <- with_flags(table, gate)
  gate_run <- branch_run(run, seed_keys$gate)
  first <- method$predict(stored$model, flagged, stored$settings, gate_run)
  fills <- method$predict(imputation$model, with_parents(table, gate, first), settings, run)
  fills$values[gate$parents] <- first$values[gate$parents]
  fills
}

with_flags <- function(table, gate) {
  flags <- new_table(1 - is.na(table$values[, gate$targets, drop = FALSE]), levels = 2L)
  bind_tables(table, flags)
}

with_parents <- function(table, gate, fills) {
  for (column in gate$parents) {
    table$values[is.na(table$values[, column]), column] <- fills$values[[column]]
  }
  table
}
