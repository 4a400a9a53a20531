// The weight of the last of some parcels.
param N;
param double gravity = 10;
require N >= 1;

cpp {
struct Parcel { double mass; int count; };
}

[Parcel parcel : i];
[double mass : i];
[double weight : i];

env -> [parcels @ parcel : 0..<N];
env <- [last @ weight : N-1];

(total : i) where 0 <= i < N <- [parcel : i] -> [mass : i] { mass = parcel.mass * parcel.count; }
use scaled = "scale.cnc" (scale = gravity, x = [mass : 0..<N], y = [weight : 0..<N]);
