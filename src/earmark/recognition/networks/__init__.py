"""The speech networks: their encoders and decoding steps."""
