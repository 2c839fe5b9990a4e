# A chain cannot move a row that lacks both a city and its country, or both a job and its hours:
# each fill confirms the other, whatever the rest of the row says. So a first model, which does not
# see the column that follows, fills the one that leads in those rows. A second fills all else.

# For each column that leads in some row: its `column` and its `followers` in the encoded table.
# `gaps` has those of the system's columns.
find_leaders <- function(system, gaps) {
  relations <- system$relations[kinds_of(system$relations) %in% c("nesting", "structure")]
  pairs <- lapply(relations, .subset2, "columns")
  pairs <- Filter(function(pair) !any(pair %in% replaced_places(system)), pairs)
  sources <- vapply(pairs, `[`, 0L, 1)
  targets <- vapply(pairs, `[`, 0L, 2)
  levels <- vapply(system$domains[sources], function(domain) length(domain$frequencies), 0L)
  leaders <- list()
  taken <- integer()
  # Cities go before countries, and categories before numbers.
  for (source in unique(sources[order(-levels)])) {
    followers <- setdiff(targets[sources == source], vapply(leaders, .subset2, 0L, "column"))
    is_tied <- Reduce(`&`, gaps[c(source, followers)])
    if (source %in% taken || length(followers) == 0 || !any(is_tied)) next
    leaders <- c(leaders, list(list(column = source, followers = followers)))
    taken <- c(taken, followers)
  }
  lapply(leaders, lapply, function(places) system$columns[places])
}

# The method in those two stages. Its model has a `first` and a `second`, and the tuned settings of
# the first are `leading`.
with_leaders <- function(method, leaders) {
  if (length(leaders) == 0) {
    return(method)
  }
  inner <- method
  hidden <- function(table) blank_columns(table, unlist(lapply(leaders, .subset2, "followers")))
  first_run <- function(run) branch_run(run, seed_keys$leaders)
  replace_present(method, list(
    tune = function(table, settings, run) {
      leading <- inner$tune(hidden(table), settings, first_run(run))
      c(inner$tune(table, settings, run), list(leading = leading))
    },
    report = function(model, settings) inner$report(model$second, settings),
    latent = function(model, table) inner$latent(model$second, table),
    fit = function(table, settings, run) {
      first <- inner$fit(hidden(table), settings$leading %||% settings, first_run(run))
      fit_after_leaders(inner, leaders, first, table, settings, run)
    },
    fit_each = function(table, settings, run, seeds) {
      runs <- lapply(seeds, function(seed) replace(run, "seed", seed))
      first_seeds <- unlist(lapply(runs, function(own) first_run(own)$seed))
      firsts <- inner$fit_each(hidden(table), settings$leading %||% settings, run, first_seeds)
      map_with_progress(seq_along(seeds), "Imputing", run, function(number, run) {
        run$seed <- seeds[number]
        fit_after_leaders(inner, leaders, firsts[[number]], table, settings, run)
      })
    },
    predict = function(model, table, settings, run) {
      if (!any(unlist(lapply(leaders, tied_rows, table)))) {
        return(inner$predict(model$second, table, settings, run))
      }
      leading <- settings$leading %||% settings
      first <- inner$predict(model$first, hidden(table), leading, first_run(run))
      second <- inner$predict(model$second, led_table(leaders, table, first), settings, run)
      led_fills(leaders, table, first, second)
    }
  ))
}

fit_after_leaders <- function(method, leaders, first, table, settings, run) {
  result <- method$fit(led_table(leaders, table, first$fills), settings, run)
  result$fills <- led_fills(leaders, table, first$fills, result$fills)
  result$model <- list(first = first$model, second = result$model)
  # The second chain holds these fills still, so its trace says nothing of them.
  result$trace <- trace_without(result$trace, unlist(leaders))
  result
}

tied_rows <- function(leader, table) {
  rowSums(!is.na(table$values[, c(leader$column, leader$followers), drop = FALSE])) == 0
}

# For each gap of the leader, whether the first model fills it.
tied_gaps <- function(leader, table) {
  tied_rows(leader, table)[is.na(table$values[, leader$column])]
}

led_table <- function(leaders, table, first) {
  for (leader in leaders) {
    fills <- first$values[[leader$column]][tied_gaps(leader, table)]
    table$values[tied_rows(leader, table), leader$column] <- fills
  }
  table
}

# The fills of `table`, from those of both models.
led_fills <- function(leaders, table, first, second) {
  for (leader in leaders) {
    column <- leader$column
    is_free <- !tied_gaps(leader, table)
    second$values[[column]] <- replace(first$values[[column]], is_free, second$values[[column]])
    probabilities <- first$probabilities[[column]]
    if (is.null(probabilities)) next
    if (any(is_free)) probabilities[, is_free] <- second$probabilities[[column]]
    second$probabilities[[column]] <- probabilities
  }
  second
}
