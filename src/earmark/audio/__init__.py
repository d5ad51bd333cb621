"""Reading sound: streaming decode, speech detection, pieces and clips."""
