import type { JSX } from 'preact';
import { encode } from 'uqr';
import type { Kind } from '../shared/orders';
import type { Tone } from '../shared/widgets';

// Strokes on a 24 by 24 grid.
const SHAPES = {
  goods: 'M12 3 20 7.5v9L12 21l-8-4.5v-9ZM4 7.5l8 4.5 8-4.5M12 12v9M8 5.25l8 4.5',
  keys: 'M12 15.5a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.7 12.3 20 3M16 7l3 3M13.5 9.5l2 2',
  service:
    'M4 14v-2a8 8 0 0 1 16 0v2M4 13h3v6H5.5A1.5 1.5 0 0 1 4 17.5ZM20 13h-3v6h1.5a1.5 1.5 0 0 0 1.5-1.5ZM18 19q0 2.5-5 2.5',
  done: 'm5.5 12.5 4.5 4.5 8.5-9.5',
  clock: 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0ZM12 7v5l3.5 2',
  cross: 'm7 7 10 10M17 7 7 17',
  back: 'M9 5 4 10l5 5M4 10h11a5 5 0 0 1 0 10h-3',
  lock: 'M5 11h14v10H5ZM8 11V7a4 4 0 0 1 8 0v4M12 15v2',
};

export type Shape = keyof typeof SHAPES;

export function Tile({ shape, tone }: { shape: Shape; tone: Tone }): JSX.Element {
  return (
    <svg class={`tile ${tone}`} viewBox="-10 -10 44 44" aria-hidden="true">
      <path d={SHAPES[shape]} />
    </svg>
  );
}

const KIND_TONES: Record<Kind, Tone> = { goods: 'warn', keys: 'good', service: 'info' };

export function KindTile({ kind }: { kind: Kind }): JSX.Element {
  return <Tile shape={kind} tone={KIND_TONES[kind]} />;
}

/** Black on white in both themes, since scanners expect that. */
export function QrCode({ text, label }: { text: string; label: string }): JSX.Element {
  const { data, size } = encode(text, { ecc: 'M', border: 4 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={label}>
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join('')} />
    </svg>
  );
}
