# Writes crr.json. Run it from this folder.
library(cmprsk)
library(jsonlite)

case <- function(name, time, event, covariates, cause) {
  # Only the order of times matters. At time 0 itself, crr takes its weights from after the censorings and not before.
  fit <- crr(time + 1, event, covariates, failcode = cause, gtol = 1e-12, maxiter = 50)
  list(name = unbox(name), cause = unbox(cause), time = time, event = event, covariates = as.list(covariates),
       coefficient = unname(fit$coef), standard_error = sqrt(diag(fit$var)))
}
made_up <- function(name, n, times, causes) {
  covariates <- data.frame(dose = round(rnorm(n), 1), treated = rbinom(n, 1, 0.4))
  case(name, sample(times, n, TRUE), sample(causes, n, TRUE), covariates, 1)
}
set.seed(1)
first <- subset(read.csv("../../../sksig_ctdna/datasets/data/pbcseq.csv"), day == 0)
pbc <- function(name, cause) {
  fit <- case(name, first$futime, first$status, first[c("age", "bili", "albumin", "edema")], cause)
  fit[c("name", "cause", "coefficient", "standard_error")]
}
cases <- list(
  made_up("heavy ties", 60, 1:6, 0:2), made_up("few ties", 40, 1:999, 0:3), made_up("time zero", 40, 0:4, 0:2),
  made_up("nobody censored", 30, 1:12, 1:2), made_up("one cause", 30, 1:12, 0:1),
  pbc("pbcseq, transplant", 1), pbc("pbcseq, death", 2)
)
writeLines(c("[", paste(sapply(cases, toJSON, digits = 12), collapse = ",\n"), "]"), "crr.json")
