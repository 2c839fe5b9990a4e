# Which method each block of fast_mice() gets, and the order of the visits.

# The core's method for each native one.
native_methods <- c(
  pmm = "pmm", norm = "norm", norm.nob = "norm.nob", norm.boot = "norm.boot",
  norm.predict = "norm.predict", mean = "mean", sample = "sample",
  logreg = "ordinal", polyreg = "multinomial", polr = "ordinal", cart = "cart", rf = "rf"
)

is_passive <- function(method) {
  startsWith(method, "~")
}

# Positions in `defaultMethod`: numeric, binary, nominal, ordinal.
column_kinds <- function(levels, ordered) {
  1L + (levels >= 2) + (levels > 2) * (1L + ordered)
}

cells_by_block <- function(setup) {
  counts <- rlang::set_names(lengths(setup$fill_rows), names(setup$data))
  vapply(setup$blocks, function(targets) sum(counts[targets]), 0)
}

choose_methods <- function(setup, method, defaults, call) {
  blocks <- setup$blocks
  if (is.null(method)) {
    if (!is.character(defaults) || !length(defaults) %in% 1:4 || anyNA(defaults)) {
      abort_argument("defaultMethod", "four method names", defaults, call)
    }
    kinds <- column_kinds(setup$table$levels, setup$table$ordered)
    names(kinds) <- names(setup$data)
    method <- vapply(blocks, function(targets) {
      kind <- unique(kinds[targets])
      defaults[if (length(kind) == 1) kind else 1]
    }, "")
    # As in mice, the later kinds need no default unless the table has gaps in one.
    method[is.na(method) & cells_by_block(setup) == 0] <- ""
    if (anyNA(method)) abort_argument("defaultMethod", "four method names", defaults, call)
  } else {
    method <- check_method(method, names(blocks), call)
  }
  setup$functions <- find_foreign_methods(method, setup$caller, call)
  method[cells_by_block(setup) == 0] <- ""
  setup$method <- method
  for (block in names(blocks)[method %in% names(native_methods)]) {
    for (column in match(blocks[[block]], names(setup$data))) {
      setup <- fit_column_to_method(setup, column, method[[block]], call)
    }
  }
  setup
}

check_method <- function(method, blocks, call) {
  if (is.list(method)) method <- unlist(method)
  if (!is.character(method) || anyNA(method)) {
    abort_argument("method", "a character vector without NA", method, call)
  }
  if (length(method) == 1 && length(blocks) > 1 && is_passive(method)) {
    abort_argument("method", "given block by block if it is passive", unname(method), call)
  }
  method <- for_each_name(method, blocks, "method", "blocks", call)
  method[] <- sub("^\\s+~", "~", method)
  method
}

# The function `mice.impute.<method>` of each method that is not native.
find_foreign_methods <- function(method, caller, call) {
  foreign <- unique(method[!method %in% c("", names(native_methods)) & !is_passive(method)])
  lapply(rlang::set_names(foreign), function(name) {
    full_name <- paste0("mice.impute.", name)
    found <- get0(full_name, caller, mode = "function") %||%
      get0(full_name, topenv(), mode = "function") %||%
      if (requireNamespace("mice", quietly = TRUE)) get0(full_name, asNamespace("mice"))
    found %||% cli::cli_abort(c(
      "{.arg method} must be native or have a function {.code {full_name}}, and {.val {name}} for
       {.val {names(method)[method == name][1]}} is neither.",
      i = "The native methods are {.val {names(native_methods)}}. Most others need package mice."
    ), call = call)
  })
}

# Refuses a native method that cannot model the column. For `logreg`, 0 and 1 become categories.
fit_column_to_method <- function(setup, column, method, call) {
  general <- method %in% c("pmm", "sample", "cart", "rf")
  if (general || !is.na(setup$left_out[column]) || length(setup$fill_rows[[column]]) == 0) {
    return(setup)
  }
  levels <- setup$table$levels[column]
  if (method == "logreg" && levels == 0 && all(setup$table$values[, column] %in% c(0, 1, NA))) {
    setup$codecs[[column]]$categories <- as.vector(0:1, setup$codecs[[column]]$storage)
    setup$table$levels[column] <- 2L
    return(setup)
  }
  check_method_fits(method, levels, names(setup$data)[column], call)
  setup
}

check_method_fits <- function(method, levels, name, call) {
  needs <- switch(method,
    logreg = if (!levels %in% 1:2) "two categories",
    polyreg = ,
    polr = if (levels == 0) "categories",
    if (levels > 0) "numbers"
  )
  if (!is.null(needs)) {
    cli::cli_abort(c(
      "Method {.val {method}} needs {needs}, and column {.val {name}} holds
       {if (levels == 0) 'numbers' else paste(levels, 'categories')}.",
      i = 'Convert the column, or choose another {.arg method}: "pmm" and "cart" fit any column.'
    ), call = call)
  }
}

choose_visits <- function(setup, visits, call) {
  blocks <- names(setup$blocks)
  if (is.null(visits)) {
    setup$visits <- passive_last(setup)
  } else if (rlang::is_string(visits) && !visits %in% blocks) {
    keywords <- c("roman", "arabic", "monotone", "revmonotone")
    keyword <- match_keyword(visits, keywords, "visitSequence", call)
    cells <- cells_by_block(setup)
    ordered <- blocks[if (keyword %in% c("roman", "arabic")) cells > 0 else order(cells)]
    setup$visits <- if (keyword %in% c("arabic", "revmonotone")) rev(ordered) else ordered
    if (keyword == "monotone" && setup$maxit == 1) setup <- predict_from_earlier(setup)
  } else {
    names <- names(setup$data)
    if (is.numeric(visits)) {
      check_known(visits, seq_along(names), "visitSequence", "column numbers", call)
      visits <- names[visits]
    }
    check_known(visits, c(blocks, names), "visitSequence", "blocks", call)
    setup$visits <- as.character(visits[visits %in% blocks])
  }
  setup
}

# mice moves passive blocks to the end from version 3.18. Before that they stay in place here too,
# unless one would then be made from values that change after it.
passive_last <- function(setup) {
  blocks <- as.character(names(setup$blocks))
  passive <- is_passive(setup$method)
  is_early <- function(position) {
    later <- setup$blocks[seq_along(blocks) > position & setup$method != ""]
    any(passive_variables(setup$method[[position]]) %in% unlist(later))
  }
  if (any(passive) && (mice_version() >= "3.18" || any(vapply(which(passive), is_early, NA)))) {
    blocks <- blocks[order(passive)]
  }
  blocks
}

# Text that does not parse is reported when the visit is scheduled.
passive_variables <- function(method) {
  tryCatch(all.vars(str2lang(method)), error = function(error) NULL)
}

# One sweep over a monotone pattern needs only the columns that were visited before.
predict_from_earlier <- function(setup) {
  for (position in seq_along(setup$visits)) {
    pending <- unlist(setup$blocks[setup$visits[position:length(setup$visits)]])
    setup$predictors[setup$visits[position], colnames(setup$predictors) %in% pending] <- 0
  }
  setup
}

# The blocks that a sweep imputes, in order, without the columns that cannot be modelled.
active_blocks <- function(setup) {
  blocks <- setup$blocks[setup$visits[setup$method[setup$visits] != ""]]
  if (length(setup$unusable) > 0) lapply(blocks, setdiff, setup$unusable) else blocks
}
