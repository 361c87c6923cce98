"""Rebuilds the models that ship in `precedent.descriptors.vessel`, from ARCADE and generated angiograms."""
