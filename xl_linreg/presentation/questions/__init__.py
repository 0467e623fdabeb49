"""From a question in a user's words to its formula, for every host.

`catalogue` reads the questions, `form` offers a table's columns, `answer` calculates, and `sheets` lays it out.
"""
