# A complete table with a column of each kind, all depending on `x`.
chained_example <- function(rows = 300, seed = 1) {
  withr::local_seed(seed)
  x <- stats::rnorm(rows)
  noisy <- function() 2 * x + stats::rlogis(rows)
  data.frame(
    x = x, y = x + stats::rnorm(rows, sd = 0.5), z = stats::rnorm(rows),
    binary = factor(noisy() > 0, labels = c("no", "yes")),
    nominal = factor(cut(noisy(), c(-Inf, -1, 1, Inf), c("b", "a", "c")), c("a", "b", "c")),
    # The order of the levels is not the alphabet's.
    ordinal = ordered(cut(noisy(), c(-Inf, -2, 0, 2, Inf), c("none", "low", "mid", "high")))
  )
}

with_random_gaps <- function(data, share = 0.2, seed = 2, columns = names(data)) {
  withr::local_seed(seed)
  for (name in columns) data[[name]][stats::runif(nrow(data)) < share] <- NA
  data
}

quiet_mice <- function(data, m = 2, ..., seed = 1) {
  withr::local_preserve_seed()
  fast_mice(data, m = m, ..., printFlag = FALSE, seed = seed)
}

# mice::complete(), so that most tests run without mice.
mids_table <- function(imp, i = 1) {
  data <- imp$data
  for (name in names(data)[colSums(imp$where) > 0]) {
    data[[name]][imp$where[, name]] <- imp$imp[[name]][[i]]
  }
  data
}

# The fitted values or probabilities of the core's regression of one column on all the others.
core_fitted <- function(data, target, method) {
  values <- vapply(data, function(x) as.double(x) - is.factor(x), numeric(nrow(data)))
  table <- new_table(values, vapply(data, nlevels, 0L))
  column <- match(target, names(data))
  options <- equation_defaults
  options[c("draw", "prior", "tolerance")] <- list(FALSE, 30, 1e-7)
  run <- new_run(seed = 1, threads = 1)
  run$probabilities <- TRUE
  system <- utils::modifyList(system_defaults, list(threshold = Inf))
  model <- core_fit_chained(table, list(
    equations = list(new_equation(column, method, NULL, options)),
    system = system, sweeps = 1, seeds = 1
  ), run)$models[[1]]
  table$values[, column] <- NA
  fills <- core_replay_chained(model, table, list(sweeps = 1), run)
  if (is.factor(data[[target]])) t(fills$probabilities[[column]]) else fills$values[[column]]
}
