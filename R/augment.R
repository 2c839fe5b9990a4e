#' Add synthetic rows to a table
#'
#' Fits [ctgan()] or [tgan()] to a table, which may have gaps in every row, and appends complete
#' synthetic rows to it.
#'
#' [infill()] recognises the `.synthetic` column: it is never a predictor, its rows are never used
#' for validation, and random draws ignore them. `infill(augment = )` does both steps in one call
#' and returns just the real rows. Synthetic rows are not evidence, so keep them out of any analysis
#' that reports uncertainty. They seldom improve the fills: the one gain measured was for
#' method `chained`, on small numeric tables with most cells of the incomplete rows missing.
#'
#' @inheritSection ctgan Privacy
#' @inheritParams ctgan
#' @param ratio Adds `round(ratio * nrow(data))` rows. Incomplete rows count.
#' @param ... Settings of [ctgan()] or [tgan()], such as `steps`.
#' @return The rows of `data` as they were, then the new ones, with a logical column `.synthetic`.
#'   A matrix comes back as a data frame, so that it can hold that column.
#' @references Khan et al. (2022). Mixed data imputation using generative adversarial networks.
#' @export
#' @examples
#' augmented <- ctgan_augment(airquality, ratio = 0.5, steps = 500, seed = 1)
#' table(augmented$.synthetic)
#' tail(augmented, 3)
ctgan_augment <- function(data, ratio = 1, ..., preset = "fast", types = NULL, carry = NULL,
                          seed = NULL, threads = NULL, progress = NULL) {
  given <- rlang::list2(...)
  call <- environment()
  augment_data("ctgan", data, ratio, preset, given, types, carry, seed, threads, progress, call)
}

#' @rdname ctgan_augment
#' @export
tgan_augment <- function(data, ratio = 1, ..., preset = "fast", types = NULL, carry = NULL,
                         seed = NULL, threads = NULL, progress = NULL) {
  given <- rlang::list2(...)
  call <- environment()
  augment_data("tgan", data, ratio, preset, given, types, carry, seed, threads, progress, call)
}

augment_data <- function(kind, data, ratio, preset, given, types, carry, seed, threads, progress,
                         call) {
  check_table(data, call = call)
  count <- added_rows(check_number(ratio, call = call), dim(data), call)
  if (".synthetic" %in% colnames(data) && is.null(synthetic_rows(table_columns(data)))) {
    cli::cli_abort("Column {.val .synthetic} must be logical, or have another name.", call = call)
  }
  synthesizer <- fit_synthesizer(
    kind, data, preset, given, types, carry, seed, threads, progress, call
  )
  new <- synthesize(synthesizer, count, seed = synthesizer$seed, threads = threads)
  if (is.matrix(data)) data <- as.data.frame(data)
  append_rows(data, table_columns(new), synthesizer$schema$modelled, count)
}

added_rows <- function(ratio, size, call) {
  count <- round(ratio * size[1])
  check_new_rows(count, size[2], "Lower `ratio`.", call)
  count
}

append_rows <- function(data, new, modelled, count) {
  added <- nrow(data) + seq_len(count)
  columns <- lapply(table_columns(data), vctrs::vec_slice, c(seq_len(nrow(data)), added + NA))
  for (position in modelled) {
    columns[[position]] <- fill_column(columns[[position]], added, column_cells(new[[position]]))
  }
  columns[[".synthetic"]] <- columns[[".synthetic"]] %||% logical(nrow(data) + count)
  columns[[".synthetic"]][added] <- TRUE
  result <- restore_table(columns, data, new_rows = TRUE)
  if (.row_names_info(data) > 0) {
    row.names(result) <- make.unique(c(row.names(data), sprintf("synthetic_%d", seq_len(count))))
  }
  result
}

# The `augment` and `ratio` of infill(), checked, or NULL.
new_augmentation <- function(augment, ratio, draws, call) {
  if (is.null(augment)) {
    if (!is.null(ratio)) cli::cli_abort("{.arg ratio} needs {.arg augment} too.", call = call)
    return(NULL)
  }
  kind <- check_choice(augment, c("ctgan", "tgan"), call = call)
  if (draws) {
    cli::cli_abort(c(
      "{.arg augment} gives best guesses only, so {.arg draws} must be FALSE, not TRUE.",
      i = "Synthetic rows are not evidence. For draws, use a method such as {.val auto} without it."
    ), call = call)
  }
  list(kind = kind, ratio = check_number(ratio %||% 1, arg = "ratio", call = call))
}

# The method, with synthetic rows put after the real ones in every fit. They have no gaps, so its
# fills are those of the real rows.
augmented_method <- function(method, augmentation, call) {
  if (is.null(augmentation)) {
    return(method)
  }
  method$fit <- augmented_fit(method$fit, augmentation, rlang::frame_call(call))
  method$fit_each <- NULL
  # A new row has no weight, cluster or time.
  method$honours <- NULL
  method
}

# Holds nothing but its arguments, since a method travels to the workers of a plan().
augmented_fit <- function(fit, augmentation, call) {
  force(list(fit, augmentation, call))
  function(table, settings, run) {
    size <- dim(table$values)
    count <- added_rows(augmentation$ratio, size, call)
    if (count > 0) {
      own <- branch_run(run, seed_keys$augmentation)
      model <- train_gan(augmentation$kind, table, "fast", list(), own, call)$model
      table$values <- rbind(table$values, core_synthesize(model, count, no_limits, own)$cells)
      table$synthetic <- c(table$synthetic %||% logical(size[1]), rep(TRUE, count))
    }
    fit(table, settings, run)
  }
}
