# Writes simulated scores, with ties, and pROC's answers beside this script: Rscript answers.R
library(pROC)
set.seed(1)
scores <- do.call(rbind, lapply(1:4, function(set) {
  case <- rep(0:1, c(12, 40, 9, 60)[set] + c(0, 7))
  shared <- rnorm(length(case))
  digits <- c(3, 1, 0, 2)[set]
  data.frame(set, case, first = round(shared + case + rnorm(length(case)), digits),
             second = round(shared + case / 3 + rnorm(length(case)), digits))
}))
answers <- do.call(rbind, lapply(split(scores, scores$set), function(rows) {
  curves <- lapply(rows[c("first", "second")], function(x) roc(rows$case, x, levels = 0:1, direction = "<"))
  interval <- ci.auc(curves$first, method = "delong")
  data.frame(set = rows$set[1], auc = interval[2], low = interval[1], high = interval[3],
             p = roc.test(curves$first, curves$second, method = "delong", paired = TRUE)$p.value)
}))
write.csv(scores, "scores.csv", row.names = FALSE, quote = FALSE)
write.csv(answers, "answers.csv", row.names = FALSE, quote = FALSE)
