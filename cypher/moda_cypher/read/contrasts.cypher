// Each omic and contrast in which the run named $run has effects.
MATCH (:Run {name: $run})-[e:EFFECT]->(:Molecule)
RETURN DISTINCT e.omic AS omic, e.contrast AS contrast
