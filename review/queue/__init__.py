"""The reviewer's screens: the queue, one photo at a time, and the grid."""
