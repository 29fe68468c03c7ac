from .cohort import *
from .signature import *
