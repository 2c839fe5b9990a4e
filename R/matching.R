# The matching loop as R sees it, for methods "tdm" and "ot". A options is a list of the options in
# src/core/matching/matching.h, with the flow's `blocks` and `hidden` units.

# Longer tables are matched on a sample, and then filled as new rows are. More rows than this would
# each be drawn too seldom to move.
most_matched_rows <- function(table) {
  max(min(25000, 2e7 %/% count_features(table)), 100)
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
    anchors = 8192
  )
}

# Gives the `stored` flow and anchors, the `fills` and the `losses`. It continues from the fills
# `start` and the flow in `stored`, where given. Training that diverges is repeated more gently.
run_matching <- function(table, options, run, start = NULL, stored = NULL, label = "Matching") {
  rates <- c("flow_rate", "last_flow_rate", "cell_rate")
  options$anchors <- min(options$anchors, max(2e6 %/% count_features(table), 100))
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
  sample <- training_sample(table, most_matched_rows(table), derive_seeds(run$seed, 1L))
  options <- make_options(sample)
  result <- run_matching(sample, options, run)
  pull <- list(steps = 30, batch_size = options$batch_size, cell_rate = 0.01)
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
latent_rows <- function(model, table, run = one_thread()) {
  core_map_flow(model$stored, feature_rows(table), FALSE, run)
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
  kept <- features * (4 * rows + 4 * batch) + options$blocks * batch * (8 * options$hidden + 3 * features)
  bytes <- 4 * (kept + count_parameters(features, options) * (batch / 192 + 6))
  check_memory(bytes, "This matching", "Lower `batch_size`, or merge rare categories.", call)
}

count_parameters <- function(features, options) {
  4 * options$blocks * options$hidden * (options$hidden + features + 2)
}
