"""How wrong will my best effect be?"""
