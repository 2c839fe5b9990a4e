# The presets of ctgan() and tgan(). src/core/synth/gan.h and training.h say what each setting does.

setting_names <- function(kind) {
  shared <- c("steps", "epochs", "batch_size", "noise_size", "generator", "critic", "learning_rate")
  c(shared, if (kind == "ctgan") c("pack", "log_frequency"))
}

# The settings that the user gave, without those that are NULL.
check_gan_settings <- function(given, kind, call) {
  unknown <- setdiff(rlang::names2(given), setting_names(kind))
  if (length(unknown) > 0) {
    cli::cli_abort(c(
      "{.arg ...} must hold named settings of {.fn {kind}}, not {.val {unknown[1]}}.",
      i = "They are {.arg {setting_names(kind)}}."
    ), call = call)
  }
  given <- Filter(Negate(is.null), given)
  if (all(c("steps", "epochs") %in% names(given))) {
    cli::cli_abort("Give {.arg steps} or {.arg epochs}, not both.", call = call)
  }
  Map(function(x, arg) {
    switch(arg,
      batch_size = check_count(x, min = 2, max = 8192, arg = arg, call = call),
      noise_size = check_count(x, max = 4096, arg = arg, call = call),
      pack = check_count(x, max = 100, arg = arg, call = call),
      generator = check_widths(x, if (kind == "tgan") 2 else 1:8, arg, call),
      critic = check_widths(x, arg = arg, call = call),
      learning_rate = check_number(x, max = 1, strict = TRUE, arg = arg, call = call),
      log_frequency = check_flag(x, arg, call),
      check_count(x, arg = arg, call = call)
    )
  }, given, names(given))
}

number_codings <- c(scores = 0L, variational_modes = 1L, plain_modes = 2L)

paper_ctgan <- list(
  coding = number_codings[["variational_modes"]], recurrent = FALSE, draws_choices = TRUE,
  noise_size = 128, generator = c(256, 256), critic = c(256, 256), dropout = 0.5,
  batch_size = 500, pack = 10, penalty = 10, temperature = 0.2, log_frequency = TRUE,
  learning_rate = 2e-4, mean_decay = 0.5, square_decay = 0.9, weight_decay = 1e-6, clip = Inf,
  # The memory is that of batch normalisation's running averages.
  memory = 10, calibrates = FALSE, stops_early = FALSE
)

paper_tgan <- list(
  coding = number_codings[["plain_modes"]], recurrent = TRUE, draws_choices = FALSE,
  noise_size = 200, generator = c(100, 100), critic = 100, dropout = 0.5, minibatch_kernels = 10,
  batch_size = 200, temperature = 1, category_noise = 0.2,
  learning_rate = 1e-3, mean_decay = 0.5, square_decay = 0.999, weight_decay = 1e-5, clip = 5,
  # The loss matches mean probabilities but rows take the largest, so rare levels are calibrated.
  memory = 1, calibrates = TRUE, stops_early = FALSE
)

# Small networks, larger steps, and little dropout, since training stops before they overfit.
fast_changes <- list(
  coding = number_codings[["scores"]], draws_choices = TRUE, noise_size = 32,
  temperature = 0.2, memory = 200, calibrates = TRUE, stops_early = TRUE
)

fast_ctgan <- function(rows) {
  width <- if (rows < 5000) 64 else 128
  utils::modifyList(paper_ctgan, c(fast_changes, list(
    generator = c(width, width), critic = c(2 * width, 128), batch_size = 128, pack = 2,
    dropout = 0, learning_rate = 1e-3
  )))
}

fast_tgan <- function(rows) {
  utils::modifyList(paper_tgan, c(fast_changes, list(
    generator = rep(if (rows < 5000) 32 else 48, 2), critic = 256, batch_size = 64,
    minibatch_kernels = 4,
    dropout = 0.1, category_noise = 0, learning_rate = 4e-3, square_decay = 0.99
  )))
}

