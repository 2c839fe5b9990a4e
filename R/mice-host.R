# The visits of fast_mice() that run in R. Each takes a task and the fills of one chain, and gives
# a list with new fills, or NULL, for every column.

host_limits <- list(
  least_spread = 1e-4, # raising it standardises more predictors of a method that is not native
  eps = 1e-4 # mice's default; raising it drops predictors that are less dependent on the others
)

# `frame` is where users' code runs. It holds what mice's sampler would: `post` reads it, and mice's
# methods look in their callers for `state`, `loggedEvents` and `printFlag`.
new_host <- function(setup, tasks) {
  if (length(tasks) == 0) {
    return(NULL)
  }
  outer <- rlang::env(setup$caller)
  if (!exists("squeeze", outer)) delayedAssign("squeeze", mice::squeeze, assign.env = outer)
  frame <- rlang::env(
    outer,
    r = !setup$gaps, where = setup$where, ignore = setup$ignore, m = setup$m, maxit = setup$maxit,
    blocks = setup$blocks, method = setup$method, predictorMatrix = setup$predictors,
    printFlag = setup$print, state = list(log = FALSE), loggedEvents = NULL
  )
  list(setup = setup, tasks = tasks, frame = frame)
}

run_host_task <- function(host, number, chain, sweep, fills) {
  task <- host$tasks[[number]]
  frame <- host$frame
  frame$i <- chain
  frame$k <- frame$iteration <- sweep
  frame$h <- task$block
  frame$state[c("it", "im", "dep", "meth")] <- list(sweep, chain, task$block, task$method)
  task$run(task, host$setup, fills$values, frame)
}

# The data with a chain's fills in its gaps. `plain` turns text into factors, and dates and other
# classes into numbers, which is all that imputation methods expect.
current_data <- function(setup, fills, plain = FALSE) {
  columns <- table_columns(setup$data)
  for (column in which(lengths(setup$codecs) > 0)) {
    codec <- setup$codecs[[column]]
    x <- columns[[column]]
    rows <- setup$fill_rows[[column]]
    gap <- setup$gaps[rows, column]
    x <- fill_column(x, rows[gap], decode_cells(codec, fills[[column]][gap]))
    if (plain && !is.factor(x)) {
      x <- if (is.character(x)) factor(x, codec$categories) else mice_cells(x)
    }
    columns[[column]] <- x
  }
  restore_table(columns, setup$data)
}

# The result of a task that gave `values` for the marked ones of a column's cells.
task_fills <- function(task, setup, column, values, cells = TRUE, source = NULL) {
  source <- source %||% paste("Method", quote_text(task$method))
  numbers <- rep(NA_real_, length(setup$fill_rows[[column]]))
  wanted <- length(numbers[cells])
  if (NROW(values) != wanted) {
    cli::cli_abort(
      "{source} must give {wanted} value{?s} for column {.val {names(setup$data)[column]}}, not
       {NROW(values)}.",
      call = task$call
    )
  }
  numbers[cells] <- encode_mice_fills(setup, column, values, source, task$call)
  only_column(setup, column, numbers)
}

only_column <- function(setup, column, numbers) {
  replace(vector("list", ncol(setup$data)), column, list(numbers))
}

run_passive <- function(task, setup, fills, frame) {
  rows <- setup$fill_rows[[task$column]]
  # Outside the frame, whose `k` or `m` would hide the user's.
  values <- eval(task$code, vctrs::vec_slice(current_data(setup, fills), rows), parent.env(frame))
  task_fills(task, setup, task$column, if (NROW(values) == 1) rep(values, length(rows)) else values)
}

# The code may change the imputations of any column. It sees this chain's in every column of `imp`.
run_post <- function(task, setup, fills, frame) {
  imputed <- names(setup$data) %in% unlist(active_blocks(setup))
  before <- lapply(decode_imp(setup, list(fills), imputed), function(one) {
    imp_frame(rownames(one), rep(as.list(one), setup$m))
  })
  chain <- frame$i
  frame$imp <- before
  frame$data <- current_data(setup, fills)
  frame$j <- names(setup$data)[task$column]
  eval(task$code, frame)
  lapply(seq_along(before), function(column) {
    values <- frame$imp[[column]][[chain]]
    if (imputed[column] && !identical(values, before[[column]][[chain]])) {
      task_fills(task, setup, column, values, source = "`post`")[[column]]
    }
  })
}

# The arguments of a univariate method: `y`, `ry`, `x`, `wy` and `type`.
univariate_problem <- function(task, setup, fills) {
  data <- current_data(setup, fills, plain = TRUE)
  name <- names(data)[task$column]
  formula <- setup$formulas[[task$block]]
  by_matrix <- setup$calltype[[task$block]] == "pred"
  inputs <- setdiff(block_inputs(setup, task$block), name)
  terms <- if (by_matrix || !is.null(plain_terms(formula[[3]], names(data)))) {
    lapply(inputs, as.name)
  } else {
    c(formula[[3]], lapply(setdiff(formula_targets(formula), name), as.name))
  }
  if (by_matrix) data[inputs] <- Map(on_modest_scale, data[inputs], setup$data[inputs])
  model <- stats::as.formula(call("~", sum_of(terms)), environment(formula) %||% globalenv())
  if (!by_matrix) model <- without_columns(model, c(name, setup$set_aside))
  variables <- stats::model.frame(model, data, na.action = stats::na.pass)
  x <- stats::model.matrix(model, variables)
  term <- attr(x, "assign")
  x <- x[, term > 0, drop = FALSE]
  type <- if (by_matrix) setup$predictors[task$block, inputs][term] else rep(1L, ncol(x))
  whole <- rowSums(!is.finite(x)) == 0
  arguments <- list(
    y = data[[name]], ry = unname(whole & !setup$gaps[, name] & !setup$ignore), x = x,
    wy = unname(whole & setup$where[, name]), type = rlang::set_names(type, colnames(x))
  )
  structure(arguments, term = term[term > 0], variables = variables)
}

