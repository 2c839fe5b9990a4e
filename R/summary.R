#' What a fit filled, and how well
#'
#' `print()` says what was filled, by what, what was left out and which relations are kept.
#' For best guesses, `summary()`
#' adds an estimate of each column's error, beside that of filling with the mean or the most common
#' category. For draws, it gives each column's model, and sets its draws beside its observed values.
#' [Method auto][infill-auto] explains the models of the default draws.
#'
#' R-hat compares the mean fill of a column between and within chains, with each imputation as a
#' chain. Short chains make it noisy, so `print()` flags a value above 1.1 only where chance does
#' not explain it.
#'
#' To estimate errors, `summary()` hides one in 20 observed cells, fits again with the same settings
#' and compares. On small tables it does so up to 20 times, with other cells each time, to reach 500
#' cells a column; of large ones it uses 50,000 rows. The fit's seed fixes the result.
#'
#' The estimate takes the gaps to be like the observed cells. Where values are missing because they
#' are extreme, the true error is larger. For a fit with draws it is the error of one draw, which by
#' design is larger than that of a best guess, and the baseline is a random observed value.
#'
#' @param object,x A fit from [infill()] or [tdm()].
#' @param estimate Whether to estimate errors, which takes from 1 to 20 more fits. By default,
#'   for best guesses only.
#' @param ... Must be empty for `summary()`.
#' @inheritParams infill
#' @return A list of class `summary.infill`. Its `columns` (also given by `as.data.frame()`) has a
#'   row for each modelled column:
#'   * `column`, `type`;
#'   * `filled`, the number of cells filled;
#'   * for draws, `model`, and over all imputations:
#'     * `observed_mean`, `observed_sd`, `drawn_mean` and `drawn_sd`. For a categorical column the
#'       means are the shares of `level`, its commonest observed category;
#'     * `beyond`, the share of draws outside the observed range;
#'     * `rhat`, which is `NA` for one imputation and for a method that traces no chains;
#'   * `error` and `baseline`: the root mean squared error in the column's own units (days for
#'     dates, seconds for date-times), or the share of wrong categories;
#'   * `checked`, the number of hidden cells behind these two;
#'   * anything that the method reports, such as the weights behind best guesses of `"auto"`.
#'
#'   Its `left_out` has the `column` and the `reason` of the others, and its `relations` a line for
#'   each [relation][infill-rules] that was found.
#' @export
#' @examples
#' fit <- infill(airquality, seed = 1)
#' summary(fit)
#'
#' summary(infill(airquality, m = 5, seed = 1))
summary.infill <- function(object, ..., estimate = !object$draws, threads = NULL,
                           progress = NULL) {
  rlang::check_dots_empty()
  call <- environment()
  fit <- check_fit(object)
  run <- fit_run(fit, threads, progress)
  schema <- fit$schema
  columns <- data.frame(
    column = schema$labels[schema$modelled],
    type = vapply(schema$codecs, codec_type, ""),
    filled = count_fills(fit)$filled
  )
  if (fit$draws) {
    imputations <- all_imputations(fit)
    rhat <- chain_convergence(imputations, columns$filled)$rhat
    columns <- cbind(columns, model = draw_models(fit), compare_draws(fit, imputations), rhat)
  }
  estimated <- if (check_flag(estimate)) {
    estimate_errors(check_refit(migrate_fit(fit, call), call), run, call)
  }
  report <- if (!has_lost_models(fit)) fit_method(fit)$report
  reported <- if (!is.null(report)) report(pick_imputation(fit, 1)$model, fit$settings)
  skipped <- which(!is.na(schema$left_out))
  structure(
    list(
      overview = describe_fit(fit), draws = fit$draws,
      columns = do.call(cbind, Filter(Negate(is.null), list(columns, estimated$errors, reported))),
      compared = if (fit$draws) draws_as_text(columns, schema$codecs),
      left_out = data.frame(
        column = schema$labels[skipped], reason = unname(left_out_reasons[schema$left_out[skipped]])
      ),
      relations = describe_relations(fit$relations, schema),
      refits = estimated$refits, rows = estimated$rows
    ),
    class = "summary.infill"
  )
}

#' @rdname summary.infill
#' @export
print.infill <- function(x, ...) {
  write_wrapped(describe_fit(check_fit(x)))
  invisible(x)
}

#' @export
print.summary.infill <- function(x, ..., n = 50) {
  n <- check_count(n)
  write_wrapped(x$overview)
  if (x$draws) print_draws(x, n) else print_figures(x$columns, n)
  if (!is.null(x$refits)) {
    if (x$draws) print_figures(x$columns[c("column", "error", "baseline", "checked")], n)
    cat("\n")
    write_wrapped(explain_errors(x))
  }
  invisible(x)
}

