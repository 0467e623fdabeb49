"""The lines on a generated workbook's About sheet that `share` finds by their words, and what it puts instead."""

LIVE = "This is the live workbook. Its results follow the data, and need the xl-linreg add-in."
SHARED = "This is a shared copy. It needs no add-in, and changing its data does not refit the model."

SOURCE = "The data is a copy of"
"""How a report starts the sentence that names its data file."""
SOURCE_UNNAMED = "The data was copied from a file."
SOURCE_TRIMMED = "The data was copied from a file. The columns that the model does not use have been emptied."

HIDDEN_ROWS = "Rows that were hidden in the file, as by a filter, and are in the data here:"
"""Their number follows."""
