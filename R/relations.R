# Exact relations between columns: finding them, and saying what they are.
#
# A relation is a list with the fields of Relation in src/core/relations/relation.h. Its `columns`
# count the modelled columns, its `kind` counts `relation_kinds`, and its `limits` are a matrix with
# a column for each state of the source.

relation_kinds <- c("identity", "order", "nesting", "structure", "cuts")
dated_classes <- c("Date", "POSIXct")

kinds_of <- function(relations) {
  relation_kinds[vapply(relations, .subset2, 0L, "kind")]
}

check_relations <- function(relations, call) {
  is_numbers <- is.numeric(relations) && length(relations) > 0 && !anyNA(relations) &&
    all(relations < 0 & relations == round(relations))
  if (!rlang::is_bool(relations) && !is_numbers) {
    rule <- "TRUE, FALSE, or negative numbers such as -2 to turn off relation 2"
    abort_argument("relations", rule, relations, call)
  }
  relations
}

# What the real rows show, each with `is_kept`. The columns at `unsearched` take no part.
find_relations <- function(schema, columns, wanted, unsearched, run, call) {
  searched <- which(!schema$modelled %in% unsearched)
  if (isFALSE(wanted) || length(searched) < 2) {
    return(list())
  }
  codecs <- schema$codecs[searched]
  numbers <- Map(encode_column, codecs, columns[schema$modelled[searched]])
  if (any(synthetic_rows(columns))) numbers <- lapply(numbers, `[`, real_rows(columns))
  measures <- vapply(codecs, function(codec) measure_of(codec$attributes), "")
  are_times <- measures %in% dated_classes
  kinds <- paste(measures, are_times | schema$whole[searched])
  found <- core_find_relations(unname(numbers), list(
    levels = vapply(codecs, .subset2, 0L, "levels"), kinds = match(kinds, kinds),
    are_times = are_times, steps = (schema$support$step / schema$support$divisor)[searched]
  ), run)
  off <- if (is.numeric(wanted)) -wanted
  if (any(off > length(found))) {
    cli::cli_abort(
      "{.arg relations} cannot turn off relation {max(off)}: the table has {length(found)}.",
      call = call
    )
  }
  Map(function(relation, number) {
    relation$columns <- searched[relation$columns]
    c(relation, is_kept = !number %in% off)
  }, found, seq_along(found))
}

# Only numbers that measure the same thing can be compared.
measure_of <- function(attributes) {
  dated <- intersect(attributes[["class"]], dated_classes)
  if (length(dated) > 0) dated else toString(attributes[["units"]])
}

# A line for each relation, with its number.
describe_relations <- function(relations, schema) {
  labels <- encodeString(modelled_labels(schema))
  texts <- vapply(relations, function(relation) {
    describe <- switch(kinds_of(list(relation)),
      identity = describe_identity,
      order = describe_order,
      nesting = function(relation, labels, codecs) paste(labels[2], "follows from", labels[1]),
      cuts = function(relation, labels, codecs) paste(labels[1], "is cut from", labels[2]),
      structure = describe_structure
    )
    text <- describe(relation, labels[relation$columns], schema$codecs[relation$columns])
    if (relation$tolerance > 0) text <- paste0(text, ", to rounding")
    paste0(text, if (!relation$is_kept) " (turned off)")
  }, "")
  sprintf("%d. %s", seq_along(texts), texts)
}

describe_order <- function(relation, labels, codecs) {
  paste(labels[2], if (relation$constant > 0) ">" else ">=", labels[1])
}

# The member whose coefficient is -1 stands alone on the left, unless the members share a sign.
describe_identity <- function(relation, labels, codecs) {
  for (place in which(vapply(codecs, counts_a_level, NA))) {
    labels[place] <- sprintf("(%s is %s)", labels[place], describe_cells(codecs[[place]], 1))
  }
  coefficients <- relation$coefficients
  if (all(coefficients * coefficients[1] > 0)) {
    sign <- sign(coefficients[1])
    total <- format_exactly(sign * relation$constant)
    return(paste(describe_sum(sign * coefficients, labels), "=", total))
  }
  alone <- utils::tail(which(coefficients == -1), 1)
  terms <- c(coefficients[-alone], -relation$constant)
  order <- order(terms < 0)
  paste(labels[alone], "=", describe_sum(terms[order], c(labels[-alone], "")[order]))
}

# Whether a column of two levels holds something else than 0 and 1.
counts_a_level <- function(codec) {
  categories <- codec$categories
  codec$levels > 0 && (!is.null(codec$attributes[["levels"]]) || !all(categories == 0:1))
}

describe_sum <- function(coefficients, labels) {
  sizes <- format_exactly(abs(coefficients))
  terms <- ifelse(labels == "", sizes, ifelse(sizes == "1", labels, paste(sizes, "*", labels)))
  signs <- ifelse(coefficients < 0, "-", "+")
  sub("^\\+ ", "", paste(paste(signs, terms)[coefficients != 0], collapse = " "))
}

format_exactly <- function(numbers) {
  vapply(numbers, format, "", digits = 7)
}

describe_structure <- function(relation, labels, codecs, most = 5) {
  limits <- relation$limits
  is_fixed <- is.finite(limits[1, ])
  states <- which(is_fixed | !is.na(limits[3, ]))
  values <- describe_cells(codecs[[2]], ifelse(is_fixed, limits[1, ], limits[3, ])[states])
  effects <- paste0(ifelse(is_fixed[states], "", "not "), values)
  causes <- if (is.na(relation$mass)) {
    describe_cells(codecs[[1]], states - 1)
  } else {
    paste0(c("", "not ")[states], describe_cells(codecs[[1]], relation$mass))
  }
  causes <- vapply(split(causes, factor(effects, unique(effects))), list_items, "", most)
  clauses <- sprintf("%s where %s is %s", names(causes), labels[1], causes)
  paste(labels[2], "is", paste(utils::head(clauses, most), collapse = "; "))
}

describe_cells <- function(codec, numbers) {
  values <- new_column(codec, decode_cells(codec, numbers))
  if (is_text(values)) quote_text(as.character(values)) else vapply(as.list(values), format, "")
}
