"""The web app. Its views turn requests into calls on a `Desk`, and the results into pages."""
