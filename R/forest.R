# The settings of one forest. src/core/tree/grower.h and forest.h say what each one does.
forest_settings <- function(trees, mtry, min_leaf = 1, min_split = 0, cp = 0,
                            max_leaves = .Machine$integer.max, vote = FALSE, replace = TRUE,
                            strata = integer(), draws = integer(), out_of_bag = TRUE,
                            row_weights = double(), class_weights = double()) {
  as.list(environment())
}

# Grows a forest for the last column of an encoded table from the others, which must be complete,
# and predicts every row: out of bag where the target is observed. The result has a column for each
# row of the table, holding the mean or the share of each class.
forest_predictions <- function(table, run, trees = 100,
                               mtry = max(floor(sqrt(ncol(table$values) - 1)), 1), ...) {
  core_forest_predictions(table, forest_settings(trees, mtry, ...), run)
}
