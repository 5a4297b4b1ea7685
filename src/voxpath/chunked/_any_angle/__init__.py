"""Any-angle floods, chunk by chunk.

Unlike steps to neighbours, Theta* has no one right answer to settle on: what it finds depends on
what it was told first. So chunks are searched in `rounds`, whose order nothing outside can change.
A `search` keeps for each cell the best leg that it has found so far, in `records`. For a field,
`lengths` then adds up those legs, so that each distance is that of the route which is stored.
"""
