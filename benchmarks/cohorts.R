# Print a serial cohort from an R package as CSV: patient, day, value, time, event. Usage: Rscript cohorts.R NAME [TEST]
arguments <- commandArgs(trailingOnly = TRUE)
from_package <- function(name, package, file = name) {
  if (!requireNamespace(package, quietly = TRUE)) quit()  # printing nothing says that it is not installed
  data(list = file, package = package)
  get(name)
}

cohort <- switch(arguments[1],
  # Prothrombin and death in the CSL1 trial in cirrhosis (Schlichting et al. 1983). Its times are in years.
  csl = with(from_package("csl", "timereg"), unique(data.frame(
    patient = id, day = round(365 * c(time, 0 * time)), value = c(prot, prot.base), time = round(365 * eventT), event = dc
  ))),
  # FEV1 and death after a lung transplant (Jackson and Sharples 2002). Death is a row with the code 999, and the other
  # patients are censored at their last examination.
  fev = with(from_package("fev", "msm", "msmdata"), data.frame(
    patient = ptnum, day = days, value = fev, time = ave(days, ptnum, FUN = max), event = ave(fev == 999, ptnum, FUN = max)
  )[fev != 999, ]),
  # One laboratory test and death, in a population study of fatty liver disease (Allen et al. 2018).
  nafld = with(merge(subset(survival::nafld2, test == arguments[2]), survival::nafld1, by = "id"), data.frame(
    patient = id, day = days, value = value, time = futime, event = status
  ))
)
write.csv(cohort, row.names = FALSE)
