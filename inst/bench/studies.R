# The studies of resampled.R. Each function gives a population, the analysis of a table, the columns
# that get `gaps`, and the complete column that is their `driver`.

new_study <- function(population, analyse, driver, gaps) {
  population <- droplevels(stats::na.omit(as.data.frame(population)))
  list(population = population, analyse = analyse, driver = driver, gaps = gaps)
}

read_columns <- function(table, columns) {
  file <- table_files(options)[table]
  if (is.na(file)) stop("No table `", table, "` found. Give `tables=FOLDER`.", call. = FALSE)
  utils::read.csv(file, stringsAsFactors = TRUE)[columns]
}

linear <- function(formula) function(data) stats::lm(formula, data)
logistic <- function(formula) function(data) stats::glm(formula, stats::binomial, data)
# The robust variance needs the design.
cox <- function(formula) function(data) survival::coxph(formula, data, x = TRUE)

# The studies that methods are tuned on. --------------------------------------------------------

tuning_studies <- list(
  california = function() {
    gaps <- c("med_inc", "house_age", "ave_rooms", "ave_occup")
    new_study(
      read_columns("california", c("target", gaps, "latitude")),
      linear(log(target) ~ log(med_inc) + house_age + log(ave_rooms) + log(ave_occup)),
      driver = "target", gaps = gaps
    )
  },
  adult = function() {
    new_study(
      read_columns("adult", c(
        "target", "age", "education_num", "marital_status", "sex", "capital_gain", "hours_per_week"
      )),
      logistic(
        target ~ age + I(age^2) + education_num + sex + I(capital_gain > 0) + log(hours_per_week)
      ),
      driver = "target", gaps = c("age", "education_num", "capital_gain", "hours_per_week")
    )
  },
  wine = function() {
    wines <- read_columns("wine_white", c(
      "density", "alcohol", "residual_sugar", "fixed_acidity", "ph", "chlorides", "target"
    ))
    new_study(
      # Without the three densest wines, which alone would decide the coefficients.
      wines[wines$density < 1.005, ],
      linear(density ~ alcohol + residual_sugar + fixed_acidity + ph + log(chlorides)),
      driver = "density", gaps = c("alcohol", "residual_sugar", "fixed_acidity", "chlorides")
    )
  },
  german = function() {
    new_study(
      read_columns("german_credit", c(
        "credit_amount", "duration_months", "installment_rate", "age", "job", "telephone", "purpose"
      )),
      linear(
        log(credit_amount) ~ log(duration_months) + installment_rate + I(job == "A174") + telephone
      ),
      driver = "credit_amount", gaps = c("duration_months", "installment_rate", "job", "telephone")
    )
  },
  # Simulated: a price that is nearly a power of size, with two factors graded from 1 to 7.
  tight = function() {
    rows <- 50000
    set.seed(99)
    size <- exp(stats::rnorm(rows, sd = 0.6))
    graded <- function(slope) {
      pmin(pmax(round(4 + slope * log(size) + stats::rnorm(rows, sd = 1.6)), 1), 7)
    }
    grade <- graded(-0.8)
    wear <- graded(0.5)
    cost <- exp(8 + 1.9 * log(size) + 0.12 * grade - 0.08 * wear + stats::rnorm(rows, sd = 0.14))
    new_study(
      data.frame(cost, size, grade = factor(grade), wear = factor(wear)),
      linear(log(cost) ~ log(size) + as.integer(grade) + as.integer(wear)),
      driver = "cost", gaps = c("size", "grade", "wear")
    )
  }
)

# The studies that test a method once it is tuned. Their tables come with R packages. ------------

held_out_studies <- list(
  diamonds = function() {
    new_study(
      ggplot2::diamonds[c("price", "carat", "cut", "color", "clarity", "depth", "table")],
      linear(
        log(price) ~ log(carat) + I(cut == "Ideal") + as.integer(color) + as.integer(clarity)
      ),
      driver = "price", gaps = c("carat", "cut", "color", "clarity")
    )
  },
  # Pupils' scores in mathematics, by their own socio-economic status and their school's.
  schools = function() {
    new_study(
      as.data.frame(nlme::MathAchieve)[c("MathAch", "SES", "MEANSES", "Minority", "Sex")],
      linear(MathAch ~ SES * Minority + MEANSES + Sex),
      driver = "MathAch", gaps = c("SES", "Minority", "Sex")
    )
  },
  # Relapse of Wilms' tumour. The hospital's reading of the histology, `instit`, is an auxiliary.
  wilms = function() {
    children <- survival::nwtco[c("rel", "histol", "instit", "stage", "age", "study")]
    factors <- c("histol", "instit", "stage", "study")
    children[factors] <- lapply(children[factors], factor)
    new_study(
      children, logistic(rel ~ histol + stage + sqrt(age)),
      driver = "rel", gaps = c("histol", "stage", "age")
    )
  },
  # Mortality by the free light chains in serum.
  flchain = function() {
    new_study(
      survival::flchain[c("futime", "death", "age", "sex", "kappa", "lambda", "creatinine")],
      cox(survival::Surv(futime, death) ~ age + sex + log(kappa) + log(lambda) + log(creatinine)),
      driver = "death", gaps = c("age", "kappa", "lambda", "creatinine")
    )
  },
  # Survival after surgery for breast cancer.
  rotterdam = function() {
    gaps <- c("size", "grade", "nodes", "pgr")
    new_study(
      survival::rotterdam[c("dtime", "death", "age", gaps, "er", "hormon")],
      cox(survival::Surv(dtime, death) ~ age + size + grade + log1p(nodes) + log1p(pgr) + hormon),
      driver = "death", gaps = gaps
    )
  }
)

studies <- c(tuning_studies, held_out_studies)
study_groups <- list(tuning = names(tuning_studies), held_out = names(held_out_studies))

# The studies that `names` stand for, with each group spelt out.
study_names <- function(names) {
  chosen <- unique(unlist(lapply(names, function(name) study_groups[[name]] %||% name)))
  if (!all(chosen %in% names(studies))) {
    stop("Unknown study. Known: ", toString(names(c(study_groups, studies))), call. = FALSE)
  }
  chosen
}
