"""The live learning tier: does a model act on a learned default, and only once it has been adopted?"""
