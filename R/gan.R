#' Fit a generator of synthetic rows
#'
#' `ctgan()` and `tgan()` learn the joint distribution of a table with a generative adversarial
#' network. [synthesize()] then draws new rows from it.
#'
#' They are the conditional GAN of Xu et al. (2019) and the recurrent GAN of Xu and Veeramachaneni
#' (2018). `vignette("algorithms")` describes both, and how each preset trains.
#'
#' Gaps in `data` are first filled with random draws, so a table needs no complete row. Rows marked
#' in a `.synthetic` column are not learned from.
#'
#' Training that diverges is an error. A generator that has collapsed onto part of the data, or
#' that copies its rows, comes with a warning.
#'
#' @section Presets:
#' `"fast"` sizes the networks and the number of steps to the table. It stops when the quality of
#' the rows no longer improves, and calibrates their levels and quantiles to the data's.
#' Unless `epochs` is given, a long table is learned from a sample of at most 100,000 rows.
#'
#' `"paper"` has the published networks, optimisers and mixture encodings, and trains for a fixed
#' number of steps: 300 epochs and at least 3,000 steps for CTGAN, and 50,000 steps for TGAN.
#'
#' @section Privacy:
#' Synthetic data is no guarantee of privacy. A synthetic row can equal a real one, or reveal
#' that it was in the table. The synthesizer itself holds the observed values of each column and
#' the combinations of levels, so share it only with those who may see the data.
#'
#' @inheritParams infill
#' @param data A data frame, tibble, data.table or matrix of at least 10 rows.
#' @param preset `"fast"` or `"paper"`. The arguments after `...` override it.
#' @param ... Must be empty.
#' @param steps,epochs The length of training, in updates or in passes over the rows. Give at most
#'   one. Preset `"fast"` may stop sooner.
#' @param batch_size The rows in each update.
#' @param noise_size The number of random inputs for each row.
#' @param generator For `ctgan()`, the width of each hidden layer. For `tgan()`, two widths: of the
#'   LSTM, and of the features that each column is made from.
#' @param critic The width of each hidden layer of the critic or discriminator.
#' @param pack The rows that the critic judges together. It must divide `batch_size`.
#' @param log_frequency Whether training picks levels by the log of their count, which gives rare
#'   levels more attention. New rows always follow the counts themselves.
#' @param learning_rate Adam's step size, for both networks.
#' @param carry Names or positions of columns not to model. They are `NA` in synthetic rows.
#' @return A synthesizer of class `infill_synthesizer`: a plain list that survives [saveRDS()]. Its
#'   `trace` has a row for each check of quality.
#' @references Xu L, Skoularidou M, Cuesta-Infante A, Veeramachaneni K (2019). Modeling tabular data
#'   using conditional GAN. *NeurIPS*.
#'
#'   Xu L, Veeramachaneni K (2018). Synthesizing tabular data using generative adversarial networks.
#' @seealso [ctgan_augment()] to add synthetic rows to a table, and [score_synthesis()] to judge
#'   them.
#' @export
#' @examples
#' synthesizer <- ctgan(iris, steps = 500, seed = 1)
#' synthesizer
#' synthesize(synthesizer, 3)
#'
#' synthesize(tgan(airquality, steps = 500, seed = 1), 3)
ctgan <- function(data, preset = "fast", ..., steps = NULL, epochs = NULL, batch_size = NULL,
                  noise_size = NULL, generator = NULL, critic = NULL, pack = NULL,
                  log_frequency = NULL, learning_rate = NULL, types = NULL, carry = NULL,
                  seed = NULL, threads = NULL, progress = NULL) {
  rlang::check_dots_empty()
  given <- mget(setting_names("ctgan"))
  call <- environment()
  fit_synthesizer("ctgan", data, preset, given, types, carry, seed, threads, progress, call)
}

#' @rdname ctgan
#' @export
tgan <- function(data, preset = "fast", ..., steps = NULL, epochs = NULL, batch_size = NULL,
                 noise_size = NULL, generator = NULL, critic = NULL, learning_rate = NULL,
                 types = NULL, carry = NULL, seed = NULL, threads = NULL, progress = NULL) {
  rlang::check_dots_empty()
  given <- mget(setting_names("tgan"))
  call <- environment()
  fit_synthesizer("tgan", data, preset, given, types, carry, seed, threads, progress, call)
}

