# Plots with a point for each row: one column against another, and TDM's latent space.

plot_filled_pair <- function(fit, imputation, indices, call) {
  check_pair(indices, fit$schema, call)
  indices <- indices %||% telling_pair(fit, imputation)
  numbers <- sample_fit_rows(fit, imputation, indices)
  sources <- c("observed", if (fit$draws) "drawn" else "best guess")
  source <- factor(sources[2 - stats::complete.cases(numbers$observed)], sources)
  draw_pair(fit$schema, indices, numbers$filled, source)
}

check_pair <- function(indices, schema, call) {
  check_column_count(indices, 2, 2, "scatter", call)
  if (length(schema$modelled) < 2) {
    cli::cli_abort(c(
      "A plot of pairs needs two modelled columns, and this table has one.",
      i = "Leave {.arg type} out to see its histogram."
    ), call = call)
  }
}

# The column with the most fills, after the one that goes best with it. Numbers show more than
# categories do, so they come first.
telling_pair <- function(fit, imputation) {
  codecs <- fit$schema$codecs
  numeric <- vapply(codecs, function(codec) codec$levels == 0, NA)
  filled <- count_fills(fit)$filled
  target <- order(filled == 0, !numeric, -filled)[1]
  ranks <- column_ranks(sample_fit_rows(fit, imputation)$filled, codecs)
  strength <- abs(crossprod(ranks, ranks[, target]))
  c(setdiff(order(!numeric, -strength), target)[1], target)
}

# Ranks of each column, centred and of unit length, so that their cross-products are correlations.
# A gap gets the middle rank. An unordered category is `common`, its most common level, or not.
column_ranks <- function(numbers, codecs, common = common_levels(numbers, codecs)) {
  do.call(cbind, lapply(seq_along(codecs), function(index) {
    values <- if (is.na(common[index])) numbers[, index] else numbers[, index] == common[index]
    ranks <- rank(values, na.last = "keep") - (sum(!is.na(values)) + 1) / 2
    ranks[is.na(ranks)] <- 0
    ranks / max(sqrt(sum(ranks^2)), 1e-9)
  }))
}

common_levels <- function(numbers, codecs) {
  vapply(seq_along(codecs), function(index) {
    codec <- codecs[[index]]
    if (codec$levels > 2 && !codec$ordered) which.max(tabulate(numbers[, index] + 1)) - 1 else NA
  }, 0)
}

# `numbers` has the two columns `indices`, and `source` is a factor of two levels.
draw_pair <- function(schema, indices, numbers, source) {
  codecs <- schema$codecs[indices]
  labels <- modelled_labels(schema)[indices]
  # A category is spread over a band, or its rows would hide one another.
  spread <- function(side) {
    shift <- draw_uniform(nrow(numbers), side) - 0.5
    numbers[, side] + if (codecs[[side]]$levels > 0) 0.6 * shift else 0
  }
  points <- vctrs::data_frame(x = spread(1), y = spread(2), source = source)
  points <- points[stats::complete.cases(points), ]
  axes <- lapply(1:2, function(side) column_axis(codecs[[side]], numbers[, side], 5))
  ggplot2::ggplot(points[order(points$source), ], ggplot2::aes(.data$x, .data$y)) +
    marked_points(nrow(points)) +
    ggplot2::scale_x_continuous(labels[1], breaks = axes[[1]]$breaks, labels = axes[[1]]$labels) +
    ggplot2::scale_y_continuous(labels[2], breaks = axes[[2]]$breaks, labels = axes[[2]]$labels) +
    plot_theme() +
    slant_if_crowded(axes[1])
}

