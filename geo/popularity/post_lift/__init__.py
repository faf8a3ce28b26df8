"""Will a post beat its account's moving average of likes?"""
