"""The works that the methods cite."""

REFERENCES = {
    "Aalen and Johansen, 1978": "Aalen and Johansen (1978). An empirical transition matrix for non-homogeneous Markov "
    "chains based on censored observations. Scandinavian Journal of Statistics 5.",
    "Austin et al., 2016": "Austin, Lee, D'Agostino and Fine (2016). Developing points-based risk-scoring systems in "
    "the presence of competing risks. Statistics in Medicine 35.",
    "Bates et al., 2023": "Bates, Candès, Lei, Romano and Sesia (2023). Testing for outliers with conformal p-values. "
    "Annals of Statistics 51.",
    "Blanche et al., 2013": "Blanche, Dartigues and Jacqmin-Gadda (2013). Estimating and comparing time-dependent "
    "areas under receiver operating characteristic curves for censored event times with competing risks. Statistics "
    "in Medicine 32.",
    "Bonett and Price, 2012": "Bonett and Price (2012). Adjusted Wald confidence interval for a difference of binomial "
    "proportions based on paired data. Journal of Educational and Behavioral Statistics 37.",
    "Collins et al., 2024": "Collins, Moons, Dhiman et al. (2024). TRIPOD+AI statement: updated guidance for reporting "
    "clinical prediction models that use regression or machine learning methods. BMJ 385.",
    "Cox, 1972": "Cox (1972). Regression models and life-tables. Journal of the Royal Statistical Society, Series B "
    "34.",
    "Fine and Gray, 1999": "Fine and Gray (1999). A proportional hazards model for the subdistribution of a competing "
    "risk. Journal of the American Statistical Association 94.",
    "Grambsch and Therneau, 1994": "Grambsch and Therneau (1994). Proportional hazards tests and diagnostics based on "
    "weighted residuals. Biometrika 81.",
    "Gray, 1988": "Gray (1988). A class of K-sample tests for comparing the cumulative incidence of a competing risk. "
    "Annals of Statistics 16.",
    "Korepanova and Kuznetsov, 2017": "Korepanova and Kuznetsov (2017). Pattern structures for risk group "
    "identification. CEUR Workshop Proceedings 1921.",
    "McIntosh and Urban, 2003": "McIntosh and Urban (2003). A parametric empirical Bayes method for cancer screening "
    "using longitudinal observations of a biomarker. Biostatistics 4.",
    "McShane et al., 2005": "McShane, Altman, Sauerbrei, Taube, Gion and Clark (2005). Reporting recommendations for "
    "tumor marker prognostic studies (REMARK). Journal of the National Cancer Institute 97.",
    "Nadeau and Bengio, 2003": "Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52.",
    "Nicolaie et al., 2013": "Nicolaie, van Houwelingen, de Witte and Putter (2013). Dynamic prediction by "
    "landmarking in competing risks. Statistics in Medicine 32.",
    "van Houwelingen, 2007": "van Houwelingen (2007). Dynamic prediction by landmarking in event history analysis. "
    "Scandinavian Journal of Statistics 34.",
    "Vaucher and Chrétien, 2025": "Vaucher and Chrétien (2025). Detecting malignant dynamics on very few blood "
    "samples using signature coefficients. arXiv:2506.09097.",
    "Vickers and Elkin, 2006": "Vickers and Elkin (2006). Decision curve analysis: a novel method for evaluating "
    "prediction models. Medical Decision Making 26.",
    "Westfall and Young, 1993": "Westfall and Young (1993). Resampling-Based Multiple Testing. Wiley.",
    "Wilson, 1927": "Wilson (1927). Probable inference, the law of succession, and statistical inference. Journal of "
    "the American Statistical Association 22.",
}


def cited_in(text: str) -> list[str]:
    """Return the references that a text cites, in alphabetical order."""
    return [reference for key, reference in REFERENCES.items() if key in text]
