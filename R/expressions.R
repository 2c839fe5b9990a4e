# Users' expressions on the columns of a table, for `applies` and `rules`. A fit holds all that they
# need and nothing else, so it gives the same results wherever it is loaded. `subject` names the
# expression in messages.

# The positions (`parents`) and `parent_labels` of the columns that `expression` reads, and the
# other `objects` and `functions` that it finds in `home`.
new_scope <- function(expression, home, labels, columns, subject, call) {
  used <- names_used(expression)
  parents <- which(labels %in% used$variables & !duplicated(labels))
  if (length(parents) == 0) {
    cli::cli_abort(c(
      "{subject} must name a column of the table, and {.code {deparse1(expression)}} names none.",
      i = "The table has {.val {labels}}."
    ), call = call)
  }
  check_readable(parents, labels, columns, subject, call)
  copies <- rlang::env(originals = list(), copies = list())
  list(
    parents = parents, parent_labels = labels[parents],
    objects = find_objects(setdiff(used$variables, labels), home, "any", copies),
    functions = find_objects(used$functions, home, "function", copies)
  )
}

check_readable <- function(positions, labels, columns, subject, call) {
  unreadable <- Filter(function(at) !is_supported_column(columns[[at]]), positions)
  if (length(unreadable) > 0) {
    cli::cli_abort(
      "{subject} cannot use {.val {labels[unreadable[1]]}}, which is not a vector of numbers, dates,
       text or categories.",
      call = call
    )
  }
}

check_scope <- function(scope, columns, subject, call) {
  absent <- scope$parent_labels[vapply(columns[scope$parents], is.null, NA)]
  if (length(absent) > 0) {
    cli::cli_abort(
      c("{.arg newdata} must have column {.val {absent[1]}}.", i = "{subject} reads it."),
      call = call
    )
  }
}

# The `variables` that an expression reads and the `functions` that it calls. As in R itself, a
# column may share its name with a function, or with the part of a list that `$` takes.
names_used <- function(expression) {
  if (!is.call(expression)) {
    return(list(variables = all.vars(expression)))
  }
  parts <- as.list(expression)
  called <- if (is.symbol(parts[[1]])) as.character(parts[[1]])
  if (!is.null(called)) {
    parts <- switch(called, `$` = , `@` = parts[2], `::` = , `:::` = list(), parts[-1])
  }
  inner <- lapply(parts, names_used)
  gather <- function(kind) unlist(lapply(inner, `[[`, kind))
  list(variables = gather("variables"), functions = unique(c(called, gather("functions"))))
}

# Copies of what `names` stand for in `home`, unless they stand for the same in `given`.
find_objects <- function(names, home, mode, copies, given = baseenv()) {
  objects <- lapply(rlang::set_names(as.character(names)), get0, envir = home, mode = mode)
  is_given <- function(name) {
    identical(objects[[name]], get0(name, given, mode)) && !is.null(objects[[name]])
  }
  is_own <- vapply(names, function(name) exists(name, home, mode = mode) && !is_given(name), NA)
  lapply(objects[is_own], self_contained, copies)
}

# A copy that no longer depends on the workspace. `copies` remembers those that were made, since
# functions may call each other.
self_contained <- function(object, copies) {
  home <- if (rlang::is_closure(object)) environment(object) else object
  if (!is.environment(home)) {
    is_plain_list <- is.list(object) && !is.object(object)
    return(if (is_plain_list) lapply(object, self_contained, copies) else object)
  }
  if (isNamespace(home)) {
    return(object)
  }
  known <- Position(function(original) identical(original, object), copies$originals)
  if (!is.na(known)) {
    return(copies$copies[[known]])
  }
  # A function that a package made, such as an ecdf(), goes on using that package.
  own <- new.env(parent = if (isNamespace(topenv(home))) topenv(home) else baseenv())
  # A function's source reference holds the whole file that defined it.
  copy <- if (is.function(object)) rlang::set_env(utils::removeSource(object), own) else own
  copies$originals <- c(copies$originals, object)
  copies$copies <- c(copies$copies, copy)
  list2env(needs_of(object, copies, parent.env(own)), own)
  copy
}

