#!/bin/sh
# The paper's comparison of 21 cancers, from nothing, in the current folder. Arguments name other TCGA projects.
# The paper's text names only SKCM and SARC; the other 19 here are our choice, among those with normal tissue.
set -eu
cancers=${*:-BLCA BRCA CHOL COAD ESCA GBM HNSC KICH KIRC KIRP LIHC LUAD LUSC PAAD PRAD READ SARC SKCM STAD THCA UCEC}

moda fetch ${SOURCES:-}
moda build
for cancer in $cancers; do
    moda tcga "$cancer"
done
# A cancer with too few normal samples, or with nothing differential, is refused with its reason. The others go on.
moda run TCGA-*/study.toml --replace || echo "Comparing the studies that succeeded." >&2
moda compare
