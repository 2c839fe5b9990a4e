# The positions of every list and vector within a list, as paths for `[[`.
part_paths <- function(x, path = integer()) {
  inner <- if (is.list(x)) {
    parts <- unclass(x)
    lapply(which(lengths(parts) > 0), function(i) part_paths(parts[[i]], c(path, i)))
  }
  own <- if (length(path) > 0 && (is.list(x) || is.atomic(x))) list(path)
  c(own, unlist(inner, recursive = FALSE, use.names = FALSE))
}

# Cuts a stored model, or overwrites a few of its bytes. Half of the places are near the start,
# where sizes and indices are commonest.
damage_bytes <- function(bytes) {
  at <- sample.int(min(length(bytes), sample(c(1000, Inf), 1)), 1)
  numbers <- list(-1L, 0L, 3L, 70000L, .Machine$integer.max, NaN, Inf, -1e300)
  run <- writeBin(sample(numbers, 1)[[1]], raw())
  aligned <- (at - 1) %/% length(run) * length(run) + seq_along(run)
  switch(sample(4, 1, prob = c(1, 3, 3, 3)),
    bytes[seq_len(at - 1)],
    replace(bytes, at, xor(bytes[at], as.raw(2^sample(0:7, 1)))),
    replace(bytes, at, as.raw(sample(0:255, 1))),
    replace(bytes, aligned, run)
  )
}

# Shortens or repeats any other part, or changes its type or one of its values.
damage_part <- function(part) {
  at <- sample.int(length(part), 1)
  edited <- unclass(part)
  edited[at] <- switch(typeof(part),
    character = sample(c("edited", NA), 1),
    list = list("edited"),
    logical = sample(c(!part[[at]], NA), 1),
    integer = sample(c(NA, -1L, 0L, 2L, .Machine$integer.max), 1),
    sample(c(NaN, Inf, -Inf, -1, 0, 0.5, 2e9, 1e300), 1)
  )
  attributes(edited) <- attributes(part)
  others <- list(unclass(part)[-at], rep(unclass(part), 2), NULL, "text")
  if (stats::runif(1) < 0.6) edited else sample(others, 1)[[1]]
}

damage_at <- function(x, path) {
  if (length(path) == 0) {
    return(if (is.raw(x)) damage_bytes(x) else damage_part(x))
  }
  parts <- unclass(x)
  parts[path[1]] <- list(damage_at(parts[[path[1]]], path[-1]))
  `oldClass<-`(parts, oldClass(x))
}

# Damages `x` in `count` ways, in its stored bytes or else in its other parts. Gives the message of
# each error of `use(x)`, or NA where it gave a result.
damage_outcomes <- function(x, use, count, stored) {
  paths <- Filter(function(path) is.raw(unclass(x)[[path]]) == stored, part_paths(x))
  # Each top part is as likely as any other, however many parts it holds.
  tops <- vapply(paths, `[`, 0, 1)
  chosen <- sample(paths, count, replace = TRUE, prob = 1 / tabulate(tops)[tops])
  vapply(chosen, function(path) {
    broken <- damage_at(x, path)
    tryCatch(
      {
        suppressWarnings(suppressMessages(use(broken)))
        NA_character_
      },
      error = conditionMessage
    )
  }, "")
}
