// The labels that others' constraints govern.
SHOW CONSTRAINTS YIELD name, labelsOrTypes
WHERE NOT name STARTS WITH 'moda_'
RETURN labelsOrTypes[0] AS label
