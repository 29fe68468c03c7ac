"""Does the detector beat the simple rules on this cohort, and does it beat no marker?"""

from sklearn.model_selection import GridSearchCV

import sksig_ctdna as sg

X, y = sg.datasets.make_ctdna(400, n_draws=(4, 8), spacing=(90, 270), cv=0.2, random_state=0)

# Tune which coefficients are tested, and leave alpha alone: every candidate then holds its false-alarm rate.
grid = {"coefficients": [("12",), ("2", "12"), ("2", "12", "21", "levy")]}
tuned = GridSearchCV(sg.SkellamNullDetector(), grid, scoring=sg.evaluation.recall_scorer())

estimators = sg.evaluation.detection_baselines() | {"detector": sg.SkellamNullDetector(), "tuned detector": tuned}
estimators["no marker"] = sg.evaluation.without_marker(sg.SkellamNullDetector())

# compare first cuts the series to a like follow-up, so that their length gives no label away.
comparison = sg.evaluation.compare(estimators, X, y, reference="last value", n_repeats=1)
print(comparison)
display = sg.plot.ComparisonDisplay.from_comparison(comparison, metric="sensitivity at 95% specificity")
display.figure_.savefig("comparison.png")
