"""How much of a fit each driver accounts for, as LINDRIVERS ranks them."""