print_figures <- function(columns, n) {
  cat("\n")
  shown <- utils::head(columns, n)
  # Columns have their own units, so each figure gets its own digits.
  figures <- vapply(shown, is.double, NA)
  shown[figures] <- lapply(shown[figures], function(x) vapply(x, format, "", digits = 3))
  print(shown, row.names = FALSE)
  write_more_columns(nrow(columns) - n)
}

write_more_columns <- function(count) {
  if (count > 0) write_wrapped(paste("And", count, "more columns: see `as.data.frame()`."))
}

explain_errors <- function(x) {
  baseline <- if (x$draws) "a random observed value" else "the mean or the most common category"
  c(
    paste0(
      "`error` is the root mean squared error of ", if (x$draws) "one draw" else "the fills",
      " in the column's units, or the share of wrong categories."
    ),
    paste0("`baseline` is the same for ", baseline, "."),
    paste0(
      "`checked` cells were hidden to measure them, in ", count_of(x$refits, "refit"),
      " on ", count_of(x$rows, "row"), "."
    )
  )
}

#' @export
as.data.frame.summary.infill <- function(x, ...) {
  x$columns
}

codec_type <- function(codec) {
  if (codec$levels == 0) "numeric" else if (codec$ordered) "ordinal" else "categorical"
}

# For each modelled column, the cells that were filled and those that a rule skipped. Rules can make
# these differ between imputations; they are the first one's.
count_fills <- function(fit) {
  cells <- pick_imputation(fit, 1)$cells
  skipped <- vapply(cells, function(fills) sum(is.na(fills)), 0L)
  list(filled = lengths(cells) - skipped, skipped = skipped)
}

describe_fit <- function(fit, most_relations = 10) {
  schema <- fit$schema
  labels <- schema$labels[schema$modelled]
  counts <- count_fills(fit)
  kind <- if (fit$draws) "random draws" else "best guesses"
  left_out <- which(!is.na(schema$left_out))
  c(
    sprintf("<infill> method \"%s\": %s", fit$method, method_label(fit)),
    sprintf(
      "%s, %s; %s (%s).", count_of(nrow(fit$data), "row"), count_of(ncol(fit$data), "column"),
      count_of(fit$m, "imputation"), kind
    ),
    sprintf(
      "Also trained on synthetic rows from %s(), at a ratio of %s.",
      fit$augmentation$kind, fit$augmentation$ratio
    ),
    describe_counts("Filled", counts$filled, labels) %||% "Nothing was missing.",
    describe_counts("Skipped by `applies`:", counts$skipped, labels),
    unname(as_bullets(describe_left_out(schema, left_out))),
    describe_kept(fit, most_relations),
    if (!fit$draws) "Standard errors from best guesses are too small: for inference, use `m = 20`.",
    if (fit$draws) describe_convergence(fit, counts$filled, labels)
  )
}

describe_kept <- function(fit, most) {
  texts <- vapply(fit$constraints$rules, .subset2, "", "text")
  relations <- describe_relations(fit$relations, fit$schema)
  more <- length(relations) - most
  c(
    if (length(texts) > 0) paste0("Rules kept: ", paste(texts, collapse = "; "), "."),
    if (length(relations) > 0) "Relations found and kept (`relations = -1` turns off the first):",
    utils::head(relations, most),
    if (more > 0) paste("And", format_count(more), "more: see `summary(fit)$relations`.")
  )
}

describe_convergence <- function(fit, filled, labels, most = 8) {
  convergence <- chain_convergence(all_imputations(fit), filled)
  high <- which(convergence$high)
  if (length(high) == 0) {
    return(NULL)
  }
  high <- high[order(-convergence$rhat[high])]
  items <- sprintf("%s (%.2f)", encodeString(labels[high]), convergence$rhat[high])
  sprintf(
    "The chains disagree: R-hat is above %s for %s. See `plot(fit, \"convergence\")`.",
    rhat_limit, list_items(items, most)
  )
}

list_items <- function(items, most) {
  more <- if (length(items) > most) paste(format_count(length(items) - most), "more")
  toString(c(utils::head(items, most), more))
}

describe_counts <- function(verb, counts, labels, most = 8) {
  some <- order(-counts)[seq_len(sum(counts > 0))]
  if (length(some) == 0) {
    return(NULL)
  }
  items <- sprintf("%s (%s)", encodeString(labels[some]), format_count(counts[some]))
  sprintf("%s %s in %s.", verb, count_of(sum(counts), "cell"), list_items(items, most))
}

write_wrapped <- function(lines) {
  writeLines(strwrap(lines, width = getOption("width"), exdent = 2))
}
