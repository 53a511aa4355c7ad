// Which of the labels $labels have nodes.
CALL db.labels() YIELD label
WHERE label IN $labels AND EXISTS { MATCH (:$(label)) }
RETURN label
