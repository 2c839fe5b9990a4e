# Runs a method: once, or for many imputations, here or on the workers of the user's plan().

# Everything that the imputations share. `gate` comes from new_gate().
new_job <- function(method, table, settings, gate, run, m, call) {
  if (run$draws) table <- without_synthetic_rows(table)
  check_honoured(method, table, run$draws, call)
  if (m > 1) {
    # Each fill is held twice: as the method gave it, and decoded.
    bytes <- 16 * m * sum(is.na(table$values))
    check_memory(bytes, paste("Keeping", m, "imputations"), "Lower `m`.", call)
  }
  if (!is.null(method$check)) method$check(table, settings, run$draws, call)
  list(
    method = method, table = table, gate = gate,
    settings = tune_settings(method, table, settings, run),
    gate_settings = if (!is.null(gate)) {
      tune_settings(method, first_table(table, gate), settings, branch_run(run, seed_keys$gate))
    }
  )
}

# Synthetic rows are not evidence, and draws that learned from them would be too sure. Only rows
# without gaps go, so the fills still match the table.
without_synthetic_rows <- function(table) {
  if (is.null(table$synthetic)) {
    return(table)
  }
  real <- table_rows(table, !table$synthetic | !stats::complete.cases(table$values))
  if (all(colSums(!is.na(real$values)) > 0)) real else table
}

tune_settings <- function(method, table, settings, run) {
  if (is.null(method$tune)) {
    return(settings)
  }
  method$tune(table, settings, branch_run(run, seed_keys$tuning))
}

# Imputation i depends on its seed alone, so the result is the same however they are spread.
fit_imputations <- function(job, run, m) {
  seeds <- derive_seeds(run$seed, seq_len(m))
  if (m == 1 || plan_workers() == 1) {
    return(fit_seeds(seeds, job, run))
  }
  # Each group carries a copy of the table, and a worker that dies takes its current group along.
  count <- min(m, 4 * plan_workers())
  groups <- unname(split(seeds, sort(rep_len(seq_len(count), m))))
  results <- map_on_plan(groups, fit_seeds, run, job = job, label = "Imputing")
  lost <- vapply(results, is_lost, NA)
  if (any(lost)) {
    cli::cli_warn(c(
      "Workers died, so {sum(lengths(groups[lost]))} of the {m} imputations ran in this process.",
      i = "The result is the same. Check the workers' memory, and set {.fn future::plan} again."
    ), class = "infill_warning")
    results[lost] <- lapply(groups[lost], fit_seeds, job, run)
  }
  unlist(results, recursive = FALSE)
}

fit_seeds <- function(seeds, job, run) {
  if (run$draws && is.null(job$gate) && !is.null(job$method$fit_each)) {
    return(job$method$fit_each(job$table, job$settings, run, seeds))
  }
  map_with_progress(seeds, "Imputing", run, function(seed, run) {
    run$seed <- seed
    if (is.null(job$gate)) job$method$fit(job$table, job$settings, run) else fit_gated(job, run)
  })
}

# lapply() of `task(item, run)` under one progress bar, in place of a bar for each item.
map_with_progress <- function(items, label, run, task) {
  if (length(items) == 1) {
    return(list(task(items[[1]], run)))
  }
  report <- with_progress(run, label)$report
  run$progress <- FALSE
  lapply(seq_along(items), function(index) {
    if (!is.null(report)) report((index - 1) / length(items))
    task(items[[index]], run)
  })
}
