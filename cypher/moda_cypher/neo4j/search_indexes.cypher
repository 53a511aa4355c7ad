// Bloom searches only what is indexed, and ignores letter case only in a full-text index.
CREATE INDEX moda_name IF NOT EXISTS FOR (n:Molecule) ON (n.name);
CREATE INDEX moda_pathway_name IF NOT EXISTS FOR (n:Pathway) ON (n.name);
CREATE INDEX moda_drug_name IF NOT EXISTS FOR (n:ModaDrug) ON (n.name);
CREATE INDEX moda_rank IF NOT EXISTS FOR (n:Community) ON (n.rank);
CREATE INDEX moda_community_name IF NOT EXISTS FOR (n:Community) ON (n.name);
CREATE FULLTEXT INDEX moda_search IF NOT EXISTS FOR (n:Molecule|Gene|Protein|Enzyme|Metabolite|MiRNA|Pathway)
ON EACH [n.id, n.symbol, n.name, n.other_names, n.synonyms];
