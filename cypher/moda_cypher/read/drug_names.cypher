// The names of the graph's drugs.
MATCH (drug:ModaDrug) WHERE NOT drug.retired
RETURN collect(drug.name) AS name
