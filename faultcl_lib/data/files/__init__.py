"""Users' own recordings: files, folders by label, manifests and arrays.

`listing` turns what the user names into entries. For each, `formats` finds the reader, which only
reports what the file holds (`contents`). `channels` tells signals from clocks and chooses one, and
`rates` weighs what the file and the user say of its sample rate.
"""
