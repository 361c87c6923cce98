"""Predicting a number or a class from a table with gaps in it (Tay 2013, chapters 3 and 4).

Fitting uses scikit-learn. What is fitted is plain arrays, which `fitted` applies with NumPy alone.
"""

FOLDS = 5
