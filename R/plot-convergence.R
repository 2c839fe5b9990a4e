# The course of training, from a trace: a data frame of `step`, `series` and `value`, or one from
# chained_trace().

traced_by_default <- 12

plot_fit_trace <- function(fit, imputations, indices, call) {
  traces <- lapply(utils::head(imputations, length(plot_colours)), `[[`, "trace")
  if (NROW(traces[[1]]) == 0) {
    cli::cli_abort(c(
      "This fit from method {.val {fit$method}} has no record of training to plot.",
      i = "To check it, use {.code type = \"fills\"} or {.fn summary}."
    ), call = call)
  }
  chained <- !is.null(read_chain_trace(traces[[1]]))
  if (chained) traces <- lapply(traces, read_chain_trace)
  trace <- vctrs::vec_rbind(!!!traces, .names_to = "imputation")
  trace$imputation <- factor(trace$imputation)
  if (chained) {
    trace <- name_traced_columns(trace, fit$schema, indices, call)
  } else {
    check_column_count(indices, 0, 0, "convergence", call)
  }
  draw_trace(trace, if (chained) "Sweep" else find_method(fit$method)$step_label %||% "Step") +
    ggplot2::geom_line(ggplot2::aes(colour = .data$imputation), show.legend = length(traces) > 1) +
    ggplot2::scale_colour_manual("Imputation", values = plot_palette(length(traces))) +
    ggplot2::guides(colour = ggplot2::guide_legend(nrow = 1))
}

# A method knows its columns by position and on the encoded scale.
name_traced_columns <- function(trace, schema, indices, call) {
  labels <- modelled_labels(schema)
  traced <- unique(trace$column)
  untraced <- setdiff(indices, traced)
  if (length(untraced) > 0) {
    cli::cli_abort(c(
      "{.arg columns} must name traced columns, and {.val {labels[untraced[1]]}} is none.",
      i = "The fit traces these columns with gaps: {.val {labels[traced]}}."
    ), call = call)
  }
  check_column_count(indices, 1, most_plotted_columns, "convergence", call)
  trace <- trace[trace$column %in% (indices %||% utils::head(traced, traced_by_default)), ]
  index <- trace$column
  trace$value <- trace$value * schema$scale[index] + schema$centre[index]
  categorical <- vapply(schema$codecs, function(codec) codec$levels > 0, NA)
  kinds <- ifelse(categorical, "\nmean code", "\nmean fill")
  trace$series <- paste0(make.unique(shorten(labels, 20)), kinds)[index]
  trace
}

plot_synthesizer_trace <- function(synthesizer) {
  measures <- c(
    discrepancy = "Discrepancy\n0 is best", closeness = "Closeness\nunder 1 copies",
    neglect = "Neglect\nfar over 1 is collapse"
  )
  checks <- synthesizer$trace
  trace <- vctrs::data_frame(
    step = rep(checks$step, length(measures)), series = rep(unname(measures), each = nrow(checks)),
    value = unlist(checks[names(measures)], use.names = FALSE)
  )
  draw_trace(trace, "Step") +
    ggplot2::geom_vline(xintercept = synthesizer$step, linetype = "dashed", colour = "grey40") +
    (if (nrow(checks) > 1) ggplot2::geom_line(colour = plot_colours[["blue"]])) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = 1) +
    ggplot2::labs(caption = "The dashed line marks the step that was kept.")
}

# A panel for each series, still without its lines.
draw_trace <- function(trace, step) {
  trace$series <- factor(trace$series, unique(trace$series))
  panels <- nlevels(trace$series)
  ggplot2::ggplot(trace, ggplot2::aes(.data$step, .data$value)) +
    ggplot2::facet_wrap("series", ncol = grid_columns(panels), scales = "free") +
    ggplot2::scale_x_continuous(step, breaks = function(limits) unique(round(pretty(limits, 4)))) +
    ggplot2::labs(y = NULL) +
    plot_theme(panels)
}
