# Write the cohorts that come with R's survival into a folder: time, event, and then the features at baseline.
library(survival)
write_cohort <- function(name, time, event, features) {
  file <- file.path(commandArgs(TRUE)[1], paste0(name, ".csv"))
  write.csv(cbind(time, event, features), file, row.names = FALSE, na = "")
}

write_cohort("lung", lung$time, lung$status - 1, lung[4:10])
d <- subset(colon, etype == 1)
write_cohort("colon", d$time, d$status, d[c("rx", "sex", "age", "obstruct", "perfor", "adhere", "nodes", "differ", "extent", "surg")])
write_cohort("nwtco", nwtco$edrel, nwtco$rel, nwtco[c("histol", "instit", "stage", "age")])
write_cohort("mgus", mgus$futime, mgus$death, mgus[c("age", "sex", "alb", "creat", "hgb", "mspike")])
write_cohort("myeloid", myeloid$futime, myeloid$death, myeloid[c("trt", "sex")])
d <- transplant
write_cohort("transplant", d$futime, match(d$event, c("censored", "ltx", "death", "withdraw")) - 1, d[c("age", "sex", "abo", "year")])
d <- subset(diabetic, eye == "left")
write_cohort("diabetic", d$time, d$status, d[c("laser", "age", "trt", "risk")])
d <- nafld1[1:4000, ]
write_cohort("nafld1", d$futime, d$status, d[c("age", "male", "weight", "height", "bmi")])
d <- cgd0
write_cohort("cgd", ifelse(is.na(d$etime1), d$futime, d$etime1), as.integer(!is.na(d$etime1)),
             d[c("treat", "sex", "age", "height", "weight", "inherit", "steroids", "propylac")])
write_cohort("udca", udca1$futime, udca1$status, udca1[c("trt", "stage", "bili", "riskscore")])
write_cohort("stanford2", stanford2$time, stanford2$status, stanford2[c("age", "t5")])

# The first exacerbation after entry, and the first recurrence.
d <- rhDNase[!duplicated(rhDNase$id) & (is.na(rhDNase$ivstart) | rhDNase$ivstart > 0), ]
write_cohort("rhDNase", ifelse(is.na(d$ivstart), as.numeric(d$end.dt - d$entry.dt), d$ivstart), as.integer(!is.na(d$ivstart)), d[c("trt", "fev")])
d <- subset(bladder1, enum == 1)
write_cohort("bladder", d$stop, pmin(d$status, 2), d[c("treatment", "number", "size")])
