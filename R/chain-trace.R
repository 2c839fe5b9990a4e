# The trace of a chained sampler, and what it says about convergence.

rhat_limit <- 1.1
rhat_chance <- 0.01 # of flagging any column of a fit whose chains agree
# Sweeps of a sound chain are correlated. At a third, their mean varies about twice as much.
rhat_allowance <- 2
rhat_least_fills <- 5 # the mean of fewer is too far from normal to test

# From the mean encoded fill as a columns-by-sweeps matrix, which is NA for a column without gaps.
# The first `warm_up` sweeps are plotted, but do not count for R-hat.
chained_trace <- function(means, warm_up = 0L) {
  columns <- which(!is.na(means[, 1]))
  if (length(columns) == 0) {
    return(NULL)
  }
  trace <- list(
    step = rep(seq_len(ncol(means)), each = length(columns)),
    column = rep.int(columns, ncol(means)),
    value = as.vector(means[columns, ])
  )
  vctrs::new_data_frame(trace, warm_up = warm_up)
}

# An imputation's trace if it is from chained_trace(), and otherwise NULL.
read_chain_trace <- function(trace) {
  if (!is.null(trace[["column"]])) {
    return(trace)
  }
  format_1_prefix <- "mean fill of modelled column "
  if (NROW(trace) == 0 || !startsWith(as.character(trace$series[1]), format_1_prefix)) {
    return(NULL)
  }
  column <- as.integer(substring(trace$series, nchar(format_1_prefix) + 1))
  parts <- list(step = trace$step, column = column, value = trace$value)
  vctrs::new_data_frame(parts, warm_up = max(trace$step) %/% 2L)
}

# For each modelled column: Gelman and Rubin's `rhat` of the mean fill, with the imputations as
# chains, and whether it is `high` beyond noise. `filled` counts each column's fills.
chain_convergence <- function(imputations, filled) {
  means <- chain_means(imputations, length(filled))
  if (is.null(means)) {
    return(list(rhat = rep(NA_real_, length(filled)), high = logical(length(filled))))
  }
  sweeps <- ncol(means[[1]])
  chains <- length(means)
  ratio <- variance_ratio(means, filled)
  rhat <- sqrt((sweeps - 1 + ratio) / sweeps)
  chance <- stats::pf(ratio / rhat_allowance, chains - 1, chains * (sweeps - 1), lower.tail = FALSE)
  # Chains start apart, so cells that stay where they started do no harm while the means lie as
  # close as those of random samples of the column, whose encoded variance is about 1.
  apart <- row_variances(do.call(cbind, lapply(means, rowMeans))) > 1 / filled
  beyond_noise <- chance * sum(!is.na(rhat)) < rhat_chance & filled >= rhat_least_fills
  high <- rhat > rhat_limit & beyond_noise & apart
  list(rhat = rhat, high = high %in% TRUE)
}

# Each chain's last sweeps as a columns-by-sweeps matrix, or NULL without two chains of two sweeps.
chain_means <- function(imputations, width) {
  traces <- lapply(imputations, function(imputation) read_chain_trace(imputation$trace))
  if (length(traces) < 2 || any(lengths(traces) == 0)) {
    return(NULL)
  }
  sweeps <- min(vapply(traces, function(trace) max(trace$step) - attr(trace, "warm_up"), 0))
  if (sweeps < 2) {
    return(NULL)
  }
  lapply(traces, function(trace) {
    last <- max(trace$step)
    means <- matrix(NA_real_, width, last)
    means[cbind(trace$column, trace$step)] <- trace$value
    means[, last - sweeps + seq_len(sweeps), drop = FALSE]
  })
}

# The mean square between chains over that within them, or NA for fills that never vary. One
# cell that stays apart, in a column that is all but decided, should not pass for a disagreement. So
# the variance within chains is at least what a step of one such cell would give.
variance_ratio <- function(means, filled) {
  within <- Reduce(`+`, lapply(means, row_variances)) / length(means)
  between <- ncol(means[[1]]) * row_variances(do.call(cbind, lapply(means, rowMeans)))
  ifelse(within + between > .Machine$double.eps, between / pmax(within, 1 / filled^2), NA_real_)
}

row_variances <- function(x) {
  rowSums((x - rowMeans(x))^2) / (ncol(x) - 1)
}
