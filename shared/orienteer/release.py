"""The number of this release.

Raise it whenever a phase's stored output changes its form or meaning: an unfinished job then repeats the
phases that another release ran.
"""

VERSION = "0.2.0"
