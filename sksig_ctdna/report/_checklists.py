"""Which items of the reporting guidelines a report covers, and which its authors must still supply."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ._document import Section, Table

_AUTHORS = "authors"
#: Each item, in a few words of our own, with the topic of the section that covers it.
_REMARK = [
    ("1", "objectives and hypotheses", _AUTHORS),
    ("2", "source of the patients and eligibility", _AUTHORS),
    ("3", "treatments, and how they were chosen", _AUTHORS),
    ("4", "specimens and their storage", _AUTHORS),
    ("5", "assay, quality control and blinding", _AUTHORS),
    ("6", "selection of cases and the period of the study", _AUTHORS),
    ("7", "clinical definition of the endpoints", _AUTHORS),
    ("8", "all variables that were considered", _AUTHORS),
    ("9", "rationale for the sample size", _AUTHORS),
    ("10", "statistical methods", "prognosis"),
    ("11", "handling of the marker's values", "prognosis"),
    ("12", "flow of patients", "cohort"),
    ("13", "characteristics and missing values", "cohort"),
    ("14", "the marker against standard variables", "adjusted"),
    ("15", "univariable analyses", "prognosis"),
    ("16", "multivariable analyses", "adjusted"),
    ("17", "effects of the marker and all standard variables together", "adjusted"),
    ("18", "checks of assumptions", "prognosis"),
    ("19", "interpretation and limitations", _AUTHORS),
    ("20", "implications", _AUTHORS),
]
_TRIPOD = [
    ("1 to 4", "title, abstract, background and objectives", _AUTHORS),
    ("5 and 6", "source of the data, dates, setting, eligibility and treatments", _AUTHORS),
    ("7", "preparation of the data before these files", _AUTHORS),
    ("8 and 9", "choice, definition and blinded assessment of the outcome and the predictors", _AUTHORS),
    ("10", "rationale for the sample size", _AUTHORS),
    ("11", "why data were missing", _AUTHORS),
    ("12", "analytical methods", "performance"),
    ("13 and 14", "class imbalance and fairness", _AUTHORS),
    ("15", "the model's output", "performance"),
    ("16", "differences in setting between development and evaluation", _AUTHORS),
    ("17 to 19", "ethics, open science, and patient and public involvement", _AUTHORS),
    ("20a and 20b", "flow and characteristics of the participants", "cohort"),
    ("20c", "comparison with the development data", "differences"),
    ("21", "participants and events in each analysis", "performance"),
    ("22", "the full model", "model"),
    ("23a", "performance with intervals, overall", "performance"),
    ("23a and 23b", "performance in key subgroups and across centres", _AUTHORS),
    ("24", "results of any model updating", "updating"),
    ("25 to 27", "interpretation, limitations and usability", _AUTHORS),
]


def checklist_tables(sections: Sequence[Section]) -> Iterator[Table]:
    """Yield a table for each guideline that applies to these sections."""
    covered = {topic for section in sections for topic in section.covers}
    guidelines = [
        ("prognosis", "REMARK, for studies of a prognostic marker (McShane et al., 2005)", _REMARK),
        ("performance", "TRIPOD+AI, for prediction models (Collins et al., 2024)", _TRIPOD),
    ]
    for needed, name, items in guidelines:
        if needed in covered:
            lists = {
                heading: "; ".join(f"{number}: {what}" for number, what, topic in items if (topic in covered) == is_in)
                for heading, is_in in (("In this report", True), ("For the authors to supply, if they apply", False))
            }
            yield Table(f"The items of {name}.", pd.DataFrame(lists, index=[0]), n_labels=2)
