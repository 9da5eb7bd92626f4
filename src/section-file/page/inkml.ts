import { element } from './markup.ts';
import type { Pen } from './strokes.ts';

export interface Trace {
  pen: Pen;
  /** X and Y of each point in turn: 32-bit integers, in himetric. */
  points: number[];
}

const CONTEXT = 'ctxCoordinatesOnly';

const forEachAxis = (write: (name: string) => string) => write('X') + write('Y');
const channels = forEachAxis((name) =>
  element('inkml:channel', { name, type: 'integer', max: 32767, units: 'himetric' }),
);
const resolutions = forEachAxis((channel) =>
  element('inkml:channelProperty', { channel, name: 'resolution', value: 1, units: '1/himetric' }),
);
const source =
  element('inkml:traceFormat', {}, channels) + element('inkml:channelProperties', {}, resolutions);
const context = element('inkml:context', { 'xml:id': CONTEXT }, element('inkml:inkSource', {}, source));

/** Holds no id from the file, so the same ink gives the same text in a copy, a backup or an export. */
export function toInkml(traces: Trace[]): string {
  const brushes = new Map<string, string>();
  const brushOfPen = new Map<Pen, string>();
  const brushId = (pen: Pen) => {
    const properties = Object.entries(pen.brush)
      .map(([name, value]) =>
        element('inkml:brushProperty', { name, value, units: /^(?:width|height)$/.test(name) && 'himetric' }),
      )
      .join('');
    if (!brushes.has(properties)) brushes.set(properties, `brush${brushes.size}`);
    return brushes.get(properties)!;
  };

  const longest = traces.reduce((most, { points }) => Math.max(most, points.length), 0);
  const scratch = Buffer.allocUnsafe(longest * LONGEST_VALUE);
  let group = '';
  for (const { pen, points } of traces) {
    if (!brushOfPen.has(pen)) brushOfPen.set(pen, brushId(pen));
    const references = `contextRef="#${CONTEXT}" brushRef="#${brushOfPen.get(pen)}"`;
    group += `<inkml:trace ${references}>${pointsText(points, scratch)}</inkml:trace>\n`;
  }
  const definitions = Array.from(brushes, ([properties, id]) =>
    element('inkml:brush', { 'xml:id': id }, properties),
  );
  return element(
    'inkml:ink',
    { 'xmlns:inkml': 'http://www.w3.org/2003/InkML' },
    element('inkml:definitions', {}, context + definitions.join('')) + element('inkml:traceGroup', {}, group),
  );
}

/** A separator, a sign and ten digits. */
const LONGEST_VALUE = 13;
const [SPACE, COMMA, MINUS, ZERO] = [0x20, 0x2c, 0x2d, 0x30];

/** "1200 3400, 1204 3411". It is written backwards as bytes, which takes a fraction of the time that strings do. */
function pointsText(points: number[], scratch: Buffer): string {
  let at = scratch.length;
  for (let index = points.length - 1; index >= 0; index--) {
    const value = points[index]!;
    let rest = Math.abs(value);
    do {
      const tens = (rest / 10) | 0;
      scratch[--at] = ZERO + rest - tens * 10;
      rest = tens;
    } while (rest > 0);
    if (value < 0) scratch[--at] = MINUS;
    if (index > 0) scratch[--at] = SPACE;
    if (index > 0 && index % 2 === 0) scratch[--at] = COMMA;
  }
  return scratch.toString('latin1', at);
}
