"""The publications that a methods paragraph cites, by key. A knowledge source carries its own."""

from moda_loaders.knowledge.registry import SOURCES

_METHODS = {
    "moda": "MODA: a graph convolutional network-based multi-omics integration framework for unraveling hub molecules "
    "and disease mechanisms. The paper whose method this software implements independently.",
    "limma": "Smyth GK. Linear models and empirical Bayes methods for assessing differential expression in microarray "
    "experiments. Stat Appl Genet Mol Biol 2004.",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972.",
    "efron": "Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat Assoc 1977.",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc B 1995.",
    "forest": "Breiman L. Random forests. Mach Learn 2001.",
    "lasso": "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996.",
    "conformal": "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L. Distribution-free predictive inference for "
    "regression. J Am Stat Assoc 2018.",
    "attention": "Brody S, Alon U, Yahav E. How attentive are graph attention networks? ICLR 2022.",
    "gcn": "Kipf TN, Welling M. Semi-supervised classification with graph convolutional networks. ICLR 2017.",
    "sage": "Hamilton WL, Ying R, Leskovec J. Inductive representation learning on large graphs. NeurIPS 2017.",
    "pyg": "Fey M, Lenssen JE. Fast graph representation learning with PyTorch Geometric. ICLR workshop 2019.",
    "percolation": "Palla G, Derényi I, Farkas I, Vicsek T. Uncovering the overlapping community structure of complex "
    "networks in nature and society. Nature 2005.",
    "rotation": "Wu D, Lim E, Vaillant F, Asselin-Labat ML, Visvader JE, Smyth GK. ROAST: rotation gene set tests for "
    "complex microarray experiments. Bioinformatics 2010.",
    "langsrud": "Langsrud Ø. Rotation tests. Stat Comput 2005.",
    "camera": "Wu D, Smyth GK. Camera: a competitive gene set test accounting for inter-gene correlation. Nucleic "
    "Acids Res 2012.",
    "westfall": "Westfall PH, Young SS. Resampling-based multiple testing. Wiley 1993.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988.",
}


def reference(key: str) -> str:
    """The publication of a method, or of a knowledge source that has one."""
    return _METHODS.get(key) or str(SOURCES[key].citation)
