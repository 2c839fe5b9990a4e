# The columns of fast_mice(), to numbers and back. As in mice, only NA is a gap, every level of a
# factor counts, and numbers stay numbers. The core standardises them itself.

describe_mice_columns <- function(setup, call) {
  data <- setup$data
  cells_to_fill <- colSums(setup$where)
  # Each chain copies the columns that it fills, and its fills are copied on their way back.
  check_memory(
    8 * setup$m * (nrow(data) * sum(cells_to_fill > 0) + 4 * sum(cells_to_fill)),
    "This number of chains", "Lower `m`, and join the results with `mice::ibind()`.", call
  )
  options <- reading_options(cells = mice_cells, by_class = TRUE, refuse_faults = FALSE)
  read <- read_columns(table_columns(data), options, call)
  constant <- is.na(read$left_out)
  constant[constant] <- vapply(read$cells[constant], is_constant, NA)
  where <- unname(setup$where)
  c(setup, read[c("labels", "left_out", "codecs")], list(
    table = encode_columns(read$codecs, \(column) read$cells[[column]], nrow(data)),
    fill_rows = lapply(seq_along(data), \(column) which(where[, column])),
    constant = constant, empty = read$left_out %in% "empty"
  ))
}

mice_cells <- function(x) {
  cells <- x
  attributes(cells) <- NULL
  if (is.object(x)) cells[is.na(x)] <- NA
  cells
}

# Infinite values, or a factor with too many levels, matter only in a column that a model needs.
# Text is set aside, as in mice, and a run without sweeps only makes a template.
check_needed_columns <- function(setup, call) {
  faulty <- which(setup$left_out %in% c("levels", "infinite"))
  if (length(faulty) == 0 || setup$maxit == 0) {
    return()
  }
  blocks <- active_blocks(setup)
  modelled <- names(blocks)[!is_passive(setup$method[names(blocks)])]
  needed <- c(unlist(blocks), unlist(lapply(modelled, block_inputs, setup = setup)))
  for (name in intersect(names(setup$data)[faulty], needed)) {
    x <- setup$data[[name]]
    check_finite(mice_cells(x), name, call)
    way_out <- "Drop its unused levels, merge its rare ones, or leave it out of the models."
    check_levels(nlevels(x), name, way_out, call)
  }
}

# A column that predicts nothing and is not imputed may hold anything.
check_mice_reading <- function(setup, call) {
  if (setup$maxit == 0) {
    return()
  }
  used <- is_predictor(setup) | names(setup$data) %in% unlist(active_blocks(setup))
  modelled <- which(is.na(setup$left_out))
  schema <- c(
    setup[c("labels", "left_out")], list(modelled = modelled, codecs = setup$codecs[modelled])
  )
  problems <- signs_of_misreading(schema, table_columns(setup$data), used)
  if (length(problems) > 0) warn_lines(maybe_misread, problems, call)
  note_blank_rows(setup$table$values, modelled)
}

is_predictor <- function(setup) {
  names(setup$data) %in% colnames(setup$predictors)[colSums(setup$predictors != 0) > 0]
}

# Values that R code gave for a column's cells. `source` says which code.
encode_mice_fills <- function(setup, column, values, source, call) {
  x <- setup$data[[column]]
  categories <- if (is.factor(x)) levels(x) else setup$codecs[[column]]$categories
  if (is.data.frame(values)) values <- values[[1]]
  if (is.factor(values)) values <- as.character(values)
  numbers <- if (is.null(categories)) {
    suppressWarnings(as.double(unclass(values)))
  } else {
    if (is.logical(categories) && is.character(values)) {
      values <- c(FALSE, TRUE, FALSE, TRUE)[match(values, c("FALSE", "TRUE", "0", "1"))]
    }
    match(values, categories) - 1
  }
  wrong <- !is.finite(numbers) & !is.na(values)
  if (any(wrong)) {
    cli::cli_abort(
      "{source} must give column {.val {names(setup$data)[column]}}
       {if (is.null(categories)) 'finite numbers' else 'its levels'}, not
       {.val {unclass(values)[wrong][1]}}.",
      call = call
    )
  }
  numbers
}

# The `imp` of a mids, from a list with each chain's fills.
decode_imp <- function(setup, chains, imputed) {
  imp <- lapply(seq_along(imputed), function(column) {
    rows <- setup$fill_rows[[column]]
    codec <- setup$codecs[[column]]
    imp_frame(rownames(setup$where)[rows], lapply(chains, function(fills) {
      if (!imputed[column]) {
        return(rep(NA, length(rows)))
      }
      new_column(codec, decode_cells(codec, fills[[column]]))
    }))
  })
  rlang::set_names(imp, names(setup$data))
}

# Columns that cannot be modelled are neither imputed nor predictors. A constant one is imputed,
# with its one value, and predicts nothing.
set_columns_aside <- function(setup, call) {
  option <- function(name, default) check_flag(setup$dots[[name]] %||% default, name, call)
  remove_constant <- option("remove.constant", TRUE)
  keep_empty <- option("allow.na", FALSE) || !remove_constant
  if (all(is.na(setup$left_out)) && !any(setup$constant)) {
    return(setup)
  }
  names <- names(setup$data)
  passive <- names %in% unlist(setup$blocks[is_passive(setup$method)])
  foreign <- names %in% unlist(setup$blocks[!setup$method %in% c("", names(native_methods))])
  # A run without sweeps often only makes a template, in which an empty column becomes passive.
  kept <- setup$empty & (passive | keep_empty & (foreign | setup$maxit == 0))
  unusable <- !is.na(setup$left_out) & !kept
  constant <- setup$constant & !passive & remove_constant

  setup$set_aside <- names[unusable | constant]
  setup$unusable <- names[unusable]
  wanted <- unusable & names %in% unlist(setup$blocks[setup$method != ""]) &
    lengths(setup$fill_rows) > 0
  logged <- wanted | (unusable | constant) & is_predictor(setup)
  kinds <- ifelse(constant | setup$empty, "constant", setup$left_out)
  setup$events <- mice_events(names[logged], kinds[logged])
  setup$unfilled <- describe_left_out(setup, which(wanted))
  setup$predictors[, colnames(setup$predictors) %in% setup$set_aside] <- 0
  idle <- vapply(setup$blocks, function(targets) all(targets %in% setup$unusable), NA)
  setup$method[idle] <- ""
  setup$predictors[idle, ] <- 0
  setup
}
