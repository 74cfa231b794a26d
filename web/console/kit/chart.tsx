// Stacked bars over time. The legend gives the totals, or the values under the pointer.
import 'uplot/dist/uPlot.min.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { locale } from '../../shared/language';

export type Series = { name: string; values: number[] };
type Props = {
  title: string;
  /** The start of each bar, in milliseconds. */
  times: number[];
  isDaily: boolean;
  series: Series[];
  format: (value: number) => string;
  /** What the axis divides by: 100 for money in fen. */
  unit?: number;
  firstColour?: number;
};

const HEIGHT = 190;
const DAY = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric' });
const HOUR = new Intl.DateTimeFormat(locale, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const COMPACT = new Intl.NumberFormat(locale, { notation: 'compact', maximumSignificantDigits: 3 });
const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const DARK = matchMedia('(prefers-color-scheme: dark)');

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const themed = (name: string) => (): string => getComputedStyle(document.body).getPropertyValue(name);

// uPlot draws each series from zero, so the running totals are drawn with the tallest first.
function stacked({ times, series }: Props): uPlot.AlignedData {
  const totals = series.map((_, top) =>
    times.map((_, i) => sum(series.slice(0, top + 1).map(({ values }) => values[i] ?? 0))),
  );
  return [times.map((_, i) => i), ...totals.reverse()];
}

function optionsFor(current: () => Props, onPoint: (index: number | null) => void): Omit<uPlot.Options, 'width'> {
  const { series, unit = 1, firstColour = 1 } = current();
  const axis = { stroke: themed('--muted'), font: `12px ${themed('--font')()}`, ticks: { show: false } };
  const label = (index: number): string => {
    const { times, isDaily } = current();
    return times[index] === undefined ? '' : (isDaily ? DAY : HOUR).format(times[index]);
  };
  return {
    height: HEIGHT,
    padding: [10, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: () => [-0.6, current().times.length - 0.4] },
      y: { range: (_plot, _least, most) => [0, Math.max(most * 1.08, 4 * unit)] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        space: 64,
        incrs: [1, 2, 3, 4, 6, 8, 15, 30],
        values: (_, at) => at.map(label),
      },
      {
        ...axis,
        grid: { stroke: themed('--line'), width: 1 },
        size: 44,
        space: 36,
        incrs: WHOLE_STEPS,
        values: (_, at) => at.map((value) => COMPACT.format(value / unit)),
      },
    ],
    series: [
      {},
      ...series
        .map((_, i) => ({
          fill: themed(`--series-${firstColour + i}`),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.72, 44] }),
        }))
        .reverse(),
    ],
    hooks: { setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)] },
  };
}

export function Chart(props: Props): JSX.Element {
  const { title, times, isDaily, series, format, firstColour = 1 } = props;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | null>(null);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const options = optionsFor(() => latest.current, setPointed);
    const made = new uPlot({ ...options, width: element.clientWidth }, stacked(props), element);
    plot.current = made;
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    const repaint = (): void => made.redraw();
    resizing.observe(element);
    DARK.addEventListener('change', repaint);
    return () => {
      resizing.disconnect();
      DARK.removeEventListener('change', repaint);
      made.destroy();
    };
  }, []);
  useLayoutEffect(() => plot.current?.setData(stacked(props)), [series]);

  const time = pointed === null ? undefined : times[pointed];
  return (
    <section class="card stack chart">
      <div class="row spread">
        <h2>{title}</h2>
        {time && <span class="muted small">{`${DAY.format(time)} ${isDaily ? '' : HOUR.format(time)}`}</span>}
      </div>
      <div ref={box} class="plot" role="img" aria-label={title} />
      <ul class="legend small">
        {series.map(({ name, values }, i) => (
          <li key={name} style={{ '--colour': `var(--series-${firstColour + i})` }}>
            {name} <strong>{format(pointed === null ? sum(values) : (values[pointed] ?? 0))}</strong>
          </li>
        ))}
      </ul>
    </section>
  );
}
