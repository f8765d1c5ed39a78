"""Did a session run as its approach says that it should?"""
