from .cohort import *
from .signature import *
from . import stats
from .detection import *
