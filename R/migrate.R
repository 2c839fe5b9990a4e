# Fits of earlier formats, as the current code needs them. A saved fit itself never changes.
#
# Format 1 differs in three ways:
# * its schema has no support;
# * its chains' traces name their columns in `series` (see read_chain_trace());
# * the draws of some methods came from models that no longer exist.

oldest_fit_format <- 1L
redrawn_since_format_1 <- c("auto", "mixture", "tdm")

# A checked fit with what it lacks for new draws. The result is for use within one call: it no
# longer matches its checksum.
migrate_fit <- function(fit, call = caller_env()) {
  if (fit$format == fit_format || !fit$draws) {
    return(fit)
  }
  check_checksum(fit[["data"]], fit$data_checksum, call)
  # Format 1 stored a side that was not given as an infinite bound.
  bounds <- lapply(fit$schema[c("lower", "upper")], function(x) replace(x, is.infinite(x), NA))
  fit$schema$support <- infer_support(fit$schema, table_columns(fit$data), bounds)
  defaults <- find_method(fit$method, call)$settings(call = call)
  added <- setdiff(names(defaults), names(fit$given_settings))
  fit$given_settings[added] <- defaults[added]
  fit
}

has_lost_models <- function(fit) {
  fit$format == 1 && fit$draws && fit$method %in% redrawn_since_format_1
}

# The tuned `settings` of a migrated fit and its `imputation` number `i`, as infill() would make
# them now from the same table, settings and seed.
refit_imputation <- function(fit, i, run, call) {
  cli::cli_inform(c(
    "This fit has format {fit$format}, whose models for draws this version cannot read. The model of
     imputation {i} is fitted again from the stored table.",
    i = "Its stored imputations are unchanged. To avoid a refit in each call, fit the table again."
  ), class = "infill_message")
  run$seed <- fit$seed
  table <- encode_table(fit$schema, table_columns(fit$data))
  gate <- rule_gate(fit$rules, fit$schema)
  job <- new_job(find_method(fit$method, call), table, fit$given_settings, gate, run, 1, call)
  list(settings = job$settings, imputation = fit_seeds(derive_seeds(run$seed, i), job, run)[[1]])
}
