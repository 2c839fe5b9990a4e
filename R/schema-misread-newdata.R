# Signs that new rows were read, or are spelled, in another way than the table that was fitted.

# A fit's column that new rows spell another way would be filled as if it were absent.
check_respelled_names <- function(absent, spare, call) {
  fold <- function(names) {
    gsub("^x(?=[0-9])|[[:punct:] ]", "", fold_text(encodeString(names)), perl = TRUE)
  }
  variants <- match(fold(absent), fold(spare), incomparables = "")
  first <- which(!is.na(variants))[1]
  if (!is.na(first)) {
    headline <- sprintf(
      "`newdata` must have the fit's column %s, not %s.",
      quote_text(absent[first]), quote_text(spare[variants[first]])
    )
    abort_lines(headline, "Rename it, or read both files in the same way.", call)
  }
}

unconverted_text <- function(x) {
  example <- as.character(x[!column_gaps(x)][1])
  sprintf("holds text such as %s. Convert it first.", quote_text(example))
}

# A cell that is observed, yet missing in `table`, holds a category that the fit has not seen.
warn_about_unseen <- function(schema, columns, table, call) {
  lines <- lapply(which(table$levels > 0), function(index) {
    x <- columns[[schema$modelled[index]]]
    unknown <- is.na(table$values[, index])
    if (all(is.na(.subset(x, unknown))) || !is_text(x)) {
      return(NULL)
    }
    codec <- schema$codecs[[index]]
    known <- new_column(codec, codec$categories)
    problem <- misread_unseen(as.character(unique(x[unknown])), known)
    about_column(schema$labels[schema$modelled[index]], problem)
  })
  if (any(lengths(lines) > 0)) warn_lines(maybe_misread, unlist(lines), call)
}

# Categories that a fit has not seen, and that are probably its `known` ones or gaps.
misread_unseen <- function(unseen, known) {
  if (!all(validEnc(unseen))) {
    return(sprintf(
      "has text in another encoding, such as %s. Read the file with its `fileEncoding`.",
      quote_text(unseen[!validEnc(unseen)][1])
    ))
  }
  unseen <- readable_text(unseen)
  known <- readable_text(known)
  # macOS may store an accent as a character of its own, which looks the same and is not equal.
  is_decomposed <- function(text) grepl("[\u0300-\u036f]", text, perl = TRUE)
  if (any(is_decomposed(unseen)) && !any(is_decomposed(known))) {
    return(sprintf(
      "has accents as separate characters, as in %s. Join them with `utf8::utf8_normalize()`.",
      quote_text(unseen[is_decomposed(unseen)][1])
    ))
  }
  folded <- fold_text(unseen)
  variants <- match(folded, fold_text(known))
  first <- which(!is.na(variants))[1]
  if (is.na(first)) {
    return(markers_as_levels(unseen, folded))
  }
  sprintf(
    "has %s where the fit had %s, and treats it as unknown. Spell it as in the fit.",
    quote_text(unseen[first]), quote_text(known[variants[first]])
  )
}
