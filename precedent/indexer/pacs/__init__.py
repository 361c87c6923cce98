"""Scans from a PACS: survey -> fetch -> the same ingest as a folder's. Nothing is ever sent to it but questions."""
