"""The one record of which paper was told to whom, and of the days that each digest covers."""
