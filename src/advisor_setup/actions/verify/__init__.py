"""Which models answered, and was the advisor consulted?"""
