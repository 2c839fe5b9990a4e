# The matching loop as R sees it, for methods "tdm" and "ot". Its `options` are those of
# src/core/matching/matching.h, with the flow's `blocks` and `hidden` units.

# Raising any of these is slower, and a little more accurate.
matching_tuning <- list(
  rows = 25000, cells = 2e7, # that are matched
  anchors = 8192, anchor_cells = 2e6, # that are stored, for new rows
  pull = list(steps = 30, cell_rate = 0.01) # that a new row takes towards them
)

# Longer tables are matched on a sample, and then filled as new rows are. More rows than this would
# each be drawn too seldom to move.
most_matched_rows <- function(table) {
  max(min(matching_tuning$rows, matching_tuning$cells %/% count_features(table)), 100)
}

check_matching_settings <- function(iterations, batch_size, learning_rate, cost, solver, solvers,
                                    call) {
  list(
    iterations = if (!is.null(iterations)) check_count(iterations, max = 1e7, call = call),
    batch_size = if (!is.null(batch_size)) check_count(batch_size, 2, 4096, call = call),
    learning_rate = check_number(learning_rate, strict = TRUE, max = 1, call = call),
    cost = check_choice(cost, c("euclidean", "squared"), call = call),
    solver = check_choice(solver, solvers, call = call)
  )
}

# As in both papers, a batch too large for the table becomes a power of two within half its rows.
fitted_batch_size <- function(wanted, table) {
  half <- max(nrow(table$values) %/% 2, 1)
  if (wanted > half) 2^floor(log2(half)) else wanted
}

# Plain RMSprop on the flow and the cells together, ending at the last iterate.
matching_options <- function(settings, iterations, batch_size, blocks = 0, hidden = 1) {
  rate <- settings$learning_rate
  list(
    cost = settings$cost, solver = settings$solver, epsilon = 0,
    blocks = blocks, hidden = hidden, batch_size = batch_size, iterations = iterations,
    averaged = 0, flow_rate = rate, last_flow_rate = rate, cell_rate = rate, even_steps = FALSE,
    anchors = matching_tuning$anchors
  )
}

# Gives the `stored` flow and anchors, the `fills` and the `losses`. It continues from the fills
# `start` and the flow in `stored`, where given. Training that diverges is repeated more gently.
run_matching <- function(table, options, run, start = NULL, stored = NULL, label = "Matching") {
  rates <- c("flow_rate", "last_flow_rate", "cell_rate")
  most_anchors <- max(matching_tuning$anchor_cells %/% count_features(table), 100)
  options$anchors <- min(options$anchors, most_anchors)
  attempt <- function(options) core_match(stored, table, start, options, with_progress(run, label))
  for (share in 4^-(0:3)) {
    result <- attempt(replace(options, rates, lapply(options[rates], `*`, share)))
    if (!is.null(result)) {
      return(result)
    }
  }
  cli::cli_abort(c(
    "The matching diverged, even at 1/64 of the learning rate.",
    i = "Lower {.arg learning_rate}, or look for extreme values in the table."
  ), call = NULL)
}

# The whole of a method that starts from the column means. `make_options` takes the rows to match.
fit_from_means <- function(table, make_options, run) {
  sample <- training_sample(table, most_matched_rows(table), branch_seed(run, seed_keys$sample))
  options <- make_options(sample)
  result <- run_matching(sample, options, run)
  pull <- c(matching_tuning$pull, batch_size = options$batch_size)
  model <- list(stored = result$stored, pull = pull)
  whole <- nrow(sample$values) == nrow(table$values)
  list(
    model = model,
    fills = if (whole) result$fills else predict_from_anchors(model, table, run),
    trace = loss_trace(list("transport cost" = result$losses))
  )
}

predict_from_anchors <- function(model, table, run) {
  fill_in_blocks(table, run, function(block, run) {
    core_pull(model$stored, block, NULL, model$pull, run)
  })
}

# Named series of losses that follow one another, each averaged down to at most 200 points.
loss_trace <- function(series) {
  offsets <- cumsum(lengths(series)) - lengths(series)
  parts <- Map(function(losses, name, offset) {
    ends <- unique(ceiling(seq_len(200) * length(losses) / 200))
    value <- diff(c(0, cumsum(losses)[ends])) / diff(c(0, ends))
    vctrs::data_frame(step = offset + ends, series = name, value = value)
  }, series, names(series), offsets)
  do.call(vctrs::vec_rbind, unname(parts))
}

# Encoded rows with no gap, mapped through a model's flow.
latent_rows <- function(model, table) {
  core_map_flow(model$stored, feature_rows(table), one_thread())
}

# Encoded rows with no gap, as a matrix with a column for each feature.
feature_rows <- function(table) {
  features <- lapply(seq_along(table$levels), function(column) {
    values <- table$values[, column]
    levels <- table$levels[column]
    if (levels == 0) values else one_hot(values, levels)
  })
  do.call(cbind, features) + 0
}

check_matching_memory <- function(table, options, call) {
  features <- count_features(table)
  rows <- min(nrow(table$values), most_matched_rows(table))
  batch <- 2 * options$batch_size
  per_block <- batch * (8 * options$hidden + 3 * features)
  kept <- 4 * features * (rows + batch) + options$blocks * per_block
  bytes <- 4 * (kept + count_parameters(features, options) * (batch / 192 + 6))
  check_memory(bytes, "This matching", "Lower `batch_size`, or merge rare categories.", call)
}

count_parameters <- function(features, options) {
  4 * options$blocks * options$hidden * (options$hidden + features + 2)
}
