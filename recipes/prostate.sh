#!/bin/sh
# The paper's prostate analysis, from nothing, in the current folder. docs/tutorial.md goes through it.
# Given again, it downloads and predicts only what is missing.
set -eu

moda fetch ${SOURCES:-}
moda build
moda tcga PRAD
{ cat TCGA-PRAD/study.toml; printf '\n[flux]\n'; } > TCGA-PRAD/with-flux.toml
moda run TCGA-PRAD/with-flux.toml --name prad-flux --replace
moda hubs
moda knockout carnitine palmitoylcarnitine
moda report