# Raise it whenever a part of a synthesizer, or a field of its stored model, changes meaning.
synthesizer_format <- 2L

fit_synthesizer <- function(kind, data, preset, given, types, carry, seed, threads, progress,
                            call) {
  preset <- check_choice(preset, c("fast", "paper"), call = call)
  given <- check_gan_settings(given, kind, call)
  run <- new_run(seed, threads, progress, call = call)
  input <- read_input(data, types, carry, fills_gaps = FALSE, call = call)
  note_blank_rows(input$table$values)
  schema <- input$schema
  skipped <- which(!schema$left_out %in% c(NA, "carry", "synthetic"))
  if (length(skipped) > 0) {
    lines <- describe_left_out(schema, skipped)
    warn_lines("Some columns will be missing in synthetic rows.", lines, call)
  }
  trained <- train_gan(kind, input$table, preset, given, run, call)
  template <- restore_table(lapply(input$columns, vctrs::vec_slice, 0L), data, new_rows = TRUE)
  synthesizer <- list(
    format = synthesizer_format, kind = kind, preset = preset, seed = run$seed, schema = schema,
    template = template, seen = seen_values(input$table)
  )
  structure(c(synthesizer, trained), class = "infill_synthesizer")
}

# A generator for an encoded table, which may have gaps.
train_gan <- function(kind, table, preset, given, run, call) {
  table <- without_synthetic_rows(table)
  rows <- nrow(table$values)
  if (rows < 10) {
    cli::cli_abort(
      "{.arg data} must have at least 10 rows to train a GAN, not {rows}.",
      call = call
    )
  }
  settings <- gan_settings(kind, preset, given, table, call)
  if (preset == "fast" && is.null(given$epochs)) {
    table <- gan_sample(table, branch_seed(run, seed_keys$gan_sample))
    rows <- nrow(table$values)
  }
  table <- with_drawn_fills(table, branch_run(run, seed_keys$gan_fills), call)
  run <- with_progress(branch_run(run, seed_keys$gan_training), paste("Training", toupper(kind)))
  trained <- core_train_gan(table, settings, run)
  if (trained$diverged) {
    cli::cli_abort(c(
      "Training diverged.",
      i = "Try a {.arg learning_rate} below {settings$learning_rate}."
    ), call = call)
  }
  trace <- as.data.frame(t(trained$checks))
  names(trace) <- c("step", "discrepancy", "closeness", "neglect", "strays", "blur")
  result <- list(
    model = trained$model, settings = settings, rows = rows, step = trained$step, trace = trace
  )
  flaw <- generator_flaw(result)
  if (!is.null(flaw)) warn_lines(flaw[1], flaw[2], call)
  result
}

# What is wrong with the generator that was kept and what to do about it, or NULL.
# src/core/synth/quality.h defines the measures.
generator_flaw <- function(trained) {
  kept <- trained$trace[trained$trace$step == trained$step, ]
  if (!isTRUE(kept$neglect < 1.5 && kept$discrepancy < 20)) {
    c(
      "The generator has collapsed: its rows miss much of the data.",
      "Train for more `steps`, lower `learning_rate`, or use preset \"fast\"."
    )
  } else if (kept$closeness < 0.5) {
    c(
      "The generator copies: its rows are much closer to real rows than those are to each other.",
      "Train for fewer `steps`."
    )
  }
}

#' @export
print.infill_synthesizer <- function(x, ...) {
  check_synthesizer(x)
  columns <- cli::pluralize("{length(x$schema$modelled)} column{?s}")
  writeLines(c(
    sprintf("A %s synthesizer (preset \"%s\")", toupper(x$kind), x$preset),
    sprintf("Learned from %s rows of %s.", format_count(x$rows), columns),
    sprintf("Kept step %s of %s.", format_count(x$step), format_count(max(x$trace$step))),
    generator_flaw(x),
    "Draw rows with synthesize()."
  ))
  invisible(x)
}

check_synthesizer <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, "infill_synthesizer")) {
    abort_argument(arg, "a synthesizer from `ctgan()` or `tgan()`", x, call)
  }
  check_saved(x, synthesizer_format, call)
}
