# Writes survival.json: small made-up cohorts, with ties and missing values, and what R's survival makes of them.
library(survival)
library(jsonlite)
set.seed(1)

ratios <- function(fit) {
  check <- cox.zph(fit)$table
  list(coefficient = I(unname(coef(fit))), standard_error = I(unname(sqrt(diag(vcov(fit))))),
       proportional_pvalue = I(unname(check[-nrow(check), "p"])))
}

# One row from each draw after time zero to the next draw, or to the end of follow-up.
intervals <- function(patients, draws) {
  rows <- merge(draws, patients)
  rows <- rows[rows$day > 0 & rows$day < rows$time, ]
  rows <- rows[order(rows$id, rows$day), ]
  last <- !duplicated(rows$id, fromLast = TRUE)
  rows$stop <- ifelse(last, rows$time, c(rows$day[-1], NA))
  rows$happened <- last & rows$event == 1
  rows$detected <- as.numeric(rows$level > 0)
  rows$ever <- ave(rows$detected, rows$id, FUN = cummax)
  rows$log_level <- log(pmax(rows$level, min(rows$level[rows$level > 0]) / 2))
  rows
}

cohort <- function(n, digits) {
  p <- data.frame(id = seq_len(n), age = round(rnorm(n, 60, 10)), arm = rbinom(n, 1, 0.5),
                  stage = sample(c("I", "II", "III"), n, TRUE), site = sample(c("a", "b"), n, TRUE))
  p$time <- round(1 + rexp(n, exp(0.03 * (p$age - 60) - 0.5 * p$arm) / 8), digits)
  p$event <- sample(0:2, n, TRUE, c(0.25, 0.6, 0.15))
  p$age[c(3, 7)] <- NA
  draws <- data.frame(id = rep(p$id, 4), day = rep(c(0, 1, 3, 7), each = n) + c(rep(0, 2 * n), rbinom(2 * n, 2, 0.5)))
  draws$level <- rbinom(4 * n, 1, 0.4) * round(rexp(4 * n) + 0.01, 2)
  draws <- draws[draws$day <= p$time[draws$id] | p$event[draws$id] == 1, ]
  rows <- intervals(p, draws)

  curve <- survfit(Surv(time, event > 0) ~ 1, p, conf.type = "log-log")
  at <- summary(curve, times = c(2, 4, 9))
  additive <- coxph(Surv(time, event == 1) ~ arm + stage, p)
  list(
    patients = as.list(p), draws = as.list(draws),
    curve = list(times = at$time, survival = at$surv, lower = at$lower, upper = at$upper, at_risk = at$n.risk),
    median = unname(unlist(quantile(curve, 0.5))),
    follow_up = unname(quantile(survfit(Surv(time, event == 0) ~ 1, p), 0.5)$quantile),
    logrank = survdiff(Surv(time, event == 1) ~ stage, p)$chisq,
    stratified_logrank = survdiff(Surv(time, event == 1) ~ stage + strata(site), p)$chisq,
    cox = ratios(coxph(Surv(time, event == 1) ~ age + arm + stage, p)),
    stratified_cox = ratios(coxph(Surv(time, event == 1) ~ age + arm + stage + strata(site), p)),
    detected = ratios(coxph(Surv(day, stop, happened) ~ arm + detected, rows)),
    `ever detected` = ratios(coxph(Surv(day, stop, happened) ~ arm + ever, rows)),
    `log level` = ratios(coxph(Surv(day, stop, happened) ~ arm + log_level, rows)),
    treatment = unname(sapply(split(p, p$stage), function(group) coef(coxph(Surv(time, event == 1) ~ arm, group)))),
    interaction = anova(additive, update(additive, ~ . + arm:stage))[2, 4],
    baseline = c(kruskal.test(age ~ site, p)$p.value, chisq.test(p$arm, p$site, correct = FALSE)$p.value)
  )
}

cases <- list(cohort(50, 0), cohort(60, 2))
writeLines(c("[", paste0(sapply(cases, toJSON, digits = 12, auto_unbox = TRUE, na = "null"), c(",", "")), "]"), "survival.json")
