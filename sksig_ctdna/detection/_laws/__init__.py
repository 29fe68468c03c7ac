"""The null laws: what coefficients look like in a patient whose level is steady."""
