"""Production capacity as one would compute it with cobrapy alone, for tests and benchmarks to compare with."""

import ast
import math

import cobra


def gene_of(identifier):
    return identifier.partition("_AT")[0]


def level(node, expression):
    """What a rule is made of, and its value, which is None if none of its genes is measured."""
    if isinstance(node, ast.Name):
        return gene_of(node.id), expression.get(gene_of(node.id))
    terms = dict(level(each, expression) for each in getattr(node, "values", ()))
    if len(terms) < 2:
        return next(iter(terms.items()), (None, None))
    known = [value for value in terms.values() if value is not None]
    return (type(node.op), frozenset(terms)), (min if isinstance(node.op, ast.And) else sum)(known) if known else None


class PlainModel:
    def __init__(self, model, medium, compounds):
        """`compounds` gives each one's metabolites."""
        self.model, self.directions, self.drains = model, {}, {}
        model.solver = "glpk"
        for reaction in model.reactions:
            self.directions[reaction] = [
                reaction.id in medium if reaction.boundary else reaction.lower_bound < 0,
                reaction.upper_bound > 0,
            ]
        for compound, metabolites in compounds.items():
            self.drains[compound] = [cobra.Reaction(f"drain_{each}", upper_bound=0) for each in metabolites]
            for drain, each in zip(self.drains[compound], metabolites, strict=True):
                drain.add_metabolites({model.metabolites.get_by_id(each): -1})
        model.add_reactions([drain for drains in self.drains.values() for drain in drains])

    def cap(self, expression, weights=None, lost=None):
        """Set every bound for one sample's `expression`, a dictionary, and without the gene `lost`."""
        expression = expression | ({lost: 0} if lost else {})
        gone = [gene.id for gene in self.model.genes if gene_of(gene.id) == lost]
        for reaction, (backward, forward) in self.directions.items():
            value = level(reaction.gpr.body, expression)[1]
            is_capped = len(reaction.compartments) == 1 and not reaction.boundary and value is not None
            cap = value * (weights or {}).get(reaction.id, 1) if is_capped else math.inf
            cap = cap if not gone or reaction.gpr.eval(gone) else 0
            reaction.bounds = (-cap if backward else 0, cap if forward else 0)

    def aim_at(self, compound):
        for drain in self.drains[compound]:
            drain.upper_bound = math.inf
        self.model.objective = dict.fromkeys(self.drains[compound], 1)

    def capacity(self, compound):
        self.aim_at(compound)
        value = self.model.slim_optimize()
        is_unbounded = self.model.solver.status == "unbounded"
        for drain in self.drains[compound]:
            drain.upper_bound = 0
        return math.inf if is_unbounded else value
