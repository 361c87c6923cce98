"""Generated coronary angiograms: a tree with known stenoses, in a chest, filmed by a C-arm."""
