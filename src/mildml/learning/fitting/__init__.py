"""From bags to a metric: by maximum likelihood, with validation, or with missing labels."""
