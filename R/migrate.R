# Fits of earlier formats, as the current code needs them. A saved fit itself never changes, so each
# call migrates the parts that it uses.
#
# Format 1 differs in these ways:
# * its stored models have no named fields (see src/core/base/format_1.cpp);
# * some parts of its models have other names;
# * its schema has no support;
# * its chains' traces name their columns in `series` (see read_chain_trace());
# * the draws of some methods came from models that no longer exist.

redrawn_since_format_1 <- c("auto", "mixture", "tdm")

# A checked fit with what it lacks for new draws.
migrate_fit <- function(fit, call = caller_env()) {
  if (fit$format == fit_format || !fit$draws) {
    return(fit)
  }
  check_stored_table(fit, call)
  # Format 1 stored a side that was not given as an infinite bound.
  bounds <- lapply(fit$schema[c("lower", "upper")], function(x) replace(x, is.infinite(x), NA))
  fit$schema$support <- infer_support(fit$schema, table_columns(fit$data), bounds)
  fit
}

has_lost_models <- function(fit) {
  fit$format == 1 && fit$draws && fit$method %in% redrawn_since_format_1
}

# Imputation number `i` of a migrated fit, with models that the current code can apply, and the
# tuned `settings` that go with them.
migrate_imputation <- function(fit, imputation, i, run, call) {
  if (has_lost_models(fit)) {
    return(refit_imputation(fit, i, run, call))
  }
  if (fit$format == 1) {
    imputation$model <- migrate_model(imputation$model, fit$method)
    if (!is.null(imputation$gate)) {
      imputation$gate$model <- migrate_model(imputation$gate$model, fit$method)
    }
  }
  list(settings = fit$settings, imputation = imputation)
}

# As infill() would make it now from the same table, settings and seed.
refit_imputation <- function(fit, i, run, call) {
  cli::cli_inform(c(
    "This fit has format {fit$format}, whose models for draws this version cannot read. The model of
     imputation {i} is fitted again from the stored table.",
    i = "Its stored imputations are unchanged. To avoid a refit in each call, fit the table again."
  ), class = "infill_message")
  fit <- check_refit(fit, call)
  run$seed <- fit$seed
  table <- encode_table(fit$schema, table_columns(fit$data))
  gate <- new_gate(fit)
  job <- new_job(find_method(fit$method, call), table, fit$given_settings, gate, run, 1, call)
  list(settings = job$settings, imputation = fit_seeds(derive_seeds(run$seed, i), job, run)[[1]])
}

migrate_model <- function(model, method) {
  switch(method,
    auto = list(
      weights = model$weights,
      mixture = migrate_mixture(model$mixture),
      forest = if (!is.null(model$forest)) core_migrate_format_1(model$forest, "forest"),
      duplicates = if (!is.null(model$twins)) {
        list(rule = model$twins$rule, index = migrate_block(model$twins$index, "duplicates"))
      }
    ),
    chained = migrate_block(model, "chained"),
    dae = migrate_block(model, "autoencoder"),
    forest = core_migrate_format_1(model, "forest"),
    mixture = migrate_mixture(model),
    ot = ,
    tdm = {
      model$stored <- migrate_block(model$stored, "matching")
      if (!is.null(model$mixture)) model$mixture <- migrate_mixture(model$mixture)
      model
    }
  )
}

migrate_mixture <- function(model) {
  names(model)[names(model) == "panels"] <- "groups"
  model$ensembles <- lapply(model$ensembles, function(own) {
    list(mixtures = core_migrate_format_1(own$banks, "mixture"), weights = own$weights)
  })
  model
}

migrate_block <- function(bytes, kind) {
  core_migrate_format_1(list(bytes), kind)[[1]]
}

# The stored model of a checked synthesizer.
synthesizer_model <- function(synthesizer) {
  model <- synthesizer$model
  if (synthesizer$format == 1) migrate_block(model, "synthesizer") else model
}
