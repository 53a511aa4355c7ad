"""A linear program over steady states, kept in HiGHS so that each solution starts from the last."""

import highspy
import numpy as np
from scipy.sparse import csc_array

from moda_models.arrays import Floats
from moda_models.errors import AnalysisError

NEGLIGIBLE = 1e-9
_STATUS = highspy.HighsModelStatus
_DUAL, _PRIMAL = 1, 4
_OPTIONS: dict[str, bool | int | float] = {
    "output_flag": False,
    "threads": 1,
    "primal_feasibility_tolerance": NEGLIGIBLE,
    "dual_feasibility_tolerance": NEGLIGIBLE,
    # Stoichiometry is well scaled, and most solutions take few steps, so neither set-up would pay.
    "simplex_scale_strategy": 0,
    "simplex_dual_edge_weight_strategy": 1,
}


class Program:
    """Maximise `gains @ x` where `matrix @ x = 0` and x lies between 0 and its limits. Both start at zero."""

    def __init__(self, matrix: csc_array, *, presolve: bool = False) -> None:
        used, rows = np.unique(matrix.indices, return_inverse=True)
        self._columns, self._zeros = np.arange(matrix.shape[1], dtype=np.int32), np.zeros(matrix.shape[1])
        self._highs, balanced = highspy.Highs(), np.zeros(len(used))
        for name, value in (*_OPTIONS.items(), ("presolve", "on" if presolve else "off")):
            self._highs.setOptionValue(name, value)
        self._highs.addRows(len(used), balanced, balanced, 0, balanced.astype(np.int32), [], [])
        self._highs.addCols(len(self._zeros), *[self._zeros] * 3, matrix.nnz, matrix.indptr[:-1], rows, matrix.data)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def limit(self, limits: Floats) -> None:
        self._highs.changeColsBounds(len(limits), self._columns, self._zeros, limits)

    def set_gains(self, gains: Floats) -> None:
        self._highs.changeColsCost(len(gains), self._columns, gains)

    def solve(self, *, primal: bool = False) -> float:
        """The maximum, which may be infinite. The primal method suits new gains, and the dual new limits."""
        for method in (_PRIMAL if primal else _DUAL, _PRIMAL, _DUAL):
            self._highs.setOptionValue("simplex_strategy", method)
            self._highs.run()
            status = self._highs.getModelStatus()
            if status in (_STATUS.kOptimal, _STATUS.kModelEmpty):
                return float(self._highs.getObjectiveValue())
            if status in (_STATUS.kUnbounded, _STATUS.kUnboundedOrInfeasible):
                return np.inf
            self._highs.clearSolver()
        raise AnalysisError(
            f"HiGHS could not solve the metabolic model ({self._highs.modelStatusToString(status)}); check the "
            "reaction weights and the expression for extreme values."
        )

    def solution(self) -> tuple[Floats, Floats]:
        """The fluxes, and what a unit more of each would gain."""
        found = self._highs.getSolution()
        return np.array(found.col_value), np.array(found.col_dual)
