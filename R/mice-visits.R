# One sweep of fast_mice() as the core's equations. A visit that runs in R is an equation with the
# method "host", and an entry in `tasks` (see R/mice-host.R).

schedule_visits <- function(setup, call) {
  options <- native_options(setup$dots, call)
  blocks <- active_blocks(setup)
  visits <- unlist(lapply(seq_along(blocks), function(position) {
    block_visits(setup, names(blocks)[position], blocks[[position]], options, call)
  }), recursive = FALSE)
  on_host <- vapply(visits, function(visit) !is.null(visit[["run"]]), NA)
  equations <- as.list(visits)
  equations[on_host] <- lapply(seq_len(sum(on_host)), function(task) {
    equation <- new_equation(1L, "host", integer())
    equation$task <- task
    equation
  })
  system <- system_defaults
  system$threshold <- collinear_threshold(setup$dots, call)
  list(equations = equations, tasks = visits[on_host], system = system)
}

block_visits <- function(setup, block, targets, options, call) {
  method <- setup$method[[block]]
  columns <- match(targets, names(setup$data))
  task <- function(run, ...) list(run = run, block = block, method = method, call = call, ...)
  if (is_passive(method)) {
    code <- passive_code(method, block, targets, setup, call)
    return(list(task(run_passive, column = columns, code = code)))
  }
  impute <- setup$functions[[method]]
  if ("format" %in% names(formals(impute %||% identity))) {
    return(list(task(run_multivariate, columns = columns, impute = impute)))
  }
  arguments <- block_arguments(setup, block, call)
  if (length(arguments) > length(setup$dots)) options <- native_options(arguments, call)
  plain <- setup$calltype[[block]] == "pred" ||
    !is.null(plain_terms(setup$formulas[[block]][[3]], names(setup$data)))

  unlist(lapply(columns[lengths(setup$fill_rows[columns]) > 0], function(column) {
    visit <- if (!is.null(impute)) {
      task(run_foreign, column = column, impute = impute, arguments = arguments)
    } else if (plain) {
      predictors <- native_predictors(setup, block, column, options)
      native_equation(setup, column, method, predictors, options)
    } else {
      equation <- native_equation(setup, column, method, NULL, options)
      task(run_on_design, column = column, equation = equation)
    }
    post <- setup$post[[column]]
    if (post == "") {
      return(list(visit))
    }
    code <- parse_code(post, "post", names(setup$data)[column], call)
    list(visit, task(run_post, column = column, code = code))
  }), recursive = FALSE)
}

block_arguments <- function(setup, block, call) {
  own <- setup$blots[[block]]
  twice <- names(own)[names(own) %in% names(setup$dots)]
  if (length(twice) > 0) {
    cli::cli_abort(
      "{.arg {twice[1]}} must be given in {.arg blots} for {.val {block}} or in {.arg ...}, not in
       both.",
      call = call
    )
  }
  c(own, setup$dots)
}

parse_code <- function(text, arg, name, call) {
  tryCatch(str2expression(text), error = function(error) {
    cli::cli_abort("{.arg {arg}} for {.val {name}} must be R code.", parent = error, call = call)
  })
}

# The one term of a passive formula.
passive_code <- function(method, block, targets, setup, call) {
  formula <- eval(parse_code(method, "method", block, call)[[1]], setup$caller)
  terms <- as.list(attr(stats::terms(formula), "variables"))[-1]
  if (length(terms) != 1 || length(targets) != 1) {
    cli::cli_abort(c(
      "The passive {.arg method} for {.val {block}} must derive one column from one term, not
       {.val {method}}.",
      i = "Wrap arithmetic in {.fn I}."
    ), call = call)
  }
  terms[[1]]
}

# Positions, or NULL for all the other columns.
native_predictors <- function(setup, block, column, options) {
  used <- names(setup$data) %in% block_inputs(setup, block)
  used[column] <- FALSE
  if (options$maxcor < 1 && any(used)) {
    values <- setup$table$values[!setup$ignore, , drop = FALSE]
    correlations <- suppressWarnings(stats::cor(values, values[, column], "pairwise.complete.obs"))
    used[which(abs(correlations) >= options$maxcor)] <- FALSE
  }
  if (sum(used) < length(used) - 1) which(used)
}

native_equation <- function(setup, column, method, predictors, options) {
  own <- options$equation
  levels <- setup$table$levels[column]
  if (method == "cart") own[names(options$cart)] <- options$cart
  if (method == "rf") {
    own[names(options$rf)] <- options$rf
    own$min_split <- options$node_size %||% if (levels == 0) 5 else 1
  }
  if (method == "pmm" && (length(options$exclude) > 0 || options$trim > 1)) {
    own$barred <- barred_values(setup, column, options)
  }
  core_method <- if (method == "polyreg" && levels <= 2) "ordinal" else native_methods[[method]]
  new_equation(column, core_method, predictors, own)
}

barred_values <- function(setup, column, options) {
  values <- setup$table$values[, column]
  levels <- setup$table$levels[column]
  rare <- if (levels > 0) which(tabulate(values[!setup$ignore] + 1, levels) < options$trim) - 1
  c(unique(values[setup$data[[column]] %in% options$exclude & !is.na(values)]), rare)
}

# The options of the native methods, checked, from a list named as in mice.
native_options <- function(given, call) {
  read <- function(name, default, check, ...) {
    if (is.null(given[[name]])) default else check(given[[name]], ..., arg = name, call = call)
  }
  equation <- equation_defaults
  equation$donors <- read("donors", 5L, check_count)
  equation$matchtype <- read("matchtype", 1L, check_count, min = 0, max = 2)
  equation$quantify <- read("quantify", TRUE, check_flag)
  equation$eps <- read("eps", 0, check_number, max = 1)
  ridge <- read("ridge", 1e-5, check_number)
  if (read("ls.meth", "qr", check_choice, c("qr", "ridge", "svd")) == "ridge") {
    equation$ridge <- ridge
  }
  bucket <- max(read("minbucket", 5, check_number), 1)
  list(
    equation = equation,
    exclude = given[["exclude"]],
    trim = read("trim", 1, check_number),
    maxcor = read("maxcor", 1, check_number, strict = TRUE),
    cart = list(
      min_leaf = bucket, min_split = read("minsplit", 3 * bucket, check_number),
      cp = read("cp", 1e-4, check_number)
    ),
    rf = list(
      trees = read("ntree", 10L, check_count), mtry = read("mtry", 0L, check_count),
      min_leaf = read("min.bucket", 1, check_count)
    ),
    node_size = read("min.node.size", read("nodesize", NULL, check_count), check_count)
  )
}

collinear_threshold <- function(dots, call) {
  wanted <- dots[["remove.collinear"]] %||% dots[["remove_collinear"]] %||% TRUE
  threshold <- dots[["threshold"]] %||% system_defaults$threshold
  threshold <- check_number(threshold, strict = TRUE, call = call)
  if (check_flag(wanted, "remove.collinear", call)) threshold else Inf
}
