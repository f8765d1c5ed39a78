"""Does the route carry it?"""
