# Multiple imputers by name, each a function of a table and `m` that gives the completed tables.
# They take their seeds from R's stream, and their threads from the script's `options`.

from_mids <- function(imp) {
  lapply(seq_len(imp$m), function(i) {
    data <- imp$data
    for (name in names(data)[imp$nmis > 0]) data[[name]][imp$where[, name]] <- imp$imp[[name]][[i]]
    data
  })
}

by_mice <- function(...) {
  function(data, m) from_mids(mice::mice(data, m, printFlag = FALSE, ...))
}

by_fast_mice <- function(...) {
  function(data, m) {
    from_mids(infill::fast_mice(data, m, printFlag = FALSE, threads = options$threads, ...))
  }
}

by_infill <- function(method, ...) {
  function(data, m) {
    fit <- infill::infill(data, method, m = m, draws = TRUE, threads = options$threads, ...)
    lapply(seq_len(m), infill::completed, fit = fit)
  }
}

normal_methods <- c("norm", "logreg", "polyreg", "polr")
imputers <- list(
  complete_cases = function(data, m) list(stats::na.omit(data)),
  # mice at its defaults: pmm for numbers, and its regressions for factors.
  mice_pmm = by_mice(),
  mice_cart = by_mice(method = "cart"),
  mice_rf = by_mice(method = "rf"),
  fast_mice = by_fast_mice(),
  fast_mice_norm = by_fast_mice(defaultMethod = normal_methods),
  fast_mice_cart = by_fast_mice(method = "cart"),
  fast_mice_rf = by_fast_mice(method = "rf")
)

# A name in `imputers`, or else a method of infill(). Warnings would repeat in every replicate.
find_imputer <- function(name) {
  impute <- imputers[[name]] %||% by_infill(name)
  function(data, m) suppressWarnings(impute(data, m))
}
