"""Which groups differ?"""
