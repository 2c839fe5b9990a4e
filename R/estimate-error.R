# Estimates the error of a fit's fills: hides observed cells, fits again and compares. The method
# starts from the user's settings, since tuned ones have seen the hidden cells.

error_folds <- 20 # each refit hides one cell in this many
error_cells_wanted <- 500 # in each column
error_max_rows <- 50000
error_max_work <- 1e6 # cells in all refits together, though there is always one refit

# `errors` has a row for each modelled column; `refits` and `rows` say how they were measured.
estimate_errors <- function(fit, run, call) {
  schema <- fit$schema
  method <- fit_method(fit, call)
  run <- branch_run(run, seed_keys$error_estimate)
  table <- training_sample(training_table(fit, call), error_max_rows, run$seed)
  refits <- count_refits(table)
  gate <- new_gate(fit)
  sums <- map_with_progress(seq_len(refits), "Estimating errors", run, function(fold, run) {
    held <- hold_out_fold(table, fold, error_folds, run$seed)
    run <- branch_run(run, -fold)
    job <- new_job(method, held$table, fit$given_settings, gate, run, 1, call)
    fills <- fit_imputations(job, run, 1)[[1]]$fills
    check_fills(fills, table, fit$method, call)
    error_sums(schema, held, Map(`[`, fills$values, held$positions), fit$draws)
  })
  sums <- Reduce(`+`, sums)
  cells <- sums["cells", ]
  in_units <- function(total) {
    mean <- ifelse(cells > 0, total / cells, NA)
    ifelse(table$levels > 0, mean, sqrt(mean) * schema$scale)
  }
  errors <- data.frame(
    error = in_units(sums["fit", ]), baseline = in_units(sums["baseline", ]),
    checked = as.integer(cells), row.names = NULL
  )
  list(errors = errors, refits = refits, rows = nrow(table$values))
}

count_refits <- function(table) {
  observed <- colSums(!is.na(table$values) & is_real(table))
  wanted <- ceiling(error_cells_wanted * error_folds / min(observed))
  max(1, min(wanted, error_folds, floor(error_max_work / length(table$values))))
}

# For each column: the number of hidden cells, and the summed loss of the fills and of the mean or
# mode; for draws, that expected of a random observed value.
# The loss is the squared encoded error, or 1 for a wrong category.
error_sums <- function(schema, held, fills, draws) {
  vapply(seq_along(fills), function(index) {
    truth <- held$truth[[index]]
    rest <- held$table$values[, index]
    if (held$table$levels[index] > 0) {
      counts <- tabulate(rest + 1, held$table$levels[index])
      right <- if (draws) counts[truth + 1] / sum(counts) else which.max(counts) == truth + 1
      return(c(length(truth), sum(fills[[index]] != truth), sum(1 - right)))
    }
    # Score what the user would get, after rounding and range limits.
    decoded <- decode_values(schema, index, fills[[index]], draws)
    filled <- (decoded - schema$centre[index]) / schema$scale[index]
    centre <- mean(rest, na.rm = TRUE)
    spread <- if (draws) mean((rest - centre)^2, na.rm = TRUE) else 0
    c(length(truth), sum((filled - truth)^2), sum((centre - truth)^2 + spread))
  }, c(cells = 0, fit = 0, baseline = 0))
}
