"""From names to people: spellings, merges, namesakes, the roster and statuses."""