gan_settings <- function(kind, preset, given, table, call) {
  rows <- nrow(table$values)
  defaults <- switch(kind,
    ctgan = if (preset == "fast") fast_ctgan(rows) else paper_ctgan,
    tgan = if (preset == "fast") fast_tgan(rows) else paper_tgan
  )
  settings <- utils::modifyList(defaults, given)
  if (kind == "ctgan") settings <- with_whole_packs(settings, given, call)
  settings$shards <- count_shards(settings, preset)
  size <- gan_size(settings, table)
  way_out <- "Model fewer columns, merge rare categories, or lower `batch_size` or the widths."
  check_memory(size$bytes, paste("This", toupper(kind)), way_out, call)
  epoch <- max(rows %/% settings$batch_size, 1)
  steps <- given$steps %||% if (!is.null(given$epochs)) as.double(given$epochs) * epoch
  if (is.null(steps)) {
    steps <- if (preset == "fast") fast_steps(kind, table) else paper_steps(kind, epoch)
    check_gan_time(steps * size$work, kind, preset, call)
  }
  settings$steps <- min(steps, .Machine$integer.max)
  settings$check_interval <- max(ceiling(settings$steps / if (settings$stops_early) 25 else 5), 50)
  settings$patience <- if (settings$stops_early) c(ctgan = 16, tgan = 12)[[kind]] else 0
  settings
}

# If the user gave only one of `batch_size` and `pack`, the batch is rounded up to whole packs.
with_whole_packs <- function(settings, given, call) {
  if (!is.null(given$pack) && !is.null(given$batch_size) && given$batch_size %% given$pack != 0) {
    rule <- paste0("a multiple of `pack` (", given$pack, ")")
    abort_argument("batch_size", rule, as.double(given$batch_size), call)
  }
  settings$batch_size <- ceiling(settings$batch_size / settings$pack) * settings$pack
  settings
}

# Two threads take half a batch each. Halves have their own batch statistics, so they are not used
# for small batches, nor at the papers' settings, whose products are large enough to share.
count_shards <- function(settings, preset) {
  halves <- settings$batch_size >= 64 && settings$batch_size %% (2 * (settings$pack %||% 1)) == 0
  if (preset == "fast" && halves) 2 else 1
}

# Rough figures, from the table's shape alone: the multiplications in a step, and the peak memory.
gan_size <- function(settings, table) {
  numbers <- sum(table$levels == 0)
  levels <- sum(table$levels)
  features <- levels + numbers * if (settings$coding == number_codings[["scores"]]) 1.5 else 9
  hidden <- sum(settings$generator)
  layers <- sum(settings$critic[-1] * utils::head(settings$critic, -1))
  if (settings$recurrent) {
    blocks <- length(table$levels) + numbers / 4
    weights <- features * (hidden + settings$critic[1]) + layers +
      blocks * (hidden^2 / 4 + blocks / 2)
    # The attention's products are long and thin, and run at a fraction of the usual speed.
    work <- 6 * weights + blocks * (12 * hidden^2 + 6 * blocks * hidden)
    activations <- 5 * hidden * blocks + 4 * features
  } else {
    generator <- (hidden + settings$noise_size + levels) * (features + hidden)
    critic <- settings$pack * (features + levels) * settings$critic[1] + layers
    weights <- generator + critic
    work <- 4 * generator + 12 * critic / settings$pack
    activations <- 8 * (features + levels) + 3 * hidden
  }
  activations <- activations + 10 * sum(settings$critic)
  list(
    work = work * settings$batch_size,
    bytes = 4 * (12 * weights + activations * (settings$batch_size + 300) + 2048 * features)
  )
}

# More rows reward more steps. Wide tables get fewer, so that the total work stays bounded, and
# TGAN gets about as much work as CTGAN.
fast_steps <- function(kind, table) {
  rows <- nrow(table$values)
  work <- gan_size(fast_ctgan(rows), table)$work
  steps <- min(max(4000 * (rows / 1000)^0.3, 3000), 10000, max(2e12 / work, 1000))
  if (kind == "tgan") {
    own <- gan_size(fast_tgan(rows), table)$work
    steps <- min(steps, max(1.1 * steps * work / own, 500))
  }
  round(steps)
}

paper_steps <- function(kind, epoch) {
  if (kind == "ctgan") max(300 * epoch, 3000) else 50000
}

check_gan_time <- function(work, kind, preset, call) {
  # Two cores do about this many multiplications in a minute.
  minutes <- work / 3e12
  if (minutes <= c(fast = 10, paper = 60)[[preset]]) {
    return()
  }
  cli::cli_abort(c(
    "This table is too {if (preset == 'fast') 'wide' else 'large'} for {.fn {kind}}: training would
     take about {format_count(round(minutes))} minutes or more.",
    i = if (preset == "fast") "Model fewer columns or merge rare categories.",
    i = if (preset == "paper") "Use preset {.val fast}.",
    i = "To train anyway, give {.arg steps}."
  ), call = call)
}
