"""The store that keeps an index in Elasticsearch."""
