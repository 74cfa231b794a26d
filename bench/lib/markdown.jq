# Numbers and tables, for the reports.
def places($n):
  (. * pow(10; $n) | round | tostring) as $digits
  | if $n == 0 then $digits
    else ([range($n + 1 - ($digits | length)) | "0"] | join("")) + $digits | .[:-$n] + "." + .[-$n:]
    end;

def grouped: if length > 3 then (.[:-3] | grouped) + "," + .[-3:] else . end;

# About three digits of it.
def figure:
  if . == floor then places(0) | grouped
  elif . < 1 then places(2)
  elif . < 20 then places(1)
  else places(0) | grouped end;

def pad($width): . + ([range($width - length) | " "] | join(""));

# Rows of cells, with the header first, as the lines of an aligned table.
def table:
  (transpose | map(map(length) | max)) as $widths
  | .[:1] + [$widths | map("-" * .)] + .[1:]
  | .[]
  | "| " + ([to_entries[] | .key as $column | .value | pad($widths[$column])] | join(" | ")) + " |";
