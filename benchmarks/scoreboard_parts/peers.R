# limma's moderated t, camera and fry with their defaults, on the files that peers.py wrote in this folder.
suppressPackageStartupMessages(library(limma))
setwd(commandArgs(trailingOnly = TRUE)[1])

design <- as.matrix(read.delim("design.tsv", header = FALSE))
values <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), ncol = nrow(design), byrow = TRUE)
sets <- lapply(strsplit(readLines("sets.txt"), " "), as.integer)
names(sets) <- seq_along(sets)
contrast <- ncol(design)

write.csv(data.frame(t = eBayes(lmFit(values, design))$t[, contrast]), "t.csv")
write.csv(camera(values, sets, design, contrast)[names(sets), ], "camera.csv")
write.csv(fry(values, sets, design, contrast)[names(sets), ], "fry.csv")
