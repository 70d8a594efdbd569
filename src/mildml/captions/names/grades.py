"""The certainties that the rules give. They rank the evidence; they are not fitted to data."""

SURE = 0.98  # a known given name and surname, or a full name with a title or a position
LIKELY = 0.9
FAIR = 0.7
DOUBTFUL = 0.45  # as likely a place or a thing
FAINT = 0.3  # more likely a make, an owner or a guess: too little to name anybody by itself
