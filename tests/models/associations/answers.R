# Writes a simulated cohort, with limma's and survival's answers, beside this script: Rscript answers.R
library(limma)
library(survival)
set.seed(2)
n <- 40
genes <- 40
patients <- data.frame(bmi = round(exp(rnorm(n, 3.3, 0.2)), 1), age = round(runif(n, 40, 80)), site = sample(0:2, n, TRUE))
risk <- rnorm(n)
# Whole months, so that many events tie with each other and with censoring.
patients$months <- pmin(ceiling(rexp(n, exp(risk + (patients$age - 60) / 30) / 8)), sample(4:20, n, TRUE))
patients$died <- rbinom(n, 1, 0.7)
level <- runif(genes, 3, 12)
values <- level + matrix(rnorm(genes * n), genes) * sqrt(6 / rchisq(genes, 6)) * 4 / level
values <- values + outer(c(rnorm(8, sd = 0.2), rep(0, genes - 8)), patients$bmi)
values <- round(values + outer(c(rep(0, 4), rnorm(8, sd = 2), rep(0, genes - 12)), risk), 3)
gaps <- values
gaps[sample(length(gaps), 150)] <- NA

trait <- function(name, formula, y = values, trend = FALSE) {
  table <- topTable(eBayes(lmFit(y, model.matrix(formula, patients)), trend = trend), "bmi", Inf, sort.by = "none")
  data.frame(design = name, coefficient = table$logFC, t = table$t, p_value = table$P.Value, fdr = table$adj.P.Val)
}
cox <- function(name, formula, y = values) {
  fit <- function(x) coef(summary(coxph(formula, cbind(patients, x), ties = "efron")))["x", c(1, 4, 5)]
  table <- t(apply(y, 1, fit))
  data.frame(design = name, coefficient = table[, 1], t = table[, 2], p_value = table[, 3], fdr = p.adjust(table[, 3], "BH"))
}
answers <- rbind(
  trait("trait", ~ bmi),
  trait("trait with trend", ~ bmi, trend = TRUE),
  trait("trait with covariates and gaps", ~ bmi + age + factor(site), gaps),
  cox("survival", Surv(months, died) ~ x),
  cox("survival with gaps", Surv(months, died) ~ x, gaps),
  cox("survival with covariates", Surv(months, died) ~ x + age + factor(site)),
  cox("survival with covariates and gaps", Surv(months, died) ~ x + age + factor(site), gaps)
)
answers[-1] <- signif(answers[-1], 11)
write.csv(cbind(patients, t(values)), "values.csv", row.names = FALSE)
write.csv(which(is.na(t(gaps)), arr.ind = TRUE) - 1, "gaps.csv", row.names = FALSE)
write.csv(answers, "answers.csv", row.names = FALSE, quote = FALSE)
