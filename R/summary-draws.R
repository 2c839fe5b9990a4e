# What summary() says of draws: each column's model, and its draws beside its observed values.

all_imputations <- function(fit, call = caller_env()) {
  lapply(seq_len(fit$m), function(i) pick_imputation(fit, i, call))
}

# What made each modelled column's draws.
draw_models <- function(fit) {
  method <- find_method(fit$method, NULL)
  codecs <- fit$schema$codecs
  kinds <- list(
    levels = vapply(codecs, .subset2, 0L, "levels"),
    ordered = vapply(codecs, .subset2, NA, "ordered"),
    labels = fit$schema$labels[fit$schema$modelled]
  )
  described <- if (!is.null(method$describe) && !has_lost_models(fit)) {
    method$describe(fit$settings, kinds)
  }
  described <- described %||% rep(method_label(fit), length(codecs))
  system <- fit$system
  for (duration in system$durations) {
    pair <- system$columns[c(duration$early, duration$late)]
    described[pair[2]] <- paste0(kinds$labels[pair[1]], " plus a difference: ", described[pair[2]])
  }
  described[system$columns[unlist(system$one_hot)]] <- "one category for its set of indicators"
  described[system$columns[system$dropped]] <- "computed by a relation"
  is_derived <- fit$schema$modelled %in% derived_positions(fit$constraints)
  replace(described, is_derived, "derived by a rule")
}

# Lost models were not those that `draws_label` names.
method_label <- function(fit) {
  method <- find_method(fit$method, NULL)
  if (has_lost_models(fit)) {
    return("models of an earlier version")
  }
  (if (fit$draws) method$draws_label) %||% method$label
}

# A row for each modelled column.
compare_draws <- function(fit, imputations) {
  schema <- fit$schema
  columns <- table_columns(fit$data)
  real <- real_rows(columns)
  rows <- lapply(seq_along(schema$modelled), function(index) {
    codec <- schema$codecs[[index]]
    observed <- encode_column(codec, columns[[schema$modelled[index]]])[real]
    drawn <- encode_cells(codec, unlist(lapply(imputations, function(one) one$cells[[index]])))
    compare <- if (codec$levels > 0) compare_categories else compare_numbers
    compare(observed[!is.na(observed)], drawn[!is.na(drawn)], codec)
  })
  gather <- function(field, none) vapply(rows, function(row) row[[field]] %||% none, none)
  figures <- c("observed_mean", "observed_sd", "drawn_mean", "drawn_sd", "beyond")
  data.frame(
    level = gather("level", NA_character_), lapply(rlang::set_names(figures), gather, NA_real_)
  )
}

compare_numbers <- function(observed, drawn, codec) {
  moments <- function(x, names) {
    if (length(x) == 0) {
      return(NULL)
    }
    standard <- centre_and_scale(x)
    spread <- if (length(x) == 1) NA_real_ else if (min(x) == max(x)) 0 else standard$scale
    rlang::set_names(list(standard$centre, spread), names)
  }
  outside <- drawn < min(observed, Inf) | drawn > max(observed, -Inf)
  c(
    moments(observed, c("observed_mean", "observed_sd")),
    moments(drawn, c("drawn_mean", "drawn_sd")),
    list(beyond = if (length(drawn) > 0) mean(outside))
  )
}

compare_categories <- function(observed, drawn, codec) {
  commonest <- which.max(tabulate(observed + 1)) - 1
  list(
    level = category_name(codec, decode_cells(codec, commonest)),
    observed_mean = mean(observed == commonest),
    drawn_mean = if (length(drawn) > 0) mean(drawn == commonest)
  )
}

category_name <- function(codec, cell) {
  labels <- codec$attributes[["labels"]]
  if (cell %in% labels) {
    return(names(labels)[match(cell, labels)])
  }
  if (is.null(labels)) format(new_column(codec, cell), justify = "none") else format(cell)
}

