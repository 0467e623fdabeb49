"""From LINFORECAST's arguments to series: one value for each period of a regular calendar, and the periods wanted."""
