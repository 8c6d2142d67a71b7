"""What is the effect after both stages?"""
