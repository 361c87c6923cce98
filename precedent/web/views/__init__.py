"""One blueprint, `pages`, in each module."""
