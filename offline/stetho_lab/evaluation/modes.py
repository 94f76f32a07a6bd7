"""Each mode's evaluation: a module with DATASETS, CALIBRATION_DATASETS, merit() and evaluate()."""

from stetho_lab.evaluation import heart, lung

EVALUATIONS = {"heart": heart, "lung": lung}
