# Signs that a file was read with the wrong settings. Each message has an example and the cure.

misread_limits <- list(
  # Raising one of these gives fewer messages.
  separated = 0.9, # the share of values that hold a separator, in whole rows
  dated = 0.8, # the share of values that look like dates, in a column of dates
  number_names = 0.6, # the share of numeric columns named by a value in their range, with no header
  # Raising one of these gives more.
  stray = 0.1, # the words for each number, in a column of numbers
  blank_rows = 0.001 # the blank rows that the other gaps would give by chance
)

# A file split at the wrong separator is one column of text, and nothing can be made of it.
check_separator <- function(columns, call, arg = "data") {
  if (length(columns) > 1 || !is_text(columns[[1]])) {
    return()
  }
  values <- readable_text(utils::head(columns[[1]], 100))
  separator <- find_separator(values, c(";", "\t", "|", ","))
  # One comma between digits is a decimal mark.
  if (is.null(separator) || all(grepl("^[-+]?[0-9]+(,[0-9]+)?$", values))) {
    return()
  }
  cli::cli_abort(c(
    "{.arg {arg}} is one column of text that looks like whole rows, such as {.val {values[1]}}.",
    i = "Read the file with {.val {separator}} as the separator, skipping any lines above the
         header."
  ), call = call)
}

find_separator <- function(values, separators) {
  splits <- \(separator) mean(grepl(separator, values, fixed = TRUE)) >= misread_limits$separated
  if (length(values) > 0) Find(splits, separators)
}

maybe_misread <- "The table may have been misread."

# Lines for a warning about the names, and about the values of the columns that are `checked`.
signs_of_misreading <- function(schema, columns, checked) {
  checked <- checked & schema$left_out %in% c(NA, "identifier", "levels")
  in_columns <- lapply(which(checked & vapply(columns, is_text, NA)), function(position) {
    x <- columns[[position]]
    codec <- schema$codecs[[match(position, schema$modelled)]]
    about_column(schema$labels[position], c(misread_text(x), blanks_as_level(x, codec)))
  })
  c(values_as_names(columns, schema$labels), unlist(in_columns, use.names = FALSE))
}

about_column <- function(label, problem) {
  if (!is.null(problem)) paste("Column", quote_text(label), problem)
}

# Like their originals, the compatible functions may take a blank for a value.
blanks_as_level <- function(x, codec) {
  blanks <- codec$categories[column_gaps(new_column(codec, codec$categories))]
  if (length(blanks) > 0 && any(unclass(x) %in% blanks)) {
    paste(
      "has blank cells, which count as a category here.",
      'To have them filled, make them `NA`, as reading with `na.strings = c("", "NA")` does.'
    )
  }
}

# Readers turn a first row of numbers into names such as "X7.4" or "7.4".
values_as_names <- function(columns, labels) {
  if (!any(grepl("^X?[-.0-9]", labels, perl = TRUE, useBytes = TRUE))) {
    return(NULL)
  }
  numeric <- which(vapply(columns, function(x) is.numeric(x) && !is.object(x), NA))
  numbers <- suppressWarnings(as.numeric(sub("^X", "", labels[numeric], useBytes = TRUE)))
  # Names that count up, such as years or wavelengths, are real names.
  if (counts_in_order(numbers)) {
    return(NULL)
  }
  is_inside <- function(x, number) isTRUE(any(x <= number) && any(x >= number))
  inside <- numeric[mapply(is_inside, columns[numeric], numbers)]
  if (length(inside) >= max(3, misread_limits$number_names * length(numeric))) {
    paste(
      "Names such as", quote_text(labels[inside[1]]), "look like the first row of values.",
      "If the file has no header, read it with `header = FALSE`."
    )
  }
}

counts_in_order <- function(numbers) {
  numbers <- numbers[!is.na(numbers)]
  !is.unsorted(numbers) || !is.unsorted(-numbers) || all(numbers %in% seq_len(max_columns))
}

readable_text <- function(x) {
  text <- as.character(x)
  text[!is.na(text) & !is_blank(text) & validEnc(text) & Encoding(text) != "bytes"]
}

# One spelling for texts that differ only in case or spaces.
fold_text <- function(text) {
  tolower(gsub("^ | $", "", gsub("[\\h\\v]+", " ", text, perl = TRUE), perl = TRUE))
}

misread_text <- function(x) {
  values <- readable_text(utils::head(unique(x), max_levels))
  if (length(values) == 0) {
    return(NULL)
  }
  folded <- fold_text(values)
  misread_digits(values, folded, is.factor(x)) %||% variant_levels(values, folded) %||%
    markers_as_levels(values, folded)
}

misread_digits <- function(values, folded, is_factor) {
  if (any(grepl("\\d", values, perl = TRUE))) {
    trimmed <- trimws(values, whitespace = "[\\h\\v]")
    marker <- folded %in% missing_markers
    split_rows(values) %||% dates_as_text(trimmed[!marker]) %||%
      numbers_as_text(trimmed, marker, is_factor)
  }
}

