"""The certainties that the rules give. They rank the evidence; they are not fitted to data."""

SURE = 0.98  # a known given name and surname, or a full name with a title or a position
LIKELY = 0.9
FAIR = 0.7
DOUBTFUL = 0.45  # as likely a place or a thing, or a person who need not be in the photo
FAINT = 0.3
