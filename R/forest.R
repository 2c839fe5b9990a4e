# The settings of one forest. src/core/tree/grower.h and forest.h say what each one does.
forest_settings <- function(trees, mtry, min_leaf = 1, min_split = 0,
                            max_leaves = .Machine$integer.max, vote = FALSE, replace = TRUE,
                            strata = integer(), draws = integer(), class_weights = double()) {
  as.list(environment())
}
