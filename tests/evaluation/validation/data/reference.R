# Writes reference.json, from riskRegression's Score on the pbcseq file that the package ships. Run it in this folder.
suppressMessages({library(riskRegression); library(prodlim); library(survival)})
visits <- read.csv("../../../../sksig_ctdna/datasets/data/pbcseq.csv")

measures <- function(at, times, rounding = 1) {
  rows <- visits[visits$day <= at, ]
  rows <- rows[!duplicated(rows$id, fromLast = TRUE), ]
  rows$time <- ceiling(rows$futime / rounding) * rounding - at
  rows <- rows[rows$time > 0, ]
  rows$event <- c(0, 2, 1)[rows$status + 1]
  risk <- outer(rows$bili / (rows$bili + 8), times / max(times))
  score <- Score(list(model = risk), Hist(time, event) ~ 1, rows, times = times, cause = 1, summary = "ipa")
  auc <- score$AUC$score
  brier <- score$Brier$score[model == "model"]
  curve <- prodlim(Hist(time, event) ~ 1, rows)
  observed <- as.numeric(unlist(predict(curve, times = max(times), cause = 1)))
  list(
    at = at, rounding = rounding, times = times, auc = auc$AUC, auc_se = auc$se, brier = brier$Brier,
    brier_se = brier$se, skill = brier$IPA, without_model = score$Brier$score[model != "model"]$Brier,
    observed = observed, expected = mean(risk[, length(times)])
  )
}

cases <- list(
  baseline = measures(0, 1:6 * 500), tied = measures(0, 1:6 * 500, rounding = 250), landmark = measures(1000, 1:6 * 300)
)
version <- as.character(packageVersion("riskRegression"))
writeLines(jsonlite::toJSON(list(riskRegression = version, cases = cases), digits = 12, auto_unbox = TRUE, pretty = TRUE), "reference.json")
