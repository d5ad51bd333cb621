"""Each family of recognisers, behind the `Recogniser` protocol."""
