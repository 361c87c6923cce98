"""An archive that several people share: who they are, what each may hold open, and a record of what each saw."""