# Points of two sources that differ in shape and, unless `colour` maps something else, in colour.
marked_points <- function(count, colour = "source") {
  list(
    ggplot2::geom_point(
      ggplot2::aes(colour = .data[[colour]], shape = .data$source),
      size = if (count > 500) 1.1 else 1.8, alpha = 0.75,
      # Or ggplot2 3.5 and later draw no key for a source that has no points.
      show.legend = TRUE
    ),
    ggplot2::scale_shape_manual(NULL, values = c(16, 17), drop = FALSE),
    if (colour == "source") {
      colours <- unname(plot_colours[c("sky", "vermilion")])
      ggplot2::scale_colour_manual(NULL, values = colours, drop = FALSE)
    }
  )
}

plot_latent <- function(fit, imputation, i, indices, call) {
  has_latent_space <- function(method) !is.null(method$latent)
  if (!has_latent_space(find_method(fit$method))) {
    cli::cli_abort(
      "Only method {.val {methods_that(has_latent_space)}} has a latent space, and this fit is from
       {.val {fit$method}}.",
      call = call
    )
  }
  check_column_count(indices, 1, 1, "latent", call)
  run <- fit_run(fit, NULL, NULL, call)
  migrated <- migrate_imputation(migrate_fit(fit, call), imputation, i, run, call)
  imputation$model <- migrated$imputation$model
  numbers <- sample_fit_rows(fit, imputation)
  sources <- c("complete row", "row with fills")
  has_fills <- rowSums(is.na(numbers$observed) & !is.na(numbers$filled)) > 0
  rows <- vctrs::data_frame(source = factor(sources[1 + has_fills], sources))
  if (!is.null(indices)) {
    rows$colour <- colour_values(fit$schema$codecs[[indices]], numbers$filled[, indices])
  }
  spaces <- lapply(both_spaces(fit, imputation, numbers$filled), function(points) {
    vctrs::vec_cbind(leading_components(points), rows)
  })
  points <- vctrs::vec_rbind(!!!spaces, .names_to = "space")
  ggplot2::ggplot(points[order(points$source), ], ggplot2::aes(.data$x, .data$y)) +
    marked_points(nrow(points), if (is.null(indices)) "source" else "colour") +
    ggplot2::facet_wrap("space", scales = "free") +
    ggplot2::labs(x = "First principal component", y = "Second principal component") +
    plot_theme() +
    ggplot2::theme(legend.box = "vertical", legend.spacing.y = ggplot2::unit(0, "pt")) +
    if (!is.null(indices)) colour_scale(fit$schema, indices, rows$colour)
}

# Filled rows as the flow's input and as its output.
both_spaces <- function(fit, imputation, numbers) {
  schema <- fit$schema
  values <- t((t(numbers) - schema$centre) / schema$scale)
  # A cell that `applies` skips stands at the mean, or at the first category.
  values[is.na(values)] <- 0
  table <- new_table(values, vapply(schema$codecs, `[[`, 0L, "levels"))
  latent <- find_method(fit$method)$latent(imputation$model, table)
  list("Data space" = feature_rows(table), "Latent space" = latent)
}

leading_components <- function(points) {
  table <- new_table(points)
  components <- core_principal_components(table, 2, one_thread())
  scores <- core_component_scores(components, table, one_thread())
  vctrs::data_frame(x = scores[, 1], y = scores[, 2])
}

colour_values <- function(codec, numbers) {
  if (codec$levels == 0) {
    return(numbers)
  }
  cuts <- category_cuts(codec, list(numbers[!is.na(numbers)], numeric()), length(plot_colours))
  bins <- replace(numbers, !is.na(numbers), cuts$bins[[1]])
  factor(bins, cuts$axis$breaks, make.unique(cuts$axis$labels))
}

colour_scale <- function(schema, index, values) {
  label <- modelled_labels(schema)[index]
  if (is.factor(values)) {
    return(ggplot2::scale_colour_manual(label, values = plot_palette(nlevels(values))))
  }
  axis <- column_axis(schema$codecs[[index]], values, 3)
  ggplot2::scale_colour_viridis_c(name = label, breaks = axis$breaks, labels = axis$labels)
}
