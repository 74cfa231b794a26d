# The rows of summary.jq as a table, and then the goals that they measure.
include "markdown";
include "goals";

def ratio($rows; $measure; $places):
  . as $row
  | [$rows[] | select(.scenario == $row.scenario and .target == $row.baseline) | .[$measure]][0]
  | if (. // 0) > 0 then ($row[$measure] / . | places($places)) + "x" else "" end;

def measured:
  . as $rows
  | [["Scenario", "Target", "A second", "Ratio", "Repeats a second", "p50 ms", "p99 ms", "Ratio", "Peak MB", "Ratio"]]
    + map([
        .title, .target, (.per_second | places(0)), ratio($rows; "per_second"; 1),
        (.repeats_per_second | if . > 0 then places(0) else "" end), (.p50_ms | places(2)),
        (.p99_ms | places(1)), ratio($rows; "p99_ms"; 2),
        (.peak_kb * 1024 / 1e6 | places(0)), ratio($rows; "peak_kb"; 2)
      ]);

def judged:
  [["Work", "Against", "Goal", "Measured", "Met"]]
  + map(
      (if .baseline then "x" else " s" end) as $unit
      | [
          .work, (.baseline // "" | baseline_name // ""),
          if .at_least then "at least \(.at_least)\($unit)" else "at most \(.at_most | places(2))\($unit)" end,
          (.value | places(2)) + $unit, if .met then "yes" else "NO" end
        ]
    );

(measured | table), (results | select(length > 0) | "", (judged | table))
