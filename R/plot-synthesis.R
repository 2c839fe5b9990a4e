# Synthetic rows beside real ones.

# Two matrices of numbers, `real` and `synthetic`, with a column for each modelled one.
real_and_synthetic <- function(synthesizer, real, call) {
  check_table(real, call = call)
  schema <- synthesizer$schema
  columns <- table_columns(real)
  rows <- thin_rows(real_rows(columns), 20000)
  synthetic <- synthesize(synthesizer, max(length(rows), 1000), seed = synthesizer$seed)
  hint <- "Pass the table that the synthesizer was fitted to."
  list(
    real = schema_numbers(schema, columns, rows, "real", hint, call),
    synthetic = schema_numbers(schema, table_columns(synthetic), TRUE, "real", hint, call)
  )
}

plot_synthetic_columns <- function(schema, numbers, indices, call) {
  check_column_count(indices, 1, most_plotted_columns, "columns", call)
  shown <- indices %||% seq_along(schema$modelled)
  histograms <- lapply(shown, function(index) {
    paired_histogram(schema$codecs[[index]], numbers$real[, index], numbers$synthetic[, index])
  })
  names(histograms) <- modelled_labels(schema)[shown]
  draw_histograms(histograms, names(numbers), is.null(indices))
}

plot_synthetic_pair <- function(schema, numbers, indices, call) {
  check_pair(indices, schema, call)
  if (is.null(indices)) {
    pairs <- pair_correlations(schema, numbers, first_columns(schema))
    numeric <- vapply(schema$codecs, function(codec) codec$levels == 0, NA)
    best <- order(-(numeric[pairs$first] + numeric[pairs$second]), -abs(pairs$real))[1]
    indices <- c(pairs$first[best], pairs$second[best])
  }
  # Equally many of each, so that one is no denser for being larger.
  count <- min(nrow(numbers$real), most_plotted_rows / 2)
  shown <- lapply(numbers, function(values) {
    values[thin_rows(seq_len(nrow(values)), count), indices, drop = FALSE]
  })
  source <- factor(rep(names(numbers), each = count), names(numbers))
  draw_pair(schema, indices, do.call(rbind, shown), source) + ggplot2::facet_wrap("source") +
    ggplot2::theme(legend.position = "none")
}

first_columns <- function(schema) {
  seq_len(min(length(schema$modelled), most_plotted_columns))
}

# For each pair of the columns `indices`, its `real` and its `synthetic` rank correlation.
pair_correlations <- function(schema, numbers, indices) {
  codecs <- schema$codecs[indices]
  numbers <- lapply(numbers, function(values) values[, indices, drop = FALSE])
  common <- common_levels(numbers$real, codecs)
  pairs <- which(upper.tri(diag(length(indices))), arr.ind = TRUE)
  correlations <- lapply(numbers, function(values) {
    ranks <- column_ranks(values, codecs, common)
    # Each pair is scaled over the rows that have both, or gaps would shrink its correlation.
    squares <- crossprod(ranks^2, !is.na(values))
    (crossprod(ranks) / pmax(sqrt(squares * t(squares)), 1e-9))[pairs]
  })
  vctrs::data_frame(first = indices[pairs[, 1]], second = indices[pairs[, 2]], !!!correlations)
}

plot_correlations <- function(schema, numbers, indices, call) {
  check_column_count(indices, 2, most_plotted_columns, "correlations", call)
  check_pair(NULL, schema, call)
  pairs <- pair_correlations(schema, numbers, indices %||% first_columns(schema))
  labels <- shorten(modelled_labels(schema), 20)
  pairs$pair <- paste(labels[pairs$first], "and", labels[pairs$second])
  worst <- pairs[which.max(abs(pairs$real - pairs$synthetic)), ]
  caption <- sprintf(
    "Furthest from the line (triangle): %s,\n%.2f in real rows and %.2f in synthetic ones.",
    worst$pair, worst$real, worst$synthetic
  )
  if (is.null(indices) && length(labels) > most_plotted_columns) {
    caption <- paste(caption, "Of the first", most_plotted_columns, "columns.")
  }
  many <- nrow(pairs) > 200
  ggplot2::ggplot(pairs, ggplot2::aes(.data$real, .data$synthetic)) +
    ggplot2::geom_abline(colour = plot_colours[["grey"]]) +
    ggplot2::geom_point(
      colour = plot_colours[["blue"]], size = if (many) 0.6 else 2, alpha = if (many) 0.3 else 0.8
    ) +
    ggplot2::geom_point(data = worst, colour = plot_colours[["vermilion"]], shape = 17, size = 3) +
    ggplot2::coord_fixed(xlim = c(-1, 1), ylim = c(-1, 1)) +
    ggplot2::labs(x = "Real rank correlation", y = "Synthetic", caption = caption) +
    plot_theme()
}
