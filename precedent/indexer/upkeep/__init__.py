"""Keeping an archive for years: erasing and merging patients, backing it up, and checking it."""