needs_of <- function(object, copies, given) {
  if (is.environment(object)) {
    return(lapply(as.list.environment(object, all.names = TRUE), self_contained, copies))
  }
  used <- suppressWarnings(codetools::findGlobals(object, merge = FALSE))
  c(
    find_objects(used$variables, environment(object), "any", copies, given),
    find_objects(used$functions, environment(object), "function", copies, given)
  )
}

# Rules, each after those that give the columns that it reads, and with those columns' own parents
# among its `ancestors`.
order_rules <- function(rules, arg, call) {
  ordered <- list()
  while (length(rules) > 0) {
    waiting <- vapply(rules, `[[`, 0L, "target")
    ready <- vapply(rules, function(rule) !any(rule$parents %in% waiting), NA)
    if (!any(ready)) abort_circle(rules, arg, call)
    for (rule in rules[ready]) {
      above <- Filter(function(other) other$target %in% rule$parents, ordered)
      rule$ancestors <- union(rule$parents, unlist(lapply(above, `[[`, "ancestors")))
      ordered <- c(ordered, list(rule))
    }
    rules <- rules[!ready]
  }
  ordered
}

# `rules` holds a circle and the rules that hang from it.
abort_circle <- function(rules, arg, call) {
  read <- unlist(lapply(rules, `[[`, "parents"))
  inside <- Filter(function(rule) rule$target %in% read, rules)
  if (length(inside) < length(rules)) abort_circle(inside, arg, call)
  texts <- unlist(lapply(rules, `[[`, "text"))
  cli::cli_abort(c(
    "The rules in {.arg {arg}} must not form a circle, as they do through
     {.val {vapply(rules, `[[`, '', 'label')}}.",
    i = if (length(texts) > 0) "The circle is {.code {texts}}."
  ), call = call)
}

# Some columns by position: their `cells`, their `gaps` and an empty column of their class. Its
# rows have their `numbers` in the table.
row_state <- function(columns, positions) {
  cells <- gaps <- classes <- vector("list", length(columns))
  for (position in unique(positions)) {
    cells[[position]] <- column_cells(columns[[position]])
    gaps[[position]] <- is.na(cells[[position]])
    classes[[position]] <- columns[[position]][0]
  }
  rows <- max(lengths(cells), 0)
  list(cells = cells, gaps = gaps, classes = classes, rows = rows, numbers = seq_len(rows))
}

state_rows <- function(state, rows) {
  state$cells <- lapply(state$cells, `[`, rows)
  state$gaps <- lapply(state$gaps, `[`, rows)
  state$numbers <- state$numbers[rows]
  state$rows <- length(rows)
  state
}

state_column <- function(state, position) {
  codec <- list(attributes = class_attributes(state$classes[[position]]))
  new_column(codec, state$cells[[position]])
}

# Trial values, such as a negative number under a logarithm, are no cause for a warning.
evaluate_rows <- function(expression, scope, state, subject, call) {
  parents <- lapply(scope$parents, state_column, state = state)
  names(parents) <- scope$parent_labels
  functions <- list2env(scope$functions, parent = baseenv())
  withCallingHandlers(
    suppressWarnings(eval(expression, c(parents, scope$objects), functions)),
    error = function(cause) cli::cli_abort("{subject} failed.", parent = cause, call = call)
  )
}

test_rows <- function(condition, scope, state, subject, call) {
  holds <- evaluate_rows(condition, scope, state, subject, call)
  if (!is.logical(holds) || length(holds) != state$rows) {
    abort_rule_value(holds, "TRUE or FALSE", state, subject, call)
  }
  as.vector(holds)
}

abort_rule_value <- function(value, wanted, state, subject, call) {
  cli::cli_abort(
    "{subject} must give {wanted} for each of {state$rows} row{?s}, not {.cls {class(value)}} of
     length {length(value)}.",
    call = call
  )
}
