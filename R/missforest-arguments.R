# fast_missforest()'s arguments, checked and turned into the settings of each column's forest.

missforest_limits <- list(
  subsample = 0.632, # missForest's share of rows for a tree without replacement
  weight_ratio = 1e12, # raising it lets squared class weights leave single precision
  draws = 1e7 # raising it lets `sampsize` take more memory than the table
)

check_column_list <- function(x, width, arg = caller_arg(x), call = caller_env()) {
  if (!is.null(x) && !(is.list(x) && length(x) == width)) {
    abort_argument(arg, paste("a list with an entry for each of the", width, "columns"), x, call)
  }
  x
}

check_nodesize <- function(nodesize, call = caller_env()) {
  nodesize <- nodesize %||% c(5, 1)
  if (!is.numeric(nodesize) || length(nodesize) != 2) {
    abort_argument("nodesize", "two numbers, for numeric and categorical columns", nodesize, call)
  }
  vapply(nodesize, check_number, 0, min = 1, arg = "nodesize", call = call)
}

missforest_visits <- function(input, arguments, call) {
  counts <- lengths(input$gaps)
  order <- order(counts)
  if (arguments$decreasing) order <- rev(order)
  lapply(order[counts[order] > 0], missforest_visit, input, arguments, call)
}

missforest_visit <- function(index, input, arguments, call) {
  column <- describe_target(index, input, call)
  entry <- function(arg) arguments[[arg]][[input$modelled[index]]]
  categorical <- !input$numeric[index]
  weights <- if (categorical) by_level(entry("classwt"), column$levels, "classwt", column)
  cutoffs <- if (categorical) by_level(entry("cutoff"), column$levels, "cutoff", column)
  if (any(cutoffs == 0)) column$refuse("cutoff", "numbers above 0", 0)
  if (any(weights > 0 & weights < max(weights, 0) / missforest_limits$weight_ratio)) {
    column$refuse("classwt", "weights that are 0 or within a factor of 1e12 of each other", weights)
  }
  sampling <- read_sampling(entry("strata"), entry("sampsize"), arguments$replace, column)
  nodesize <- arguments$nodesize[1 + categorical]
  by_leaf <- arguments$backend == "ranger"
  settings <- forest_settings(
    trees = arguments$ntree, mtry = arguments$mtry,
    min_leaf = if (by_leaf) nodesize else 1, min_split = if (by_leaf) 0 else nodesize + 1,
    max_leaves = arguments$maxnodes %||% .Machine$integer.max, vote = is.null(cutoffs),
    replace = arguments$replace, strata = sampling$strata, draws = sampling$draws,
    class_weights = as.double(weights)
  )
  c(settings, list(column = index, cutoffs = as.double(cutoffs)))
}

# What the checks of one column's entries need. `refuse` gives their errors.
describe_target <- function(index, input, call) {
  position <- input$modelled[index]
  codes <- input$table$values[, index]
  list(
    codes = codes,
    observed = !is.na(codes),
    levels = name_levels(input$columns[[position]], input$codecs[[index]]$categories),
    refuse = function(arg, rule, value) {
      rule <- paste(rule, "for column", quote_text(input$labels[position]))
      abort_argument(paste0(arg, "[[", position, "]]"), rule, value, call)
    }
  )
}

# The names of all the levels of `x`, and the positions among them of those that are in use.
name_levels <- function(x, categories) {
  if (is.factor(x)) {
    return(list(names = levels(x), used = categories))
  }
  list(names = as.character(categories), used = seq_along(categories))
}

# A number for each level in use, from numbers for all levels, for those in use, or by name.
by_level <- function(values, levels, arg, column) {
  if (is.null(values)) {
    return(NULL)
  }
  places <- match(levels$names[levels$used], names(values))
  if (anyNA(places) && length(values) == length(levels$names)) places <- levels$used
  if (anyNA(places) && length(values) == length(levels$used)) places <- seq_along(values)
  valid <- is.numeric(values) && !anyNA(places) && all(is.finite(values) & values >= 0)
  if (!valid || all(values[places] == 0)) {
    rule <- paste(length(levels$names), "numbers of at least 0, one for each level and not all 0,")
    column$refuse(arg, rule, values)
  }
  as.double(values[places])
}

# `strata` by row, from 0, and the `draws` from each stratum.
read_sampling <- function(strata, sampsize, replace, column) {
  groups <- if (!is.null(strata)) {
    read_strata(strata, column)
  } else if (length(sampsize) > 1 && length(column$levels$used) > 0) {
    column[c("codes", "levels")]
  }
  sizes <- if (is.null(groups)) sum(column$observed) else tabulate(groups$codes + 1)
  draws <- if (is.null(sampsize)) {
    if (replace) sizes else missforest_limits$subsample * sizes
  } else if (length(sampsize) > 1 && !is.null(groups)) {
    by_level(sampsize, groups$levels, "sampsize", column)
  } else if (is_number(sampsize) && sampsize >= 1) {
    sampsize * sizes / sum(sizes)
  } else {
    column$refuse("sampsize", "a number of at least 1, or one for each stratum,", sampsize)
  }
  most <- max(missforest_limits$draws, sum(sizes))
  if (sum(draws) > most) column$refuse("sampsize", paste("at most", format_count(most)), sum(draws))
  codes <- as.integer(groups$codes)
  list(strata = replace(codes, is.na(codes), 0L), draws = as.integer(ceiling(draws)))
}

read_strata <- function(strata, column) {
  observed <- column$observed
  known <- if (length(strata) == length(observed)) strata[observed] else strata
  if (!is.atomic(known) || length(known) != sum(observed) || anyNA(known)) {
    column$refuse("strata", "a vector with a stratum for each observed row", strata)
  }
  cells <- missforest_column_cells(known)
  categories <- sorted_distinct(cells)
  codes <- rep(NA, length(observed))
  codes[observed] <- match(cells, categories) - 1
  list(codes = codes, levels = name_levels(known, categories))
}
