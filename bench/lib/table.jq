# The rows of summary.jq, as an aligned Markdown table.
def places($n):
  (. * pow(10; $n) | round | tostring) as $digits
  | if $n == 0 then $digits
    else ([range($n + 1 - ($digits | length)) | "0"] | join("")) + $digits | .[:-$n] + "." + .[-$n:]
    end;
def pad($width): . + ([range($width - length) | " "] | join(""));

def ratio($rows):
  . as $row
  | [$rows[] | select(.title == $row.title and .target == $row.baseline) | .per_second][0]
  | if (. // 0) > 0 then ($row.per_second / . | places(1)) + "x" else "" end;

. as $rows
| [["Scenario", "Target", "A second", "Ratio", "Repeats a second", "p50 ms", "p99 ms", "Peak MB"]]
  + map([
      .title, .target, (.per_second | places(0)), ratio($rows),
      (.repeats_per_second | if . > 0 then places(0) else "" end),
      (.p50_ms | places(2)), (.p99_ms | places(1)), (.peak_kb * 1024 / 1e6 | places(0))
    ])
| (transpose | map(map(length) | max)) as $widths
| .[:1] + [$widths | map("-" * .)] + .[1:]
| .[]
| "| " + ([to_entries[] | .key as $column | .value | pad($widths[$column])] | join(" | ")) + " |"
