# Writes limma's set tests of values.csv beside this script: Rscript sets.R
library(limma)
table <- read.csv("values.csv")
values <- t(as.matrix(table[-(1:4)]))
sets <- list(1:5, 3:14, c(2, 20:25), 30:59, 61:64)

test <- function(name, formula) {
  design <- model.matrix(formula, table)
  # MODA scales each feature by what the other terms leave of it, which no relabelling changes.
  left <- qr.resid(qr(design[, colnames(design) != "case"]), t(values))
  squares <- colSums(left^2)
  changed <- fry(values / sqrt(squares + median(squares)), sets, design, "case", standardize = "none", sort = "none")
  t <- eBayes(lmFit(values, design))$t[, "case"]
  scores <- qnorm((rank(t) - 0.5) / length(t))
  apart <- function(correlation) cameraPR(scores, sets, inter.gene.cor = correlation, sort = FALSE)
  data.frame(
    design = name, members = sapply(sets, paste, collapse = " "), direction = changed$Direction,
    fry = signif(changed$PValue, 11), camera_direction = apart(0)$Direction,
    camera = signif(apart(0)$PValue, 11), camera_correlated = signif(apart(0.01)$PValue, 11)
  )
}
answers <- rbind(
  test("unpaired", ~ case),
  test("covariates", ~ case + dose + batch),
  test("paired", ~ case + factor(patient)),
  test("paired with covariates", ~ case + factor(patient) + dose + batch)
)
write.csv(answers, "sets.csv", row.names = FALSE, quote = FALSE)
