#' Method `dae`: a denoising autoencoder
#'
#' `infill(data, method = "dae")` trains a few small networks to restore cells that are hidden from
#' them at random, and fills each gap with the mean of their guesses. It gives best guesses only.
#'
#' It is the autoencoder of Lall and Robinson (2022), with the changes that
#' `vignette("algorithms")` lists.
#'
#' @section Settings:
#' Give these to [infill()] by name.
#' \describe{
#'   \item{`widths`}{The width of each hidden layer. The default is two layers of 64 units, or of
#'     128 from 2,000 rows on.}
#'   \item{`members`}{The number of networks. The default is 4.}
#'   \item{`steps`}{The most updates that each network gets. The default is 10,000, and fewer on a
#'     very wide table.}
#'   \item{`batch_size`}{The rows in each update. The default is 64.}
#'   \item{`learning_rate`}{Adam's step size. The default is 0.002.}
#'   \item{`dropout`}{The share of hidden units that is dropped in training. The default is 0.}
#'   \item{`corruption`}{The mean share of a row's cells that is hidden in training. The default is
#'     0.3.}
#' }
#' @references Lall R, Robinson T (2022). The MIDAS touch: accurate and scalable missing-data
#'   imputation with deep learning. *Political Analysis*.
#' @examples
#' fit <- infill(airquality, method = "dae", seed = 1)
#' head(completed(fit))
#' predict(fit, data.frame(Ozone = 30, Solar.R = NA, Wind = 8, Temp = NA, Month = 7, Day = 1))
#' @name infill-dae
NULL

method_dae <- function() {
  list(
    label = "a denoising autoencoder",
    can_draw = FALSE,
    settings = dae_settings,
    check = check_dae_size,
    fit = fit_dae,
    predict = predict_dae
  )
}

dae_settings <- function(widths = NULL, members = 4, steps = NULL, batch_size = 64,
                         learning_rate = 0.002, dropout = 0, corruption = 0.3,
                         call = caller_env()) {
  list(
    widths = if (!is.null(widths)) check_widths(widths, call = call),
    members = check_count(members, max = 1000, call = call),
    steps = if (!is.null(steps)) check_count(steps, call = call),
    batch_size = check_count(batch_size, max = 8192, call = call),
    learning_rate = check_number(learning_rate, max = 1, strict = TRUE, call = call),
    dropout = check_number(dropout, max = 0.9, call = call),
    corruption = check_number(corruption, max = 0.9, strict = TRUE, call = call)
  )
}

# The settings, with the defaults that depend on the table.
dae_options <- function(table, settings) {
  widths <- settings$widths %||% rep(if (nrow(table$values) < 2000) 64 else 128, 2)
  features <- sum(ifelse(table$levels > 0, table$levels, 6))
  weights <- features * (widths[1] + sum(widths)) + sum(widths)^2
  units <- features + sum(widths)
  options <- list(
    widths = widths,
    steps = settings$steps %||% round(min(max(2e9 / weights, 1000), 10000)),
    # Gradients, Adam's two averages, the moving average, and the best states as they are stored.
    bytes = 4 * settings$members * (10 * weights + 5 * units * settings$batch_size)
  )
  utils::modifyList(settings, options)
}

check_dae_size <- function(table, settings, draws, call) {
  way_out <- "Lower `widths` or `members`, or merge rare categories."
  check_memory(dae_options(table, settings)$bytes, "The autoencoder", way_out, call)
}

fit_dae <- function(table, settings, run) {
  shown <- with_progress(run, "Training autoencoders")
  fit <- core_fit_autoencoder(table, dae_options(table, settings), shown)
  checks <- matrix(fit$checks, 3)
  trace <- vctrs::data_frame(
    step = checks[2, ], series = paste("held-out error, network", checks[1, ]), value = checks[3, ]
  )
  list(model = fit$model, fills = predict_dae(fit$model, table, settings, run), trace = trace)
}

predict_dae <- function(model, table, settings, run) {
  fill_in_blocks(table, run, function(block, run) core_autoencoder_fills(model, block, run))
}
