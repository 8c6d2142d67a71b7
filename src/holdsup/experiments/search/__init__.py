"""What is the fewest animals that will do?"""
