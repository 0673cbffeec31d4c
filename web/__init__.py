"""The HTTP API and the search page. docs/http.md is their reference."""
