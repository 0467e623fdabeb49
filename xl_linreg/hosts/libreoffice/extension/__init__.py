"""The code that is copied into the .oxt and runs in LibreOffice's own Python.

That Python has no xl_linreg and no numpy, and may be as old as 3.9. So these modules import only the standard
library, UNO, each other, and the files of the package that are copied in with them.
"""
