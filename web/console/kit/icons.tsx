import type { JSX } from 'preact';

// Outlines on a grid of 20.
const PATHS = {
  overview: 'M3 17h14M5.5 14V9M10 14V4M14.5 14v-7',
  orders: 'M5 3h10v14l-2.5-1.5L10 17l-2.5-1.5L5 17zM8 7h4M8 10.5h4',
  products: 'M10 2.5 17 6v8l-7 3.5L3 14V6zM3 6l7 3.5L17 6M10 9.5v8',
  coupons: 'M2.5 5h15v3a2 2 0 0 0 0 4v3h-15v-3a2 2 0 0 0 0-4zM8 12l4-4',
  attention: 'M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.2v.1',
  risk: 'M10 2.5 16 5v5c0 3.5-2.5 6-6 7.5C6.5 16 4 13.5 4 10V5zM7.5 10l2 2 3-4',
  providers: 'M10 9.5a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM4 17c0-3 2.5-4.5 6-4.5s6 1.5 6 4.5',
  events: 'M17 3 3 8.5l5.5 3L11.5 17zM8.5 11.5 17 3',
  log: 'M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14zM10 6v4l2.5 2',
  routes: 'M3 10h5l4-5h5M8 10l4 5h5M15 3l2 2-2 2M15 13l2 2-2 2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
