# The goals that have a baseline, as SVG bars. It has no background, and only colours that read on white and on black.
include "markdown";
include "goals";

def grey: "#737d8c";
def colour: if .met then "#2f9461" else "#c9701a" end;
def text($x; $y; $anchor): "<text x=\"\($x)\" y=\"\($y)\" text-anchor=\"\($anchor)\">\(@html)</text>";

# Where less is better, the bar is the baseline over orderonce, so that longer is always better.
def as_multiple:
  if .at_least then . + {goal: .at_least, unit: "x"}
  else . + {value: (1 / .value), goal: (1 / .at_most), unit: "x less"} end;

{width: 820, left: 270, longest: 330, top: 34, pitch: 24} as {$width, $left, $longest, $top, $pitch}
| results
| map(select(.baseline) | as_multiple)
| if length == 0 then error("these results measure no goal") else . end
| ($longest / (map(.value, .goal) | max)) as $scale
| ($top + length * $pitch + 4) as $height
| def x: $left + . * $scale | round;
  def mark($x; $y): "<path d=\"M\($x) \($y)v20\" stroke=\"\(grey)\" stroke-width=\"2.5\"/>";

  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"\($width)\" viewBox=\"0 0 \($width) \($height)\" role=\"img\""
    + " font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"\(grey)\">",
  "<title>orderonce as a multiple of each baseline, against its goal</title>",
  ("Multiple of the baseline" | text($left - 10; 18; "end")),
  ( {met: true, x: $left, label: "goal met"}, {met: false, x: ($left + 95), label: "goal missed"}
    | .x as $x
    | "<rect x=\"\($x)\" y=\"8\" width=\"12\" height=\"12\" fill=\"\(colour)\"/>", (.label | text($x + 18; 18; "start"))
  ),
  mark($left + 215; 4), ("goal" | text($left + 224; 18; "start")),
  ( to_entries[]
    | ($top + .key * $pitch) as $y
    | .value
    | (.work | text($left - 10; $y + 14; "end")),
      "<rect x=\"\($left)\" y=\"\($y + 3)\" width=\"\((.value | x) - $left)\" height=\"14\" fill=\"\(colour)\"/>",
      mark(.goal | x; $y),
      ( (([.value, .goal] | max | x) + 8) as $x
        | "\(.value | figure)\(.unit), against \(.baseline | baseline_name)" | text($x; $y + 14; "start")
      )
  ),
  "</svg>"
