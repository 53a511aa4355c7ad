"""The publications that a methods paragraph cites, by key. Those of knowledge sources have the source's key."""

REFERENCES = {
    "moda": "MODA: a graph convolutional network-based multi-omics integration framework for unraveling hub molecules "
    "and disease mechanisms. The paper whose method this software implements independently.",
    "limma": "Smyth GK. Linear models and empirical Bayes methods for assessing differential expression in microarray "
    "experiments. Stat Appl Genet Mol Biol 2004.",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc B 1995.",
    "forest": "Breiman L. Random forests. Mach Learn 2001.",
    "lasso": "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996.",
    "attention": "Brody S, Alon U, Yahav E. How attentive are graph attention networks? ICLR 2022.",
    "gcn": "Kipf TN, Welling M. Semi-supervised classification with graph convolutional networks. ICLR 2017.",
    "sage": "Hamilton WL, Ying R, Leskovec J. Inductive representation learning on large graphs. NeurIPS 2017.",
    "pyg": "Fey M, Lenssen JE. Fast graph representation learning with PyTorch Geometric. ICLR workshop 2019.",
    "percolation": "Palla G, Derényi I, Farkas I, Vicsek T. Uncovering the overlapping community structure of complex "
    "networks in nature and society. Nature 2005.",
    "westfall": "Westfall PH, Young SS. Resampling-based multiple testing. Wiley 1993.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988.",
    "hgnc": "Seal RL et al. Genenames.org: the HGNC resources in 2023. Nucleic Acids Res 2023.",
    "ncbi_gene": "Brown GR et al. Gene: a gene-centered information resource at NCBI. Nucleic Acids Res 2015.",
    "mirbase": "Kozomara A, Birgaoanu M, Griffiths-Jones S. miRBase: from microRNA sequences to function. Nucleic "
    "Acids Res 2019.",
    "kegg": "Kanehisa M, Goto S. KEGG: Kyoto Encyclopedia of Genes and Genomes. Nucleic Acids Res 2000.",
    "hmdb": "Wishart DS et al. HMDB 5.0: the Human Metabolome Database for 2022. Nucleic Acids Res 2022.",
    "chebi": "Hastings J et al. ChEBI in 2016: improved services and an expanding collection of metabolites. Nucleic "
    "Acids Res 2016.",
    "human_gem": "Robinson JL et al. An atlas of human metabolism. Sci Signal 2020.",
    "brenda": "Chang A et al. BRENDA, the ELIXIR core data resource in 2021: new developments and updates. Nucleic "
    "Acids Res 2021.",
    "reactome": "Milacic M et al. The Reactome Pathway Knowledgebase 2024. Nucleic Acids Res 2024.",
    "string": "Szklarczyk D et al. The STRING database in 2023: protein-protein association networks and functional "
    "enrichment analyses for any sequenced genome of interest. Nucleic Acids Res 2023.",
    "irefindex": "Razick S, Magklaras G, Donaldson IM. iRefIndex: a consolidated protein interaction database with "
    "provenance. BMC Bioinformatics 2008.",
    "huri": "Luck K et al. A reference map of the human binary protein interactome. Nature 2020.",
    "trrust": "Han H et al. TRRUST v2: an expanded reference database of human and mouse transcriptional regulatory "
    "interactions. Nucleic Acids Res 2018.",
    "omnipath": "Türei D, Korcsmáros T, Saez-Rodriguez J. OmniPath: guidelines and gateway for literature-curated "
    "signaling pathway resources. Nat Methods 2016.",
    "mirtarbase": "Huang HY et al. miRTarBase update 2022: an informative resource for experimentally validated "
    "miRNA-target interactions. Nucleic Acids Res 2022.",
}
