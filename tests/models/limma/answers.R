# Writes the simulated input and limma's answers beside this script: Rscript answers.R
library(limma)
set.seed(1)
patients <- 9
samples <- data.frame(patient = rep(1:patients, 2), case = rep(1:0, each = patients))
samples$dose <- round(rnorm(nrow(samples)) + samples$case / 2, 2)
samples$batch <- sample(0:1, nrow(samples), replace = TRUE)
genes <- 80
level <- runif(genes, 3, 12)
noise <- matrix(rnorm(genes * nrow(samples)), genes) * sqrt(6 / rchisq(genes, 6)) * 4 / level
values <- level + noise + matrix(rnorm(genes * patients, sd = 0.5), genes)[, samples$patient]
values <- round(values + outer(c(rnorm(15, sd = 2), rep(0, genes - 15)), samples$case), 3)
gaps <- values
gaps[sample(length(gaps), 70)] <- NA

test <- function(name, formula, y = values, keep = seq_len(nrow(samples)), trend = FALSE, ...) {
  fit <- eBayes(lmFit(y[, keep], model.matrix(formula, samples[keep, ]), ...), trend = trend)
  table <- topTable(fit, "case", number = Inf, sort.by = "none")
  data.frame(design = name, signif(table[c("logFC", "t", "P.Value", "adj.P.Val")], 11))
}
partly <- setdiff(seq_len(nrow(samples)), c(1, 2, 16, 17, 18))
answers <- suppressWarnings(rbind(
  test("unpaired", ~ case),
  test("unpaired with gaps", ~ case, gaps),
  test("unpaired with trend", ~ case, trend = TRUE),
  test("covariates", ~ case + dose + batch),
  test("covariates with gaps", ~ case + dose + batch, gaps),
  test("paired", ~ case + factor(patient)),
  test("paired with gaps", ~ case + factor(patient), gaps),
  test("paired with covariates", ~ case + factor(patient) + dose + batch),
  test("partly paired", ~ case + dose, keep = partly, block = samples$patient[partly], correlation = 0.4)
))
write.csv(cbind(samples, t(values)), "values.csv", row.names = FALSE)
write.csv(which(is.na(t(gaps)), arr.ind = TRUE) - 1, "gaps.csv", row.names = FALSE)
write.csv(answers, "answers.csv", row.names = FALSE, quote = FALSE)
