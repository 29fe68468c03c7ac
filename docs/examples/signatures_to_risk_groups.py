"""Risk of death after two years of laboratory values, with liver transplant competing."""

from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sksig_ctdna as sg

X, y = sg.datasets.load_pbcseq()
X, y = sg.landmark(X, y, 730)

features = make_column_transformer(
    (sg.LogSignatureTransformer(basepoint=True), "labs"), remainder="passthrough", verbose_feature_names_out=False
).set_output(transform="pandas")
model = make_pipeline(features, sg.PatternRiskGrouper(event_of_interest=2, random_state=0))

grid = {"columntransformer__logsignaturetransformer__depth": [1, 2], "patternriskgrouper__n_groups": [2, 3]}
folds = sg.evaluation.EventStratifiedKFold(5, random_state=0)
search = GridSearchCV(model, grid, cv=folds, scoring=sg.evaluation.concordance_scorer()).fit(X, y)

print(search.best_params_)
print(search.best_estimator_[-1].summary())
display = sg.plot.CumulativeIncidenceDisplay.from_estimator(search, event_name="death", time_unit="days from day 730")
display.figure_.savefig("incidence.png")
