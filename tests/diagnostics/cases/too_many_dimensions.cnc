[int x : a, b, c, d, e, f, g, h, i];
//| too_many_dimensions.cnc:1:34: error: there can be at most 8 indices [limit]
//|     1 | [int x : a, b, c, d, e, f, g, h, i];
//|       |                                  ^
