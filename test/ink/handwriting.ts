/** Makes InkML as Graph delivers it, and pages of legible handwriting to put in it. */

export type Point = [x: number, y: number];

export const brushes = {
  pen: { width: 35, height: 35, color: '#000000' },
  blue: { width: 50, height: 50, color: '#1353BA' },
  highlighter: {
    width: 56,
    height: 600,
    color: '#FAF320',
    transparency: 0.5,
    tip: 'rectangle',
    rasterOp: 'maskPen',
  },
};

export const himetric = (pixels: number) => Math.round((pixels * 2540) / 96);

/** `points` are in page pixels. */
export const trace = (points: Point[], brush = 'pen') =>
  rawTrace(
    points.map(([x, y], at) => `${himetric(x)} ${himetric(y)} ${4096 + ((at * 384) % 16384)}`).join(', '),
    brush,
  );

export const rawTrace = (values: string, brush = 'pen') =>
  `<inkml:trace contextRef="#ctxCoordinatesWithPressure" brushRef="#${brush}">${values}</inkml:trace>`;

export function inkml(traces: string[], palette: Record<string, object> = brushes) {
  const definitions = Object.entries(palette).map(([id, properties]) => {
    const lines = Object.entries(properties).map(
      ([name, value]) =>
        `<inkml:brushProperty name="${name}" value="${value}"${/width|height/.test(name) ? ' units="himetric"' : ''} />`,
    );
    return `<inkml:brush xml:id="${id}">${lines.join('')}</inkml:brush>`;
  });
  return `<?xml version="1.0" encoding="utf-8"?>
<inkml:ink xmlns:inkml="http://www.w3.org/2003/InkML">
  <inkml:definitions>
    <inkml:context xml:id="ctxCoordinatesWithPressure"><inkml:inkSource xml:id="source"><inkml:traceFormat>
      <inkml:channel name="X" type="integer" max="32767" units="himetric" />
      <inkml:channel name="Y" type="integer" max="32767" units="himetric" />
      <inkml:channel name="F" type="integer" max="32767" units="dev" />
    </inkml:traceFormat></inkml:inkSource></inkml:context>
    ${definitions.join('\n')}
  </inkml:definitions>
  <inkml:traceGroup>
${traces.join('\n')}
  </inkml:traceGroup>
</inkml:ink>`;
}

/** One stroke a letter, through points of two digits: x, then y from 0 (ascender) by 3 and 7 (baseline) to 9. */
const letters: Record<string, string> = {
  a: '43 23 05 17 36 43 46 57',
  b: '00 04 07 04 23 45 27 07',
  c: '43 23 05 17 47',
  d: '43 23 05 17 36 40 45 57',
  e: '05 35 44 23 04 06 27 47',
  g: '43 23 05 17 36 43 48 29 08',
  h: '00 04 07 04 23 44 47',
  l: '20 14 16 27',
  m: '03 07 04 13 24 27 24 43 54 57',
  n: '03 07 04 23 44 47',
  o: '23 04 06 27 46 44 23',
  p: '03 09 04 23 45 27 07',
  r: '13 17 14 33 43',
  s: '43 13 04 25 46 27 07',
  u: '03 06 27 46 43 47',
  w: '03 17 34 47 53',
};
const text =
  'a small dog ran down our long green lane and bounded up a slope where some old men had made sure a whole ' +
  'garden would grow plums pears and lemons all summer';

const POINTS_PER_STROKE = 60;
export const LINE_HEIGHT = 44;

export interface Word {
  line: number;
  strokes: Point[][];
}

/** Words in reading order, with a hand's drift and tremor. The same arguments give the same words. */
export function writeWords(
  strokeCount: number,
  { left = 48, top = 120, width = 1000, lineHeight = LINE_HEIGHT } = {},
) {
  let seed = 1;
  const wobble = (size: number) => ((seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5) * size;
  const vocabulary = text.split(' ');
  const words: Word[] = [];
  let x = left;
  let line = 0;
  for (let written = 0; written < strokeCount;) {
    const spelling = vocabulary[words.length % vocabulary.length]!.slice(0, strokeCount - written);
    if (x + spelling.length * 19 > left + width) [x, line] = [left + wobble(8), line + 1];
    const y = top + line * lineHeight + wobble(4);
    const strokes = Array.from(spelling, (letter) => {
      const guides = letters[letter]!.split(' ').map(([across, down]): Point => [
        x + Number(across) * 3 - Number(down) * 0.5 + wobble(1.5),
        y + Number(down) * 3.6 + wobble(1.5),
      ]);
      x += 18 + wobble(2);
      return curveThrough(guides).map(([px, py]): Point => [px + wobble(0.2), py + wobble(0.2)]);
    });
    words.push({ line, strokes });
    written += strokes.length;
    x += 20 + wobble(8);
  }
  return words;
}

/** Black ink, with every seventh line in blue. */
export const tracesOf = (words: Word[]) =>
  words.flatMap(({ line, strokes }) =>
    strokes.map((points) => trace(points, line % 7 === 0 ? 'blue' : 'pen')),
  );

/** A Catmull-Rom spline. */
function curveThrough(guides: Point[]) {
  return Array.from({ length: POINTS_PER_STROKE }, (_, at): Point => {
    const position = (at / (POINTS_PER_STROKE - 1)) * (guides.length - 1);
    const t = position % 1;
    const along = (axis: 0 | 1) => {
      const [a = 0, b = 0, c = 0, d = 0] = [-1, 0, 1, 2].map(
        (step) => guides[Math.max(0, Math.min(guides.length - 1, Math.floor(position) + step))]![axis],
      );
      return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
    };
    return [along(0), along(1)];
  });
}