# What people type for a missing value. The doubtful ones are often real categories.
sure_markers <- c("n/a", "#n/a", "n.a.", "na", "nan", "null", "?", ".")
missing_markers <- c(sure_markers, "-", "--", "\u2013", "\u2014", "none", "missing", "unknown")

split_rows <- function(values) {
  separator <- find_separator(values, c(";", "\t"))
  if (!is.null(separator) && any(grepl("[0-9][;\t]|[;\t][0-9]", values))) {
    sprintf(
      "looks like several columns, as in %s. Read the file with %s as the separator.",
      quote_text(values[1]), quote_text(separator)
    )
  }
}

dates_as_text <- function(values) {
  month <- "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
  pattern <- paste0(
    "^([a-z]+,? )?(\\d{4}([-/.])\\d{1,2}\\3\\d{1,2}|\\d{1,2}([-/.])\\d{1,2}\\4(\\d{4}|\\d{2})|",
    "\\d{1,2}(st|nd|rd|th|\\.)?[- ]", month, "[-, ]+\\d{2,4}|",
    month, " \\d{1,2}(st|nd|rd|th)?,? \\d{4})($|[ t,])"
  )
  dated <- grepl(pattern, utils::head(values, 200), ignore.case = TRUE, perl = TRUE)
  if (length(values) > 2 && mean(dated) >= misread_limits$dated) {
    sprintf(
      "holds dates as text, such as %s. Convert it with `as.Date()` or `as.POSIXct()`.",
      quote_text(values[which(dated)[1]])
    )
  }
}

numbers_as_text <- function(values, marker, is_factor) {
  plain <- !is.na(suppressWarnings(as.numeric(values))) & !marker
  # Decimal commas, thousands marks, currency and percent signs, and other minus signs.
  pattern <- "^[-+(\u2212]?\\p{Sc}?\\h?-?\\d[\\d.,'\u2019\\h]*(e[-+]?\\d+)?\\h?[%\\p{Sc}]?[-)]?$"
  spelled <- !plain & grepl(pattern, values, ignore.case = TRUE, perl = TRUE)
  stray <- !plain & !spelled & !marker
  numbers <- sum(plain | spelled)
  # A few numbers beside a word, as in 0, 1, 2, "3 or more", are categories.
  most_stray <- if (numbers >= 10) max(3, misread_limits$stray * numbers) else 0
  if (numbers < 2 || sum(stray) > most_stray) {
    return(NULL)
  }
  cure <- function(example, advice) {
    sprintf("holds numbers as text, such as %s. %s", quote_text(example[1]), advice)
  }
  # Three digits after a comma could be thousands, so only other counts settle it.
  decimal_comma <- spelled & grepl("\\d,(\\d{1,2}|\\d{4,})$", values, perl = TRUE)
  if (any(decimal_comma)) {
    cure(values[decimal_comma], 'Read the file with `dec = ","`; check its thousands marks too.')
  } else if (any(spelled)) {
    cure(values[spelled], "Rewrite them with only digits, a decimal point and a leading minus.")
  } else if (any(stray)) {
    cure(values[stray], "Correct that cell, or skip title, header and total lines when reading.")
  } else if (any(marker)) {
    cure(values[marker], "Declare it as missing when reading, as with `na.strings`.")
  } else if (!is_factor && any(grepl(".", values, fixed = TRUE), numbers > 20)) {
    cure(values, "Convert it with `as.numeric()`, or list it in `carry` or `types`.")
  }
}

variant_levels <- function(values, folded) {
  variant <- anyDuplicated(folded)
  if (variant > 0) {
    sprintf(
      "has levels that differ only in case or spaces, such as %s and %s. %s",
      quote_text(values[match(folded[variant], folded)]), quote_text(values[variant]),
      "Give each one spelling, as `tolower()` and `trimws()` do."
    )
  }
}

markers_as_levels <- function(values, folded) {
  found <- which(folded %in% sure_markers)
  if (length(found) > 0) {
    sprintf(
      "has the category %s. If that means missing, say so when reading, as with `na.strings`.",
      quote_text(values[found[1]])
    )
  }
}

# Rows with nothing observed are filled. When the columns' other gaps cannot explain them, they are
# probably blank lines of a file.
note_blank_rows <- function(values, columns = seq_len(ncol(values))) {
  blank <- seq_len(nrow(values))
  for (column in columns) {
    blank <- blank[is.na(values[blank, column])]
    if (length(blank) == 0) {
      return()
    }
  }
  rates <- (colSums(is.na(values))[columns] - length(blank)) / (nrow(values) - length(blank))
  if (length(columns) > 2 && isTRUE(nrow(values) * prod(rates) < misread_limits$blank_rows)) {
    cli::cli_inform(c(
      "{length(blank)} row{?s} ha{?s/ve} nothing observed, from row {blank[1]}.",
      i = "If these are blank lines of a file, drop them first: they count as rows of gaps."
    ), class = "infill_message")
  }
}
