// Names start with moda_, because IF NOT EXISTS does nothing when a name is taken.
CREATE CONSTRAINT moda_state IF NOT EXISTS FOR (n:Moda) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT moda_molecule IF NOT EXISTS FOR (n:Molecule) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT moda_pathway IF NOT EXISTS FOR (n:Pathway) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT moda_run IF NOT EXISTS FOR (n:Run) REQUIRE n.name IS UNIQUE;
CREATE INDEX moda_drug IF NOT EXISTS FOR (n:ModaDrug) ON (n.id);
CREATE INDEX moda_symbol IF NOT EXISTS FOR (n:Molecule) ON (n.symbol);
