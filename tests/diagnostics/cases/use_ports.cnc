param N;
[int a : i];
[int b : i, j];
use one = "used/shift.cnc" (x = [a : 0..<N], OFSET = 1, z = 2);
use two = "used/shift.cnc" (x = [b : 0..<N, 0..<N], y = 3, gain = N, OFFSET = 1, OFFSET = 2);
use three = "used/shift.cnc" (y = [a : 0..<N]);
use four = "used/shift.cnc" (x = [a : 0..<N]);
//| use_ports.cnc:4:46: error: "used/shift.cnc" has no port named 'OFSET' [undefined-name]
//|     4 | use one = "used/shift.cnc" (x = [a : 0..<N], OFSET = 1, z = 2);
//|       |                                              ^~~~~
//|       = help: did you mean 'OFFSET'?
//| use_ports.cnc:4:57: error: "used/shift.cnc" has no port named 'z' [undefined-name]
//|     4 | use one = "used/shift.cnc" (x = [a : 0..<N], OFSET = 1, z = 2);
//|       |                                                         ^
//|       = help: its ports are: x, y, N, OFFSET, gain
//| use_ports.cnc:5:33: error: the port 'x' has 1 axis, but this block has 2 ranges [port-mismatch]
//|     5 | use two = "used/shift.cnc" (x = [b : 0..<N, 0..<N], y = 3, gain = N, OFFSET = 1, OFFSET = 2);
//|       |                                 ^~~~~~~~~~~~~~~~~~
//| use_ports.cnc:5:53: error: the port 'y' takes a block of items [port-mismatch]
//|     5 | use two = "used/shift.cnc" (x = [b : 0..<N, 0..<N], y = 3, gain = N, OFFSET = 1, OFFSET = 2);
//|       |                                                     ^
//| use_ports.cnc:5:67: error: a typed port takes a literal, a constant or a typed parameter [port-mismatch]
//|     5 | use two = "used/shift.cnc" (x = [b : 0..<N, 0..<N], y = 3, gain = N, OFFSET = 1, OFFSET = 2);
//|       |                                                                   ^
//| use_ports.cnc:5:82: error: the port 'OFFSET' is connected twice [duplicate-name]
//|     5 | use two = "used/shift.cnc" (x = [b : 0..<N, 0..<N], y = 3, gain = N, OFFSET = 1, OFFSET = 2);
//|       |                                                                                  ^~~~~~
//| use_ports.cnc:6:5: error: the input 'x' is not connected [port-mismatch]
//|     6 | use three = "used/shift.cnc" (y = [a : 0..<N]);
//|       |     ^~~~~
//| use_ports.cnc:7:5: error: the parameter 'OFFSET' has no value [port-mismatch]
//|     7 | use four = "used/shift.cnc" (x = [a : 0..<N]);
//|       |     ^~~~
//|       = help: add it to the ports: OFFSET = ...
