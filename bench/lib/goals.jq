# What orderonce aims at. Each goal sets one measure of a scenario's target against a baseline of the same run.
def goals: [
  {work: "Orders, 100 products", scenario: "orders", at_least: 10},
  {work: "p99 of those orders", scenario: "orders", measure: "p99_ms", at_most: (1 / 4)},
  {work: "Memory under that load", scenario: "orders", measure: "peak_kb", at_most: (1 / 3)},
  {work: "Orders, one product", scenario: "orders-one-product", at_least: 12},
  {work: "Each order sent ten times", scenario: "orders-repeated", measure: "submits_per_second", at_least: 5},
  {work: "One connection", scenario: "orders-one-connection", at_least: 1},
  {work: "MariaDB and Redis, 100 products", scenario: "orders", target: "mysql", at_least: 5},
  {work: "MariaDB and Redis, one product", scenario: "orders-one-product", target: "mysql", at_least: 7},
  {work: "MariaDB and Redis, one connection", scenario: "orders-one-connection", target: "mysql", at_least: 1},
  {work: "Gateway, new keys", scenario: "gateway", target: "gateway", baseline: "peer", at_least: 2},
  {work: "Gateway, replays", scenario: "gateway-replays", target: "gateway", baseline: "peer", at_least: 3},
  {work: "Gateway, unguarded", scenario: "gateway-unguarded", target: "gateway", baseline: "nginx", at_least: 0.8},
  {scenario: "orders-stored", target: "sqlite_stored", baseline: "sqlite", at_least: 0.7},
  {work: "Start on those orders", scenario: "orders-stored", target: "sqlite_stored", baseline: null,
   measure: "start_seconds", at_most: 1},
  {scenario: "gateway-stored", target: "gateway_stored", baseline: "gateway", at_least: 0.7},
  {work: "Start on those records", scenario: "gateway-stored", target: "gateway_stored", baseline: null,
   measure: "start_seconds", at_most: 1}
] | map({target: "sqlite", baseline: "classic", measure: "per_second"} + .);

def baseline_name:
  {classic: "classic design", peer: "node-idempotency", nginx: "plain nginx", sqlite: "empty store",
   gateway: "empty store"}[.];

# From the rows of summary.jq, the goals that they measure, with `met` and `value`: a ratio, if it has a baseline.
def results:
  map(. + {submits_per_second: (.per_second + .repeats_per_second)}) as $rows
  | def row($target): .scenario as $scenario | [$rows[] | select(.scenario == $scenario and .target == $target)][-1];
    goals
  | map(
      row(.target) as $ours
      | (if .baseline then row(.baseline)[.measure] else 1 end) as $theirs
      | select($ours != null and $theirs > 0)
      | .work //= $ours.title
      | .value = $ours[.measure] / $theirs
      | .met = ($ours.failed == 0 and .value >= (.at_least // 0) and .value <= (.at_most // infinite))
    );
