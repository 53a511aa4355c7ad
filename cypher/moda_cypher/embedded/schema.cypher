// The embedded index's tables. The macros add two functions of Neo4j's, so that queries run on both stores.
// Those of declared tables, such as SCORED and EFFECT, follow from their declarations.
CREATE MACRO type(r) AS label(r);
CREATE MACRO head(items) AS items[1];
CREATE NODE TABLE Molecule(id STRING PRIMARY KEY, symbol STRING, name STRING, kind STRING, degree INT64,
    currency BOOLEAN, band STRING, other_names STRING[], synonyms STRING[], xrefs STRING[], precursors STRING[],
    retired BOOLEAN, score DOUBLE, measured BOOLEAN, predicted BOOLEAN, is_hub BOOLEAN, communities INT64[],
    direction STRING, log2_fold_change DOUBLE, fdr DOUBLE, contrast STRING, omic STRING, hub_grade STRING,
    hub_community STRING, hub_role STRING, hub_direction STRING);
CREATE NODE TABLE Pathway(id STRING PRIMARY KEY, name STRING, source STRING, category STRING, overview BOOLEAN);
CREATE NODE TABLE ModaDrug(id STRING PRIMARY KEY, name STRING, retired BOOLEAN);
CREATE NODE TABLE Run(name STRING PRIMARY KEY, published_at STRING);
CREATE NODE TABLE Community(key STRING PRIMARY KEY, id INT64, rank INT64, score DOUBLE, size INT64, q_value DOUBLE,
    disease_related BOOLEAN, contrast STRING, direction STRING, name STRING, grade STRING, family STRING);
CREATE REL TABLE INTERACTS_WITH(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE SIGNALS_TO(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE REGULATES(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE TARGETS(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE HAS_ACTIVITY(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE ACTS_ON(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE CONVERTS_TO(FROM Molecule TO Molecule, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE IN_PATHWAY(FROM Molecule TO Pathway, sources STRING[], confidence DOUBLE, sign INT64, pubmed INT64[]);
CREATE REL TABLE HAS_TARGET(FROM ModaDrug TO Molecule, mechanism BOOLEAN, action STRING, sign INT64, affinity DOUBLE,
    affinity_type STRING, part_of STRING, genes INT64, sources STRING[], pubmed INT64[]);
CREATE REL TABLE CONTROLS(FROM Molecule TO Molecule, screen STRING, sample_group STRING, loss DOUBLE, run STRING);
CREATE REL TABLE MEMBER_OF(FROM Molecule TO Community);
CREATE REL TABLE ENRICHED_IN(FROM Community TO Pathway, overlap INT64, expected DOUBLE, p_value DOUBLE, q_value DOUBLE);
CREATE REL TABLE INVOLVES(FROM Run TO Pathway, q_value DOUBLE, communities INT64);
CREATE REL TABLE FOUND_IN(FROM Community TO Run);
