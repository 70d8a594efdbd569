"""The review page: a local web front on the pipeline and the store."""