# The `observed` and the `drawn` values of each of `columns` (see compare_draws()) as short text.
draws_as_text <- function(columns, codecs) {
  side <- function(means, sds) {
    vapply(seq_along(codecs), function(index) {
      if (columns$filled[index] == 0) {
        return("")
      }
      if (codecs[[index]]$levels > 0) {
        return(paste(format_share(means[index]), shorten(columns$level[index], 14)))
      }
      format_moments(means[index], sds[index], columns$observed_sd[index], codecs[[index]])
    }, "")
  }
  data.frame(
    observed = side(columns$observed_mean, columns$observed_sd),
    drawn = side(columns$drawn_mean, columns$drawn_sd)
  )
}

# A mean has the digits that matter beside `spread`.
format_moments <- function(mean, sd, spread, codec) {
  classes <- codec$attributes[["class"]]
  if (any(c("Date", "POSIXct") %in% classes)) {
    seconds <- if ("Date" %in% classes) seconds_in[["d"]] else 1
    timed <- seconds == 1 && !isTRUE(spread > 2 * seconds_in[["d"]])
    when <- format(new_column(codec, mean), if (timed) "%Y-%m-%d %H:%M" else "%Y-%m-%d")
    return(if (is.na(sd)) when else sprintf("%s (%s)", when, format_seconds(sd * seconds)))
  }
  extra <- if (isTRUE(spread > 0 && abs(mean) > spread)) floor(log10(abs(mean) / spread)) else 0
  centre <- format(mean, digits = min(3 + extra, 7))
  if (is.na(sd)) centre else sprintf("%s (%s)", centre, format(sd, digits = 3))
}

seconds_in <- c(s = 1, min = 60, h = 3600, d = 86400)

format_seconds <- function(seconds) {
  unit <- max(which(seconds >= seconds_in), 1)
  paste(format(seconds / seconds_in[[unit]], digits = 2), names(seconds_in)[unit])
}

format_share <- function(share) {
  text <- ifelse(share > 0 & share < 0.005, "<1%", paste0(round(100 * share), "%"))
  replace(text, is.na(share), "")
}

print_draws <- function(x, n) {
  gappy <- which(x$columns$filled > 0)
  if (length(gappy) == 0) {
    return()
  }
  shown <- utils::head(gappy, n)
  columns <- x$columns[shown, ]
  has_rhat <- !all(is.na(columns$rhat))
  cat("\n")
  write_columns(columns$column, c(
    list(filled = format_count(columns$filled)), x$compared[shown, ],
    list(beyond = format_share(columns$beyond)),
    if (has_rhat) list("R-hat" = ifelse(is.na(columns$rhat), "", sprintf("%.2f", columns$rhat)))
  ))
  write_more_columns(length(gappy) - n)
  cat("\nModels:\n")
  users <- split(encodeString(columns$column), factor(columns$model, unique(columns$model)))
  write_wrapped(sprintf("* %s: %s.", vapply(users, toString, ""), names(users)))
  cat("\n")
  write_wrapped(paste(
    "`observed` and `drawn` give the mean (SD), or the share of the commonest category. They",
    "differ where the rows with gaps differ from the others. `beyond` is the share of draws",
    "outside the observed range.",
    if (has_rhat) "R-hat is near 1 when the chains agree; one that is high beyond noise is flagged."
  ))
}

# A table of text under its names, after `labels` that are cut to the width that is left.
write_columns <- function(labels, columns, least_width = 8) {
  aligned <- Map(function(name, x) format(c(name, x), justify = "right"), names(columns), columns)
  lines <- do.call(paste, c(unname(aligned), sep = "  "))
  if (max(nchar(lines, "width")) + 2 * least_width > getOption("width")) {
    lines <- do.call(paste, unname(aligned))
  }
  labels <- shorten(labels, max(getOption("width") - max(nchar(lines, "width")) - 1, least_width))
  writeLines(trimws(paste(format(c("column", labels)), lines), "right"))
}