# Days or seconds since 1970 would make the matrices of many methods singular. So would numbers in
# tiny units, which mice never passes to a method. Others stay, since a method may rely on them.
on_modest_scale <- function(numbers, original) {
  spread <- if (is.numeric(numbers)) stats::sd(numbers, TRUE) else 0
  awkward <- inherits(original, c("Date", "POSIXct")) || spread < host_limits$least_spread
  if (isTRUE(awkward && spread > 0)) as.vector(scale(numbers)) else numbers
}

without_columns <- function(model, names) {
  for (name in intersect(names, all.vars(model))) model[[2]] <- call("-", model[[2]], as.name(name))
  model
}

# Methods written for mice expect predictors of full rank. A cluster column always stays.
drop_dependent <- function(problem, eps) {
  x <- problem$x[problem$ry, , drop = FALSE]
  if (eps == 0 || nrow(x) < 2 || ncol(x) == 0) {
    return(problem)
  }
  kept <- problem$type == -2
  varying <- which(!kept & colSums(x != rep(x[1, ], each = nrow(x))) > 0)
  if (length(varying) > 0) {
    decomposition <- qr(scale(x[, varying, drop = FALSE]), tol = sqrt(eps))
    kept[varying[decomposition$pivot[seq_len(decomposition$rank)]]] <- TRUE
  }
  problem$x <- problem$x[, kept, drop = FALSE]
  problem$type <- problem$type[kept]
  problem
}

run_foreign <- function(task, setup, fills, frame) {
  eps <- setup$dots[["eps"]] %||% host_limits$eps
  problem <- drop_dependent(univariate_problem(task, setup, fills), eps)
  cells <- problem$wy[setup$fill_rows[[task$column]]]
  values <- if (any(cells)) call_method(task, c(problem, task$arguments), frame)
  task_fills(task, setup, task$column, values, cells)
}

# The call holds names and not values, so that an error shows a short call to the right function.
call_method <- function(task, arguments, frame) {
  name <- paste0("mice.impute.", task$method)
  holders <- paste0(".argument", seq_along(arguments))
  values <- rlang::set_names(c(task$impute, arguments), c(name, holders))
  symbols <- rlang::set_names(lapply(holders, as.name), rlang::names2(arguments))
  eval(as.call(c(as.name(name), symbols)), list2env(values, frame))
}

run_multivariate <- function(task, setup, fills, frame) {
  data <- current_data(setup, fills, plain = TRUE)
  for (column in task$columns) data[[column]][setup$gaps[, column]] <- NA
  model <- if (setup$calltype[[task$block]] == "pred") {
    list(type = setup$predictors[task$block, ])
  } else {
    list(formula = setup$formulas[[task$block]])
  }
  imputed <- call_method(task, c(list(data = data), model, setup$dots), frame)
  result <- vector("list", ncol(data))
  for (column in task$columns[colSums(setup$gaps[, task$columns, drop = FALSE]) > 0]) {
    # The method fills the gaps, of which `where` may want only some.
    gaps <- which(setup$gaps[, column])
    position <- match(setup$fill_rows[[column]], gaps)
    values <- if (is.list(imputed)) imputed[[names(data)[column]]]
    if (NROW(values) == length(gaps)) values <- vctrs::vec_slice(values, position[!is.na(position)])
    result[[column]] <- task_fills(task, setup, column, values, !is.na(position))[[column]]
  }
  result
}

# The columns of the model matrix, and their level counts. With `factors`, the contrasts of a factor
# give way to its codes, so that a categorical model sees which levels decide its classes.
design_columns <- function(problem, factors) {
  x <- problem$x
  x[!is.finite(x)] <- NA
  levels <- integer(ncol(x))
  kept <- rep(TRUE, ncol(x))
  variables <- attr(problem, "variables")
  in_term <- attr(stats::terms(variables), "factors") > 0
  for (term in if (factors) unique(attr(problem, "term"))) {
    variable <- variables[in_term[, term]]
    contrasts <- which(attr(problem, "term") == term)
    if (length(variable) > 1 || nlevels(variable[[1]]) != length(contrasts) + 1) next
    x[, contrasts[1]] <- as.integer(variable[[1]]) - 1
    levels[contrasts[1]] <- nlevels(variable[[1]])
    kept[contrasts[-1]] <- FALSE
  }
  list(values = x[, kept, drop = FALSE], levels = levels[kept])
}

# A native method on the model matrix of a formula: one sweep of a chain with one equation.
run_on_design <- function(task, setup, fills, frame) {
  equation <- task$equation
  categorical <- equation_methods[equation$method] %in% c("ordinal", "multinomial")
  design <- design_columns(univariate_problem(task, setup, fills), factors = categorical)
  width <- ncol(design$values) + 1
  table <- new_table(
    cbind(setup$table$values[, task$column], design$values),
    levels = c(setup$table$levels[task$column], design$levels)
  )
  equation$column <- 1L
  system <- system_defaults
  system$threshold <- Inf
  run <- new_run(threads = 1, progress = FALSE)
  result <- core_sample_equations(table, list(
    equations = list(equation), system = system,
    fill_rows = c(setup$fill_rows[task$column], rep(list(integer()), width - 1)),
    usable_rows = which(!setup$ignore), started = integer(), starts = vector("list", width),
    seeds = run$seed, sweeps = 1, host = identity, swept = identity
  ), run)
  only_column(setup, task$column, result$fills[[1]]$values[[1]])
}
