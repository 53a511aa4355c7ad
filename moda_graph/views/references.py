"""The publications that a methods paragraph cites, by key. A knowledge source carries its own."""

from moda_loaders.knowledge.registry import SOURCES

_METHODS = {
    "moda": "Zhao J, Zhou Y, Bao H, Zhao X, Wang X, Zhao C, Qin W, Lu X, Xu G. MODA: a graph convolutional "
    "network-based multi-omics integration framework for unraveling hub molecules and disease mechanisms. The paper "
    "whose method this software implements independently.",
    "limma": "Smyth GK. Linear models and empirical Bayes methods for assessing differential expression in microarray"
    " experiments. Stat Appl Genet Mol Biol 2004. doi:10.2202/1544-6115.1027",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972. doi:10.1111/j.2517-6161.1972.tb00899.x",
    "efron": "Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat Assoc 1977. "
    "doi:10.1080/01621459.1977.10480613",
    "goslin": "Kopczynski D et al. Goslin 2.0 implements the recent lipid shorthand nomenclature for MS-derived lipid "
    "structures. Anal Chem 2022. doi:10.1021/acs.analchem.1c05430",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc B 1995. doi:10.1111/j.2517-6161.1995.tb02031.x",
    "forest": "Breiman L. Random forests. Mach Learn 2001. doi:10.1023/A:1010933404324",
    "lasso": "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996. "
    "doi:10.1111/j.2517-6161.1996.tb02080.x",
    "conformal": "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L. Distribution-free predictive inference for "
    "regression. J Am Stat Assoc 2018. doi:10.1080/01621459.2017.1307116",
    "attention": "Brody S, Alon U, Yahav E. How attentive are graph attention networks? ICLR 2022. "
    "doi:10.48550/arXiv.2105.14491",
    "gcn": "Kipf TN, Welling M. Semi-supervised classification with graph convolutional networks. ICLR 2017. "
    "doi:10.48550/arXiv.1609.02907",
    "sage": "Hamilton WL, Ying R, Leskovec J. Inductive representation learning on large graphs. NeurIPS 2017. "
    "doi:10.48550/arXiv.1706.02216",
    "pyg": "Fey M, Lenssen JE. Fast graph representation learning with PyTorch Geometric. ICLR workshop 2019. "
    "doi:10.48550/arXiv.1903.02428",
    "percolation": "Palla G, Derényi I, Farkas I, Vicsek T. Uncovering the overlapping community structure of complex"
    " networks in nature and society. Nature 2005. doi:10.1038/nature03607",
    "rotation": "Wu D, Lim E, Vaillant F, Asselin-Labat ML, Visvader JE, Smyth GK. ROAST: rotation gene set tests for"
    " complex microarray experiments. Bioinformatics 2010. doi:10.1093/bioinformatics/btq401",
    "langsrud": "Langsrud Ø. Rotation tests. Stat Comput 2005. doi:10.1007/s11222-005-4789-5",
    "camera": "Wu D, Smyth GK. Camera: a competitive gene set test accounting for inter-gene correlation. Nucleic "
    "Acids Res 2012. doi:10.1093/nar/gks461",
    "westfall": "Westfall PH, Young SS. Resampling-based multiple testing. Wiley 1993.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988. doi:10.2307/2531595",
}


def reference(key: str) -> str:
    """The publication of a method, or of a knowledge source that has one."""
    return _METHODS.get(key) or str(SOURCES[key].citation)
