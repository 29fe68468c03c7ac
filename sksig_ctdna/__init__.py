from .cohort import *
from .signature import *
from . import stats
