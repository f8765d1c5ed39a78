"""Was the advisor consulted?"""
