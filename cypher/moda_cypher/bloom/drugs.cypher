// The hubs of the active run with the drugs that act on them: by a stated mechanism, or at 100 nM or less.
// Phrase: Drugs for hubs
MATCH path = (:ModaDrug)-[r:HAS_TARGET]->(:Molecule:Hub) WHERE r.mechanism OR r.affinity >= 7
RETURN path
