# One target's runs of one scenario, as one row.
def median(f): map(f) | sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

{
  $scenario, $title, $target, $baseline, $peak_kb, $start_seconds,
  done: (map(.done) | add),
  failed: (map(.failed) | add),
  per_second: median(.per_second),
  repeats_per_second: median(.repeats_per_second // 0),
  p50_ms: median(.p50_ms),
  p99_ms: median(.p99_ms)
}
