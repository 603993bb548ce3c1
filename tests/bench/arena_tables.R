# usage: Rscript arena_tables.R FOLDER
# Writes the arena's tables as NAME-train.csv and NAME-test.csv, 70% and 30% of the rows at random
# with the target last, and lists them in tables.json.
#
# The data are from four R packages, whose help pages name the people who collected each table:
# modeldata (Kuhn; MIT), ggplot2 (Wickham and others; MIT), mlbench (Leisch and Dimitriadou, mostly
# from the UCI repository; GPL-2) and ISLR (James, Witten, Hastie and Tibshirani; GPL-2).

read_source <- function(source, items) {
  parts <- strsplit(source, "::", fixed = TRUE)[[1]]
  place <- new.env()
  utils::data(list = parts[2], package = parts[1], envir = place)
  do.call(rbind, lapply(mget(if (is.null(items)) parts[2] else items, place), as.data.frame))
}

# `unseen` tables had no part in the choice of auto's members and settings. `omit` names columns
# that are identifiers, or that give the target away.
entry <- function(source, target, omit = NULL, text = NULL, most = 30000, items = NULL,
                  unseen = FALSE) {
  as.list(environment())
}

tables <- list(
  ames = entry("modeldata::ames", "Sale_Price"),
  checks = entry("modeldata::check_times", "check_time", c("package", "status")),
  concrete = entry("modeldata::concrete", "compressive_strength"),
  diamonds = entry("ggplot2::diamonds", "price"),
  hotel = entry("modeldata::hotel_rates", "avg_price_per_room", most = 10000,
                c("historical_adr", "arrival_date_num", "near_christmas", "near_new_years")),
  sacramento = entry("modeldata::Sacramento", "price"),
  tate = entry("modeldata::tate_text", "year", "id", text = c("title", "medium")),
  wage = entry("ISLR::Wage", "wage", c("logwage", "region")),
  attrition = entry("modeldata::attrition", "Attrition"),
  cells = entry("modeldata::cells", "class", "case"),
  churn = entry("modeldata::mlc_churn", "churn"),
  credit = entry("modeldata::credit_data", "Status"),
  foods = entry("modeldata::small_fine_foods", "score", text = "review",
                items = c("training_data", "testing_data")),
  lending = entry("modeldata::lending_club", "Class"),
  hpc = entry("modeldata::hpc_data", "class"),
  satellite = entry("mlbench::Satellite", "classes", most = 4000),
  vehicle = entry("mlbench::Vehicle", "Class"),
  vowel = entry("mlbench::Vowel", "Class"),
  chicago = entry("modeldata::Chicago", "ridership", unseen = TRUE),
  college = entry("ISLR::College", "Outstate", unseen = TRUE),
  deliveries = entry("modeldata::deliveries", "time_to_delivery", unseen = TRUE),
  salary = entry("modeldata::stackoverflow", "Salary", unseen = TRUE),
  pima = entry("mlbench::PimaIndiansDiabetes2", "diabetes", unseen = TRUE),
  taxi = entry("modeldata::taxi", "tip", unseen = TRUE),
  telco = entry("modeldata::wa_churn", "churn", unseen = TRUE),
  dna = entry("mlbench::DNA", "Class", unseen = TRUE),
  letters = entry("mlbench::LetterRecognition", "lettr", most = 5000, unseen = TRUE)
)

# Writes one table, and returns what its readers need to know of its columns.
write_table <- function(name, folder) {
  table <- tables[[name]]
  cells <- read_source(table$source, table$items)
  features <- setdiff(names(cells), c(table$target, table$omit))
  cells <- cells[!is.na(cells[[table$target]]), c(features, table$target)]
  set.seed(1)
  cells <- cells[sample(nrow(cells), min(table$most, nrow(cells))), ]
  sides <- split(cells, ifelse(seq_len(nrow(cells)) > round(0.7 * nrow(cells)), "test", "train"))
  for (side in names(sides)) {
    utils::write.csv(sides[[side]], file.path(folder, sprintf("%s-%s.csv", name, side)),
                     row.names = FALSE, na = "", fileEncoding = "UTF-8")
  }
  those <- function(test) I(setdiff(Filter(function(f) test(cells[[f]]), features), table$text))
  list(name = name, source = table$source, unseen = table$unseen, target = table$target,
       rows = nrow(sides$train), columns = length(features),
       classes = if (is.numeric(cells[[table$target]])) 0 else length(unique(cells[[table$target]])),
       categories = those(function(column) is.factor(column) || is.character(column)),
       dates = those(function(column) inherits(column, "Date")),
       text = I(as.character(table$text)))
}

folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
jsonlite::write_json(lapply(names(tables), write_table, folder), file.path(folder, "tables.json"),
                     auto_unbox = TRUE, pretty = TRUE)
