# Chained equations as the core reads them. src/core/chained/equation.h explains each field.

equation_methods <- c(
  "pmm", "norm", "norm.nob", "norm.boot", "norm.predict", "mean", "sample",
  "ordinal", "multinomial", "cart", "rf", "host"
)

# `predictors` holds column positions, or NULL for all the other columns.
new_equation <- function(column, method, predictors = NULL, options = equation_defaults) {
  method <- match(method, equation_methods)
  c(list(column = column, method = method, predictors = predictors), options)
}

equation_defaults <- list(
  task = 0L,
  ridge = 0, penalty = 0, eps = 0, quantify = TRUE,
  prior = 1.5, draw = TRUE, tolerance = 0.05,
  donors = 5L, matchtype = 1L, barred = numeric(),
  trees = 10L, mtry = 0L, min_leaf = 1, min_split = 0, cp = 0
)

# When a regression has too many predictors, and when two columns are aliases.
system_defaults <- list(
  threshold = 0.999, crowded = 1, roomy = 0.5, most_predictors = 500L, most_features = 2500L
)
