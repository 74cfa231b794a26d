# The rows of wide.sh as a table. Each cell has the usual size, and then ten times that.
include "markdown";

def both(f): [.sizes[] | f | if . then figure else empty end] | join(" → ");

[["Work", "Size", "A second", "Seconds", "Server CPU µs each", "Orders a second meanwhile", "Worst ms"]]
+ map([
    .title, both(.size) + " " + .unit, both(.per_second) + " " + .counted, both(.seconds), both(.cpu_us),
    both(.orders_per_second), both(.worst_ms)
  ])
| table
