"""LINFORECAST: `outlook.py` holds its results as data, and the other modules give them as tables and sentences."""
