"""Volume rendering of a CT's stored voxels, by the LH transfer function (Tay 2013, chapter 5).

voxels -> boundaries -> LH histogram -> tissues -> regions -> picture
"""
