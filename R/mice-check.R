# Checks of the arguments of fast_mice() that stand alone. Each gives the form that a mids holds.

check_known <- function(given, known, arg, what, call) {
  unknown <- unique(given[!given %in% known])
  if (length(unknown) > 0) {
    cli::cli_abort("{.arg {arg}} must name only {what}, not {.val {unknown}}.", call = call)
  }
}

# One value for all of `names`, or a value for each: by name if they are named, else in order.
for_each_name <- function(values, names, arg, what, call) {
  if (length(values) == 1) {
    return(rlang::set_names(rep(unname(values), length(names)), names))
  }
  if (length(values) != length(names)) {
    cli::cli_abort(
      "{.arg {arg}} must have a value for each of the {length(names)} {what}, not
       {length(values)}.",
      call = call
    )
  }
  if (!rlang::is_named(values)) {
    return(rlang::set_names(as.vector(values), names))
  }
  check_known(names(values), names, arg, what, call)
  lacking <- setdiff(names, names(values))
  if (length(lacking) > 0) {
    cli::cli_abort("{.arg {arg}} must have a value for {.val {lacking}}.", call = call)
  }
  values[names]
}

check_mice_data <- function(data, call) {
  if (length(checked_columns(data, call)) < 2) {
    cli::cli_abort("{.arg data} must have at least two columns, not 1.", call = call)
  }
  data <- as.data.frame(data)
  names <- names(data)
  bad <- names[duplicated(names) | is.na(names) | names == ""]
  if (length(bad) > 0) {
    cli::cli_abort(
      "{.arg data} must have a different name for each column, and {.val {bad[1]}} is repeated or
       blank.",
      call = call
    )
  }
  nested <- names[lengths(lapply(data, dim)) > 1]
  if (length(nested) > 0) {
    cli::cli_abort(c(
      "Column {.val {nested[1]}} must be a vector, not a {class(data[[nested[1]]])[1]}.",
      i = "Give its parts as columns of their own, or use {.fn infill}, which carries it through."
    ), call = call)
  }
  data
}

mice_gaps <- function(data) {
  gaps <- unlist(lapply(data, is.na), use.names = FALSE)
  dim(gaps) <- dim(data)
  dimnames(gaps) <- dimnames(data)
  gaps
}

check_mice_dots <- function(dots, call) {
  retired <- c(imputationMethod = "method", defaultImputationMethod = "defaultMethod")
  for (name in intersect(names(dots), names(retired))) {
    cli::cli_warn("{.arg {name}} has no effect. Use {.arg {retired[[name]]}}.", call = call)
  }
  dots
}

check_where <- function(where, setup, call) {
  gaps <- setup$gaps
  cells <- gaps
  if (is.character(where) && !is.matrix(where)) {
    cells[] <- switch(match_keyword(where, c("missing", "all", "none", "observed"), "where", call),
      missing = gaps,
      all = TRUE,
      none = FALSE,
      observed = !gaps
    )
  } else if (!is.null(where)) {
    if (!identical(dim(where), dim(gaps))) {
      rule <- paste0("a matrix of the size of `data` (", nrow(gaps), " by ", ncol(gaps), ")")
      abort_argument("where", rule, where, call)
    }
    cells[] <- as.logical(as.matrix(where))
    if (anyNA(cells)) cli::cli_abort("{.arg where} must be TRUE or FALSE, not NA.", call = call)
  }
  cells[, !colnames(cells) %in% unlist(setup$blocks)] <- FALSE
  cells
}

check_ignore <- function(ignore, rows, call) {
  if (is.null(ignore)) {
    return(logical(rows))
  }
  if (!is.logical(ignore) || anyNA(ignore)) {
    cli::cli_abort(
      "{.arg ignore} is not a logical vector without NA: it must be TRUE or FALSE for each row.",
      call = call
    )
  }
  if (length(ignore) != rows) {
    cli::cli_abort(
      "The length of {.arg ignore}, {length(ignore)}, does not match the {rows} row{?s} of
       {.arg data}.",
      call = call
    )
  }
  if (sum(!ignore) < 10) {
    cli::cli_warn("Fewer than 10 rows are left to learn from after {.arg ignore}.", call = call)
  }
  ignore
}

check_post <- function(post, names, call) {
  if (is.list(post)) post <- unlist(post)
  if (!is.null(post) && (!is.character(post) || anyNA(post) || length(post) == 1)) {
    abort_argument("post", "a character vector with an entry for each column", post, call)
  }
  for_each_name(post %||% "", names, "post", "columns", call)
}

check_blots <- function(blots, blocks, call) {
  if (is.null(blots)) {
    return(rlang::set_names(rep(list(list()), length(blocks)), blocks))
  }
  blots <- lapply(blots, as.list)
  if (is.null(names(blots)) && length(blots) == length(blocks)) names(blots) <- blocks
  check_known(rlang::names2(blots), blocks, "blots", "blocks", call)
  blots
}

# For each column, NULL or the encoded values that its cells start from.
check_data_init <- function(init, setup, call) {
  starts <- vector("list", ncol(setup$data))
  if (is.null(init)) {
    return(starts)
  }
  if (length(dim(init)) != 2 || nrow(init) != nrow(setup$data)) {
    abort_argument("data.init", "a table with the rows of `data`", init, call)
  }
  columns <- table_columns(init)
  if (is.null(names(columns)) && length(columns) == length(starts)) {
    names(columns) <- names(setup$data)
  }
  for (name in unique(unlist(active_blocks(setup)))) {
    column <- match(name, names(setup$data))
    values <- columns[[name]][setup$fill_rows[[column]]]
    if (is.null(values) || anyNA(values)) {
      cli::cli_abort(
        "{.arg data.init} must have a value for each cell to impute in column {.val {name}}.",
        call = call
      )
    }
    starts[[column]] <- encode_mice_fills(setup, column, values, "`data.init`", call)
  }
  starts
}
