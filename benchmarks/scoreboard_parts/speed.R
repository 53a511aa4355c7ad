# The usual limma-voom analysis of two files of counts, with camera and fry. Prints its seconds after start-up.
suppressPackageStartupMessages(library(edgeR))
files <- commandArgs(trailingOnly = TRUE)
started <- Sys.time()

cases <- read.delim(files[1])
controls <- read.delim(files[2])
annotations <- 1:2
is_case <- rep(1:0, c(ncol(cases), ncol(controls)) - length(annotations))
design <- model.matrix(~is_case)
counts <- DGEList(cbind(cases[-annotations], controls[-annotations]), genes = cases[1])
counts <- calcNormFactors(counts[filterByExpr(counts, design), , keep.lib.sizes = FALSE])
values <- voom(counts, design)
effects <- topTable(eBayes(lmFit(values, design)), coef = 2, number = Inf)

sets <- ids2indices(strsplit(readLines(files[3]), "\t"), values$genes[[1]])
names(sets) <- seq_along(sets)
stands_out <- camera(values, sets, design)
changed <- fry(values, sets, design)
cat(difftime(Sys.time(), started, units = "secs"))
