"""Reading and making the data that training and evaluation share."""
