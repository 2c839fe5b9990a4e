# Runs the chains of fast_mice(), and reports on them.

# `imp`, `means`, `variances` and `events`.
run_mice_chains <- function(setup, visits, starts, run) {
  names <- names(setup$data)
  imputed <- names %in% unlist(active_blocks(setup))
  host <- new_host(setup, visits$tasks)
  # A column with nothing observed has no value to start from.
  for (column in which(imputed & setup$empty & lengths(starts) == 0)) {
    cells <- length(setup$fill_rows[[column]])
    levels <- setup$table$levels[column]
    starts[[column]] <- if (levels > 0) sample.int(levels, cells, TRUE) - 1 else stats::rnorm(cells)
  }
  starts[!imputed] <- list(NULL)
  if (setup$print && setup$maxit > 0) cat("\n iter imp variable")
  result <- core_sample_equations(setup$table, list(
    equations = if (setup$maxit > 0) visits$equations else list(), system = visits$system,
    fill_rows = setup$fill_rows, usable_rows = which(!setup$ignore),
    started = which(imputed), starts = starts,
    seeds = derive_seeds(run$seed, seq_len(setup$m)), sweeps = setup$maxit,
    host = function(...) run_host_task(host, ...),
    swept = function(sweep) if (setup$print) print_sweep(setup, sweep)
  ), run)
  if (setup$print && setup$maxit > 0) cat("\n")

  shape <- c(length(names), setup$maxit, setup$m)
  # A factor's chain is traced by its codes, which start at 1.
  first_code <- vapply(setup$data, is_text, NA)
  list(
    imp = decode_imp(setup, lapply(result$fills, .subset2, "values"), imputed),
    means = array(result$means + first_code, shape), variances = array(result$variances, shape),
    events = rbind(
      setup$events,
      mice_events(names[unique(result$collinear)], "collinear"),
      mice_events(names[unique(result$screened)], "screened"),
      host$frame$loggedEvents
    )
  )
}

print_sweep <- function(setup, sweep) {
  visited <- paste0("  ", unlist(active_blocks(setup)), collapse = "")
  cat(paste0("\n  ", sweep, "   ", seq_len(setup$m), visited), sep = "")
}

# Rows for `loggedEvents`, or NULL.
mice_events <- function(columns, kind) {
  if (length(columns) > 0) {
    vctrs::new_data_frame(vctrs::df_list(it = 0, im = 0, dep = "", meth = kind, out = columns))
  }
}

warn_about_chains <- function(setup, chains, call) {
  lines <- c(setup$unfilled, describe_unfilled(setup, chains$imp))
  logged <- if (!is.null(chains$events)) paste("Number of logged events:", nrow(chains$events))
  if (length(lines) > 0) {
    warn_lines(not_all_filled, c(lines, logged), call)
  } else if (!is.null(logged)) {
    warning(logged, call. = FALSE)
  }
}

describe_unfilled <- function(setup, imp) {
  has_gaps <- function(name) any(vapply(imp[[name]], anyNA, NA))
  unlist(lapply(names(active_blocks(setup)), function(block) {
    lapply(Filter(has_gaps, setup$blocks[[block]]), function(name) {
      inputs <- setdiff(block_inputs(setup, block), name)
      gapped <- Filter(function(input) {
        has_gaps(input) || any(setup$gaps[, input] & !setup$where[, input])
      }, inputs)
      reason <- if (length(gapped) > 0) {
        paste("it is made from", toString(quote_text(gapped)), "where that is missing")
      } else {
        "its method had no row to learn from, or gave NA"
      }
      sprintf("Column %s keeps missing cells: %s.", quote_text(name), reason)
    })
  }))
}
