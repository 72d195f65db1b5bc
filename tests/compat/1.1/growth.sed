# The members that structs have gained at their end since this release.
